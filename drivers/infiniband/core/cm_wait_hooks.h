/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Posts a REQ or REP again and again as cm_wait.c says, with no new allocation. To
 * the rest of cm.c that is one send, which ends in cm_process_send_error().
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

	if (!wait)
		return;
	cm_id_priv->wait = NULL;
	if (wait->paused)
		mod_delayed_work(cm_timer_wq, &wait->timer, 0);
	else
		kfree(wait);
}

/* Returns false if the wait is over. */
static bool cm_keep_waiting(struct cm_wait *wait, struct cm_port *port)
{
	const struct ib_mad_hdr *hdr = wait->msg->mad;
	int counter = be16_to_cpu(hdr->attr_id) - CM_ATTR_ID_OFFSET;
	unsigned long now = jiffies;
	enum cm_wait_step step = cm_wait_next(wait, now);

	if (step == CM_WAIT_POST && !ib_post_send_mad(wait->msg, NULL)) {
		atomic_long_inc(&port->counters[CM_XMIT_RETRIES][counter]);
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

static void cm_wait_timer(struct work_struct *work)
{
	struct cm_wait *wait = container_of(work, struct cm_wait, timer.work);
	struct cm_id_private *cm_id_priv = wait->msg->context[0];
	enum ib_wc_status status = IB_WC_WR_FLUSH_ERR;

	spin_lock_irq(&cm_id_priv->lock);
	/* It may have been set again while it waited for the lock. */
	cancel_delayed_work(&wait->timer);
	if (cm_id_priv->wait == wait) {
		/* cm_remove_one() flushes this workqueue before it unregisters the agent. */
		if (cm_awaits_answer(cm_id_priv) &&
		    !READ_ONCE(cm_id_priv->av.port->cm_dev->going_down)) {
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

static int cm_post_and_wait(struct cm_id_private *cm_id_priv, struct ib_mad_send_buf *msg)
{
	int ret;

	cm_stop_waiting(cm_id_priv);
	cm_id_priv->wait = cm_wait_create(msg, cm_id_priv->failover, jiffies);
	if (cm_id_priv->wait)
		INIT_DELAYED_WORK(&cm_id_priv->wait->timer, cm_wait_timer);
	ret = ib_post_send_mad(msg, NULL);
	if (ret)
		cm_stop_waiting(cm_id_priv);
	return ret;
}

/* The MAD layer has handed a message back. Returns true if the timer has taken it. */
static bool cm_post_ended(struct cm_id_private *cm_id_priv, const struct ib_mad_send_buf *msg,
			  enum ib_wc_status status)
{
	struct cm_wait *wait = cm_id_priv->wait;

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
