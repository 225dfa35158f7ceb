/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Posts a REQ or REP again and again as cm_wait.c says. To the rest of cm.c that is
 * one send, which ends in cm_process_send_error(). Most are answered at once, so the
 * wait is made only at the first timeout or MRA. Nothing is allocated after that.
 * This needs the private types of cm.c, which includes it.
 */

static bool cm_awaits_answer(const struct cm_id_private *cm_id_priv)
{
	enum ib_cm_state state = cm_id_priv->id.state;

	return state == IB_CM_REQ_SENT || state == IB_CM_MRA_REQ_RCVD ||
	       state == IB_CM_REP_SENT || state == IB_CM_MRA_REP_RCVD;
}

/* ib_cancel_mad() does not reach a message that is paused. Its timer ends it instead. */
static void cm_stop_waiting(struct cm_id_private *cm_id_priv)
{
	struct cm_wait *wait = cm_id_priv->wait;

	cm_id_priv->first_post = false;
	if (likely(!wait))
		return;
	cm_id_priv->wait = NULL;
	if (wait->paused)
		mod_delayed_work(cm_timer_wq, &wait->timer, 0);
	else
		kfree(wait);
}

/* cm_remove_one() flushes the timers' workqueue before it unregisters the agent. */
static bool cm_may_post(const struct cm_id_private *cm_id_priv)
{
	return cm_awaits_answer(cm_id_priv) && !READ_ONCE(cm_id_priv->av.port->cm_dev->going_down);
}

static bool cm_post_again(struct ib_mad_send_buf *msg, struct cm_port *port)
{
	const struct ib_mad_hdr *hdr = msg->mad;
	int counter = be16_to_cpu(hdr->attr_id) - CM_ATTR_ID_OFFSET;

	if (ib_post_send_mad(msg, NULL))
		return false;
	atomic_long_inc(&port->counters[CM_XMIT_RETRIES][counter]);
	return true;
}

/* Returns false if the wait is over. */
static bool cm_keep_waiting(struct cm_wait *wait, struct cm_port *port)
{
	unsigned long now = jiffies;
	enum cm_wait_step step = cm_wait_next(wait, now);

	if (step == CM_WAIT_POST && cm_post_again(wait->msg, port)) {
		wait->paused = false;
		return true;
	}
	if (step == CM_WAIT_POST) {
		/* That costs one try, as if the fabric had lost it. */
		wait->msg->retries = 0;
		wait->next_post = now + msecs_to_jiffies(wait->msg->timeout_ms);
	}
	if (step != CM_WAIT_GIVE_UP)
		queue_delayed_work(cm_timer_wq, &wait->timer, wait->next_post - now);
	return step != CM_WAIT_GIVE_UP;
}

static __cold void cm_wait_timer(struct work_struct *work)
{
	struct cm_wait *wait = container_of(work, struct cm_wait, timer.work);
	struct cm_id_private *cm_id_priv = wait->msg->context[0];
	enum ib_wc_status status = IB_WC_WR_FLUSH_ERR;

	spin_lock_irq(&cm_id_priv->lock);
	/* It may have been set again while it waited for the lock. */
	cancel_delayed_work(&wait->timer);
	if (cm_id_priv->wait == wait) {
		if (cm_may_post(cm_id_priv)) {
			if (cm_keep_waiting(wait, cm_id_priv->av.port)) {
				spin_unlock_irq(&cm_id_priv->lock);
				return;
			}
			status = IB_WC_RESP_TIMEOUT_ERR;
		}
		cm_id_priv->wait = NULL;
	}
	spin_unlock_irq(&cm_id_priv->lock);
	cm_process_send_error(cm_id_priv, wait->msg, status);
	kfree(wait);
}

/* Returns NULL if the MAD layer is to keep the message, as it does without mra_lease. */
static struct cm_wait *cm_get_wait(struct cm_id_private *cm_id_priv)
{
	if (!cm_id_priv->first_post || !cm_awaits_answer(cm_id_priv))
		return cm_id_priv->wait;
	cm_id_priv->wait = cm_wait_create(cm_id_priv->msg, cm_id_priv->max_cm_retries,
					  cm_id_priv->failover, cm_id_priv->sent_at);
	if (!cm_id_priv->wait)
		return NULL;
	INIT_DELAYED_WORK(&cm_id_priv->wait->timer, cm_wait_timer);
	cm_id_priv->first_post = false;
	return cm_id_priv->wait;
}

static int cm_post_and_wait(struct cm_id_private *cm_id_priv, struct ib_mad_send_buf *msg)
{
	cm_stop_waiting(cm_id_priv);
	cm_id_priv->sent_at = jiffies;
	cm_id_priv->first_post = cm_wait_prepare(msg);
	return ib_post_send_mad(msg, NULL);
}

/* With no memory for a wait, the MAD layer gets the other tries. A failed post is repeated. */
static __cold bool cm_post_other_tries(struct cm_id_private *cm_id_priv)
{
	struct ib_mad_send_buf *msg = cm_id_priv->msg;
	int tries = cm_id_priv->max_cm_retries - msg->retries, i;

	cm_id_priv->first_post = false;
	for (i = 0; i < tries && cm_may_post(cm_id_priv); i++) {
		msg->retries = tries - 1;
		if (cm_post_again(msg, cm_id_priv->av.port))
			return true;
	}
	return false;
}

/* The MAD layer has handed a message back. Returns true if its send goes on. */
static bool cm_post_ended(struct cm_id_private *cm_id_priv, const struct ib_mad_send_buf *msg,
			  enum ib_wc_status status)
{
	struct cm_wait *wait;

	if (cm_id_priv->first_post && msg == cm_id_priv->msg) {
		if (status == IB_WC_RESP_TIMEOUT_ERR && !cm_get_wait(cm_id_priv))
			return cm_post_other_tries(cm_id_priv);
		cm_id_priv->first_post = false;
	}
	wait = cm_id_priv->wait;
	if (!wait || wait->msg != msg)
		return false;
	if (status != IB_WC_RESP_TIMEOUT_ERR && !wait->granted) {
		cm_stop_waiting(cm_id_priv);
		return false;
	}
	wait->paused = true;
	queue_delayed_work(cm_timer_wq, &wait->timer, 0);
	return true;
}
