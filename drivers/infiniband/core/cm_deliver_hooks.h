/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Where consumers' callbacks run. cm.wq runs the protocol, one item at a time on
 * each CPU, so a callback that sleeps there stops every connection of that CPU.
 *
 * Whoever raises an ID's work_count to 0 has the right to call its consumer, and a
 * reference. Both pass from each callback to the next until no event is left.
 * This needs the private types of cm.c, which includes it.
 */
#include "cm_param.h"

static struct workqueue_struct *cm_callback_wq;
/* For timers and send errors. Storage waits for those while memory is being reclaimed. */
static struct workqueue_struct *cm_timer_wq;

/* An error has no cm_work, so that it needs no memory. Only timewait's end can follow it. */
static bool cm_error_is_next(struct cm_id_private *cm_id_priv)
{
	const struct cm_work *work =
		list_first_entry_or_null(&cm_id_priv->work_list, struct cm_work, list);

	return cm_id_priv->error_status && (!work || work->cm_event.event == IB_CM_TIMEWAIT_EXIT);
}

static void cm_deliver_next(struct cm_id_private *cm_id_priv)
{
	lockdep_assert_held(&cm_id_priv->lock);

	queue_work(cm_error_is_next(cm_id_priv) ? cm_timer_wq : cm_callback_wq,
		   &cm_id_priv->deliver);
}

static void cm_callback_returned(struct cm_id_private *cm_id_priv, int ret)
{
	if (!ret && !atomic_add_negative(-1, &cm_id_priv->work_count)) {
		spin_lock_irq(&cm_id_priv->lock);
		cm_deliver_next(cm_id_priv);
		spin_unlock_irq(&cm_id_priv->lock);
		return;
	}
	cm_deref_id(cm_id_priv);
	if (ret)
		cm_destroy_id(&cm_id_priv->id, ret);
}

static void cm_deliver(struct work_struct *deliver)
{
	struct cm_id_private *cm_id_priv = container_of(deliver, struct cm_id_private, deliver);
	struct ib_cm_event error = {};
	struct cm_work *work = NULL;

	spin_lock_irq(&cm_id_priv->lock);
	if (cm_error_is_next(cm_id_priv)) {
		error.event = cm_id_priv->error_event;
		error.param.send_status = cm_id_priv->error_status;
		cm_id_priv->error_status = IB_WC_SUCCESS;
	} else {
		work = cm_dequeue_work(cm_id_priv);
	}
	spin_unlock_irq(&cm_id_priv->lock);

	if (work)
		cm_process_work(cm_id_priv, work);
	else
		cm_callback_returned(cm_id_priv,
				     cm_id_priv->id.cm_handler(&cm_id_priv->id, &error));
}

/* For an ID with no other event. Returns false if the caller is to run the callback itself. */
static bool cm_defer_work(struct cm_id_private *cm_id_priv, struct cm_work *work)
{
	/* A REQ's event points to its listener, which only the caller holds. */
	if (!cm_param_read(CM_PARAM_AUTO_MRA) || work->cm_event.event == IB_CM_REQ_RECEIVED)
		return false;
	list_add_tail(&work->list, &cm_id_priv->work_list);
	cm_deliver_next(cm_id_priv);
	return true;
}

/* Takes over a reference, as cm_queue_work_unlock() does. */
static void cm_queue_error(struct cm_id_private *cm_id_priv, const struct ib_cm_event *error)
{
	bool counted = cm_id_priv->error_status;

	cm_id_priv->error_event = error->event;
	cm_id_priv->error_status = error->param.send_status;
	if (!counted && atomic_inc_and_test(&cm_id_priv->work_count))
		cm_deliver_next(cm_id_priv);
	else
		cm_deref_id(cm_id_priv);
}

/* cm_deliver_cleanup() must follow, even if this fails. */
static int cm_deliver_init(void)
{
	/* These start another thread only when a callback sleeps. */
	cm_callback_wq = alloc_workqueue("ib_cm_callback", WQ_PERCPU, WQ_MAX_ACTIVE);
	cm_timer_wq = alloc_workqueue("ib_cm_timer", WQ_PERCPU | WQ_MEM_RECLAIM, WQ_MAX_ACTIVE);
	return cm_callback_wq && cm_timer_wq ? 0 : -ENOMEM;
}

static void cm_deliver_cleanup(void)
{
	if (cm_callback_wq)
		destroy_workqueue(cm_callback_wq);
	if (cm_timer_wq)
		destroy_workqueue(cm_timer_wq);
}
