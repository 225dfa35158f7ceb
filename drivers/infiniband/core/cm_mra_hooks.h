/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The part of cm_mra.c that needs the private types of cm.c, which includes it. */

/* An ID takes over its message's entry. */
static void cm_owe_answer(struct cm_id_private *cm_id_priv, struct cm_work *work)
{
	lockdep_assert_held(&cm_id_priv->lock);

	swap(cm_id_priv->pending, work->pending);
	if (cm_id_priv->pending && cm_id_priv->pending->msg.is_req)
		cm_pending_deliver(cm_id_priv->pending);
}

static void cm_owe_nothing(struct cm_id_private *cm_id_priv)
{
	lockdep_assert_held(&cm_id_priv->lock);

	if (cm_id_priv->pending)
		cm_pending_end(cm_id_priv->pending, jiffies);
	cm_id_priv->pending = NULL;
}

static bool cm_view_id(struct cm_id_private *cm_id_priv, struct cm_id_view *view)
{
	if (!cm_id_priv)
		return false;

	spin_lock_irq(&cm_id_priv->lock);
	view->state = cm_id_priv->id.state;
	view->tid = cm_id_priv->tid;
	view->local_id = cm_id_priv->id.local_id;
	view->remote_qpn = be32_to_cpu(cm_id_priv->remote_qpn);
	view->remote_psn = be32_to_cpu(cm_id_priv->sq_psn);
	view->rep_timeout_exp = cm_id_priv->rep_timeout;
	view->transit_exp = cm_id_priv->av.timeout;
	view->service_timeout = CM_MRA_SETTING;
	view->private_data_len = cm_id_priv->private_data ? cm_id_priv->private_data_len : 0;
	if (view->private_data && view->private_data_len)
		memcpy(view->private_data, cm_id_priv->private_data, view->private_data_len);
	spin_unlock_irq(&cm_id_priv->lock);
	cm_deref_id(cm_id_priv);
	return true;
}

bool cm_view_remote_id(__be64 ca_guid, __be32 remote_id, struct cm_id_view *view)
{
	return cm_view_id(cm_find_remote_id(ca_guid, remote_id), view);
}

bool cm_view_local_id(__be32 local_id, __be32 remote_id, struct cm_id_view *view)
{
	return cm_view_id(cm_acquire_id(local_id, remote_id), view);
}

struct ib_mad_send_buf *cm_alloc_reply(struct cm_mra_port *mra, struct ib_mad_recv_wc *recv)
{
	struct cm_port *port = container_of(mra, struct cm_port, mra);
	struct ib_mad_send_buf *msg;

	if (READ_ONCE(mra->stopped) || cm_alloc_response_msg(port, recv, true, &msg))
		return NULL;
	return msg;
}

bool cm_finish_reply(struct ib_mad_send_buf *msg, bool send)
{
	const struct ib_mad_hdr *hdr = msg->mad;

	/* A REJ does not count as a retry. */
	if (hdr->attr_id == CM_REJ_ATTR_ID)
		msg->context[0] = NULL;
	if (send && !ib_post_send_mad(msg, NULL))
		return true;
	cm_free_msg(msg);
	return false;
}

struct cm_pending_table *cm_port_pending(struct ib_device *ibdev, u32 port_num)
{
	struct cm_device *cm_dev = ib_get_client_data(ibdev, &cm_client);

	return cm_dev->port[port_num - 1]->mra.table;
}

/* Returns false if the message goes no further. It is then freed, and so is @work. */
static bool cm_screen_work(struct cm_work *work)
{
	enum ib_cm_event_type event = work->cm_event.event;
	struct cm_port *port = work->port;
	enum cm_mra_verdict verdict;

	/* A MAD can arrive before cm_add_one() has stored the agent that would answer it. */
	if (!READ_ONCE(port->mad_agent)) {
		ib_free_recv_mad(work->mad_recv_wc);
		kfree(work);
		return false;
	}

	work->pending = NULL;
	if (event == IB_CM_REJ_RECEIVED)
		cm_mra_receive_rej(&port->mra, work->mad_recv_wc->recv_buf.mad);
	if ((event != IB_CM_REQ_RECEIVED && event != IB_CM_REP_RECEIVED) || !cm_pending_enabled())
		return true;

	verdict = cm_mra_receive(&port->mra, work->mad_recv_wc, &work->pending);
	if (verdict == CM_MRA_QUEUE)
		return true;
	if (verdict == CM_MRA_DUPLICATE)
		atomic_long_inc(&port->counters[CM_RECV_DUPLICATES]
			[event == IB_CM_REQ_RECEIVED ? CM_REQ_COUNTER : CM_REP_COUNTER]);
	kfree(work);
	return false;
}

/* No work uses the port's MAD agent after this. */
static void cm_drain_port(struct cm_port *port)
{
	spin_lock_irq(&cm.lock);
	port->cm_dev->going_down = 1;
	spin_unlock_irq(&cm.lock);

	cm_mra_port_stop(&port->mra);
	flush_workqueue(cm.wq);
}
