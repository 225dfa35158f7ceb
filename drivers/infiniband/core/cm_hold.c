// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A REP, RTU or REJ that waits in the CM's workqueue holds the timer of the
 * message that it answers. Else that message is repeated and given up although
 * its answer is here, and the peer is left with half a connection.
 *
 * Changing a timer walks the MAD agent's list of sends, and most answers are
 * handled at once. So they are only listed as they arrive, and a sweep holds the
 * timers of those that are still there CM_HOLD_DELAY_MS later. A send that runs
 * out of tries sweeps first, which closes that gap.
 */
#include <rdma/ib_cm.h>

#include "cm_hold.h"

#define CM_HOLD_DELAY_MS 20

/**
 * cm_holds_sweep - have every queued answer hold its timer now
 * @holds: the port's
 *
 * Context: sleeps.
 */
void cm_holds_sweep(struct cm_holds *holds)
{
	struct cm_hold *hold;

	spin_lock(&holds->lock);
	while (!list_empty(&holds->fresh)) {
		hold = list_first_entry(&holds->fresh, struct cm_hold, node);
		list_del_init(&hold->node);
		hold->held = cm_hold_timer(hold->mad, true);

		/* The poller takes this lock for every answer. */
		spin_unlock(&holds->lock);
		cond_resched();
		spin_lock(&holds->lock);
	}
	spin_unlock(&holds->lock);
}

static void cm_holds_work(struct work_struct *work)
{
	cm_holds_sweep(container_of(work, struct cm_holds, sweep.work));
}

/**
 * cm_hold_add - note a message that is about to be queued, if it is an answer
 * @holds: the port's
 * @hold: zeroed, in the message's work item
 * @mad: any CM message
 */
void cm_hold_add(struct cm_holds *holds, struct cm_hold *hold, struct ib_mad *mad)
{
	__be16 attr_id = mad->mad_hdr.attr_id;

	if (attr_id != CM_REP_ATTR_ID && attr_id != CM_RTU_ATTR_ID && attr_id != CM_REJ_ATTR_ID)
		return;

	hold->mad = mad;
	spin_lock(&holds->lock);
	list_add_tail(&hold->node, &holds->fresh);
	if (!holds->stopped && !delayed_work_pending(&holds->sweep))
		queue_delayed_work(system_unbound_wq, &holds->sweep,
				   msecs_to_jiffies(CM_HOLD_DELAY_MS));
	spin_unlock(&holds->lock);
}

/**
 * cm_hold_remove - a message leaves the queue
 * @holds: the port's
 * @hold: in the message's work item
 *
 * Return: true if it holds a timer. The caller releases that unless the handler
 * takes the answer, which ends the wait.
 */
bool cm_hold_remove(struct cm_holds *holds, struct cm_hold *hold)
{
	bool held;

	if (!hold->mad)
		return false;
	spin_lock(&holds->lock);
	list_del(&hold->node);
	held = hold->held;
	spin_unlock(&holds->lock);
	return held;
}

/**
 * cm_holds_init - set up a port's list
 * @holds: zeroed
 */
void cm_holds_init(struct cm_holds *holds)
{
	spin_lock_init(&holds->lock);
	INIT_LIST_HEAD(&holds->fresh);
	INIT_DELAYED_WORK(&holds->sweep, cm_holds_work);
}

/**
 * cm_holds_stop - end the sweeps, before the port goes
 * @holds: the port's
 */
void cm_holds_stop(struct cm_holds *holds)
{
	spin_lock(&holds->lock);
	holds->stopped = true;
	spin_unlock(&holds->lock);
	cancel_delayed_work_sync(&holds->sweep);
}
