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
#include <linux/sched.h>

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
	struct list_head *answer;

	spin_lock(&holds->lock);
	while (!list_empty(&holds->fresh)) {
		answer = holds->fresh.next;
		if (cm_hold_timer(answer, true))
			list_del_init(answer);
		else
			list_move(answer, &holds->idle);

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
 * cm_holds_arm - have a sweep follow in CM_HOLD_DELAY_MS
 * @holds: the port's
 */
void cm_holds_arm(struct cm_holds *holds)
	__must_hold(&holds->lock)
{
	if (!holds->stopped)
		queue_delayed_work(system_unbound_wq, &holds->sweep,
				   msecs_to_jiffies(CM_HOLD_DELAY_MS));
}

/**
 * cm_holds_init - set up a port's list
 * @holds: zeroed
 */
void cm_holds_init(struct cm_holds *holds)
{
	spin_lock_init(&holds->lock);
	INIT_LIST_HEAD(&holds->fresh);
	INIT_LIST_HEAD(&holds->idle);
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
