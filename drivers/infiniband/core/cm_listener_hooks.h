/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Carries out what cm_listener.c decides. Until a request leaves its queue, it has the
 * right to call its ID's consumer, and references to that ID and to the listening one.
 * This needs the private types of cm.c, which includes it.
 */

/* A SIDR REQ states no timeout. This is rdma_cm's. */
#define CM_SIDR_TIMEOUT 20

static struct cm_id_private *cm_listen_id(const struct cm_work *work)
{
	const struct ib_cm_event *event = &work->cm_event;

	return container_of(event->event == IB_CM_REQ_RECEIVED ? event->param.req_rcvd.listen_id :
			    event->param.sidr_req_rcvd.listen_id, struct cm_id_private, id);
}

/* Returns true if the request is parked. Else @ret is the callback's result. */
static bool cm_offer_request(struct cm_request *request, int *ret)
{
	const struct ib_cm_id *listen_id = &cm_listen_id(request->event)->id;
	struct cm_id_private *cm_id_priv = request->cm_id_priv;
	enum cm_offer offer = CM_OFFER_TAKEN;
	bool mra_due, parked_before;

	/* A callback that has refused the request may have changed these. */
	cm_id_priv->id.cm_handler = listen_id->cm_handler;
	cm_id_priv->id.context = listen_id->context;
	*ret = cm_id_priv->id.cm_handler(&cm_id_priv->id, &request->event->cm_event);

	spin_lock_irq(&cm_id_priv->lock);
	if (*ret == -ENOMEM && cm_id_priv->id.state == IB_CM_REQ_RCVD)
		offer = CM_OFFER_REFUSED;
	else if (!*ret && cm_id_priv->id.state == IB_CM_MRA_REQ_SENT)
		offer = CM_OFFER_ARMED;
	parked_before = request->refused;
	offer = cm_request_offered(request, offer, &mra_due);
	if (mra_due)
		cm_send_auto_mra(cm_id_priv, cm_consumer_mra(cm_id_priv) ?: request->timeout_exp);
	if (offer == CM_OFFER_FULL)
		cm_pending_drop(cm_id_priv, CM_PENDING_DROP_FULL);
	if (offer == CM_OFFER_PARKED && !parked_before) {
		atomic_long_inc(cm_pending_counter(cm_id_priv, CM_PENDING_PARKED));
		trace_icm_pending_park(&cm_id_priv->pending, cm_pending_ms(cm_id_priv));
	}
	spin_unlock_irq(&cm_id_priv->lock);
	return offer == CM_OFFER_PARKED;
}

static void cm_request_work(struct work_struct *work)
{
	struct cm_request *request = container_of(work, struct cm_request, work.work);
	struct cm_id_private *cm_id_priv = request->cm_id_priv;
	enum cm_turn turn = cm_request_turn(request);
	int ret = -ENOMEM;	/* Destroys the ID, and sends no REJ. */

	if (turn == CM_TURN_WAIT || (turn == CM_TURN_OFFER && cm_offer_request(request, &ret)))
		return;
	if (turn != CM_TURN_OFFER) {
		spin_lock_irq(&cm_id_priv->lock);
		cm_pending_drop(cm_id_priv, turn == CM_TURN_SILENT ? CM_PENDING_DROP_SILENT :
								     CM_PENDING_DROP_CLOSED);
		if (turn == CM_TURN_REJECT && cm_id_priv->id.state == IB_CM_REQ_RCVD)
			cm_send_rej_locked(cm_id_priv, IB_CM_REJ_INVALID_SERVICE_ID,
					   NULL, 0, NULL, 0);
		spin_unlock_irq(&cm_id_priv->lock);
	}
	cm_deref_id(cm_listen_id(request->event));
	cm_free_work(request->event);
	cm_request_put(request);
	cm_callback_returned(cm_id_priv, ret);
}

/* The request's work may start at once, but soon needs the ID's lock, which the caller holds. */
static int cm_join_listener(struct cm_id_private *cm_id_priv, struct cm_request *request)
{
	struct cm_req_msg *req_msg = (struct cm_req_msg *)request->event->mad_recv_wc->recv_buf.mad;
	struct cm_id_private *listen_cm_id_priv = cm_listen_id(request->event);
	int ahead = -ENOENT;

	INIT_DELAYED_WORK(&request->work, cm_request_work);
	request->cm_id_priv = cm_id_priv;
	request->datagram = cm_id_priv->id.state == IB_CM_SIDR_REQ_RCVD;
	request->timeout_exp = CM_SIDR_TIMEOUT;
	if (!request->datagram) {
		request->timeout_exp = IBA_GET(CM_REQ_REMOTE_CM_RESPONSE_TIMEOUT, req_msg);
		request->transit_exp = IBA_GET(CM_REQ_PRIMARY_LOCAL_ACK_TIMEOUT, req_msg);
		request->retries = IBA_GET(CM_REQ_MAX_CM_RETRIES, req_msg);
		request->failover = cm_id_priv->failover;
		memcpy(request->sender, request->event->cm_event.private_data, CM_IP_SENDER_SIZE);
		cm_pending_note(cm_id_priv);
	}
	spin_lock(&cm.lock);
	if (listen_cm_id_priv->listen_sharecount)
		ahead = cm_request_join(request, &listen_cm_id_priv->listener, cm_callback_wq);
	spin_unlock(&cm.lock);
	if (ahead == -ENOSPC)
		cm_pending_drop(cm_id_priv, CM_PENDING_DROP_FULL);
	if (ahead < 0)
		return ahead;

	refcount_inc(&cm_id_priv->refcount);
	atomic_inc(&cm_id_priv->work_count);
	if (request->datagram) {
		cm_request_put(request);
		return 0;
	}
	cm_id_priv->request = request;
	cm_pending_add(cm_id_priv, ahead);
	cm_finalize_id(cm_id_priv);
	return 0;
}

/* Takes over a new ID, its event and its listener's reference, unless it returns false. */
static bool cm_queue_request(struct cm_id_private *cm_id_priv, struct cm_work *work)
{
	struct cm_request *request;
	int ret;

	if (!cm_param_read(CM_PARAM_AUTO_MRA))
		return false;
	request = kzalloc(sizeof(*request), GFP_KERNEL | __GFP_NOFAIL);
	request->event = work;
	spin_lock_irq(&cm_id_priv->lock);
	ret = cm_join_listener(cm_id_priv, request);
	spin_unlock_irq(&cm_id_priv->lock);
	if (ret) {
		/* Nothing is sent, so its sender tries again. */
		kfree(request);
		cm_deref_id(cm_listen_id(work));
		cm_free_work(work);
		cm_id_priv->id.state = IB_CM_IDLE;
		ib_destroy_cm_id(&cm_id_priv->id);
	}
	return true;
}

/*
 * A new REQ has the communication ID or QPN of an old one. If the consumer does not have
 * the old one, whose sender is evidently gone, this drops it and the caller's reference.
 */
static __cold bool cm_replace_request(struct cm_id_private *old, const struct cm_work *work)
{
	bool replaced;

	if (!old)
		return false;
	spin_lock_irq(&old->lock);
	replaced = old->request && !cm_is_same_req(old, work) &&
		   cm_request_withdraw(old->request, false);
	if (replaced) {
		cm_pending_drop(old, CM_PENDING_DROP_REPLACED);
		cm_reset_to_idle(old);
	}
	spin_unlock_irq(&old->lock);
	if (replaced)
		cm_deref_id(old);
	return replaced;
}

/* An ID is being destroyed. */
static void cm_end_requests(struct cm_id_private *cm_id_priv)
{
	cm_pending_drop(cm_id_priv, CM_PENDING_DROP_CLOSED);
	if (cm_id_priv->request)
		cm_request_end(cm_id_priv->request, false);
	cm_id_priv->request = NULL;
	if (!cm_id_priv->listener)
		return;
	cm_listener_close(cm_id_priv->listener);
	/* cm_destroy_id() warns if it waits for longer than all of the ID's retries. */
	cm_id_priv->max_cm_retries = IBA_CM_MAX_RETRIES;
	cm_id_priv->timeout_ms = MSEC_PER_SEC;
}
