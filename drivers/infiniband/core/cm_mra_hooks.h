/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * An ID that owes a REQ or REP its answer: the MRAs for the duplicates, and the
 * counters of Documentation/ABI/testing/sysfs-class-infiniband-cm-pending. All this
 * runs under the ID's lock.
 * This needs the private types of cm.c, which includes it.
 */
#include "cm_pending_trace.h"

module_param_cb(auto_mra, &cm_param_ops, CM_PARAM_ARG(AUTO_MRA), 0644);
MODULE_PARM_DESC(auto_mra,
		 "Give each listener a queue of its own, and answer a repeated REQ or REP with an MRA");

enum {
	CM_PENDING_CURRENT,
	CM_PENDING_PEAK,
	CM_PENDING_PARKED,
	CM_PENDING_DROPPED,
	CM_PENDING_DUPLICATES,
	CM_PENDING_MRA_SENT,
	CM_PENDING_MAX_WAIT_MS,
};

/* Not CM_COUNTER_ATTR(), which would expand the name "current". */
#define CM_PENDING_ATTR(_name, _index) (&(&(struct cm_counter_attribute){	\
	.attr = { .attr = { .name = (_name), .mode = 0444 }, .show = cm_show_counter }, \
	.group = CM_PENDING, .index = (_index) })->attr.attr)

static struct attribute *cm_pending_attrs[] = {
	CM_PENDING_ATTR("current", CM_PENDING_CURRENT),
	CM_PENDING_ATTR("peak", CM_PENDING_PEAK),
	CM_PENDING_ATTR("parked", CM_PENDING_PARKED),
	CM_PENDING_ATTR("dropped", CM_PENDING_DROPPED),
	CM_PENDING_ATTR("duplicates", CM_PENDING_DUPLICATES),
	CM_PENDING_ATTR("mra_sent", CM_PENDING_MRA_SENT),
	CM_PENDING_ATTR("max_wait_ms", CM_PENDING_MAX_WAIT_MS),
	NULL,
};

static const struct attribute_group cm_pending_group = {
	.name = "cm_pending",
	.attrs = cm_pending_attrs,
};

static atomic_long_t *cm_pending_counter(const struct cm_id_private *cm_id_priv, int index)
{
	return &cm_id_priv->av.port->counters[CM_PENDING][index];
}

static void cm_pending_raise(const struct cm_id_private *cm_id_priv, int index, long value)
{
	atomic_long_t *counter = cm_pending_counter(cm_id_priv, index);
	long old;

	do {
		old = atomic_long_read(counter);
	} while (old < value && atomic_long_cmpxchg(counter, old, value) != old);
}

static u32 cm_pending_ms(const struct cm_id_private *cm_id_priv)
{
	return jiffies_to_msecs(jiffies - cm_id_priv->pending.arrived);
}

static void cm_pending_note(struct cm_id_private *cm_id_priv)
{
	cm_id_priv->pending = (struct cm_pending){
		.arrived = jiffies,
		.ca_guid = cm_id_priv->timewait_info->remote_ca_guid,
		.comm_id = cm_id_priv->id.remote_id,
		.is_req = cm_id_priv->id.state == IB_CM_REQ_RCVD,
	};
}

static void cm_pending_add(struct cm_id_private *cm_id_priv, unsigned int ahead)
{
	long count = atomic_long_inc_return(cm_pending_counter(cm_id_priv, CM_PENDING_CURRENT));

	cm_id_priv->pending.owed = true;
	cm_pending_raise(cm_id_priv, CM_PENDING_PEAK, count);
	trace_icm_pending_add(&cm_id_priv->pending, ahead);
}

/* Returns false if nothing was owed. */
static bool cm_pending_end(struct cm_id_private *cm_id_priv)
{
	lockdep_assert_held(&cm_id_priv->lock);

	if (!cm_id_priv->pending.owed)
		return false;
	cm_id_priv->pending.owed = false;
	atomic_long_dec(cm_pending_counter(cm_id_priv, CM_PENDING_CURRENT));
	return true;
}

static void cm_pending_drop(struct cm_id_private *cm_id_priv, enum cm_pending_drop reason)
{
	if (reason == CM_PENDING_DROP_FULL)
		atomic_long_inc(cm_pending_counter(cm_id_priv, CM_PENDING_DROPPED));
	if (cm_pending_end(cm_id_priv) || reason == CM_PENDING_DROP_FULL)
		trace_icm_pending_drop(&cm_id_priv->pending, reason);
}

static void cm_pending_answered(struct cm_id_private *cm_id_priv)
{
	if (cm_pending_end(cm_id_priv)) {
		cm_pending_raise(cm_id_priv, CM_PENDING_MAX_WAIT_MS, cm_pending_ms(cm_id_priv));
		trace_icm_pending_end(&cm_id_priv->pending, cm_pending_ms(cm_id_priv));
	}
	if (cm_id_priv->request)
		cm_request_end(cm_id_priv->request, true);
	cm_id_priv->request = NULL;
}

/* An event is about to be queued. An ID that owes an answer can only get a REJ. */
static void cm_pending_event(struct cm_id_private *cm_id_priv, const struct cm_work *work)
{
	cm_pending_drop(cm_id_priv, CM_PENDING_DROP_REJECTED);
	if (cm_id_priv->request)
		cm_request_withdraw(cm_id_priv->request, true);
	if (work->cm_event.event == IB_CM_REP_RECEIVED && cm_param_read(CM_PARAM_AUTO_MRA)) {
		cm_pending_note(cm_id_priv);
		cm_pending_add(cm_id_priv, 0);
	}
}

/* Returns 0 unless the consumer has asked for an MRA of its own. */
static u8 cm_consumer_mra(const struct cm_id_private *cm_id_priv)
{
	enum ib_cm_state state = cm_id_priv->id.state;

	return state == IB_CM_MRA_REQ_SENT || state == IB_CM_MRA_REP_SENT ? CM_MRA_SETTING : 0;
}

/* It goes to the ID's address. On RoCE, making one from the duplicate can sleep for a second. */
static __cold void cm_send_auto_mra(struct cm_id_private *cm_id_priv, u8 timeout_exp)
{
	struct ib_mad_send_buf *msg = cm_alloc_msg(cm_id_priv);
	struct cm_port *port = cm_id_priv->av.port;

	if (IS_ERR(msg))
		return;
	cm_format_mra(msg->mad, cm_id_priv,
		      cm_id_priv->pending.is_req ? CM_MSG_RESPONSE_REQ : CM_MSG_RESPONSE_REP,
		      cm_id_priv->private_data, cm_id_priv->private_data_len);
	IBA_SET(CM_MRA_SERVICE_TIMEOUT, (struct cm_mra_msg *)msg->mad, timeout_exp);
	if (ib_post_send_mad(msg, NULL)) {
		cm_free_msg(msg);
		return;
	}
	/* cm_send_handler() counts any other answer to a duplicate as a send and a retry. */
	atomic_long_inc(&port->counters[CM_XMIT][CM_MRA_COUNTER]);
	atomic_long_inc(&port->counters[CM_XMIT_RETRIES][CM_MRA_COUNTER]);
	atomic_long_inc(cm_pending_counter(cm_id_priv, CM_PENDING_MRA_SENT));
	cm_id_priv->pending.mras += cm_id_priv->pending.mras < U8_MAX;
	trace_icm_pending_mra(&cm_id_priv->pending, timeout_exp);
}

/* A host that has rebooted can use a communication ID or QPN again. */
static bool cm_is_same_req(const struct cm_id_private *cm_id_priv, const struct cm_work *work)
{
	struct cm_req_msg *req_msg = (struct cm_req_msg *)work->mad_recv_wc->recv_buf.mad;

	return req_msg->hdr.tid == cm_id_priv->tid &&
	       IBA_GET(CM_REQ_LOCAL_COMM_ID, req_msg) == be32_to_cpu(cm_id_priv->id.remote_id) &&
	       IBA_GET(CM_REQ_LOCAL_QPN, req_msg) == be32_to_cpu(cm_id_priv->remote_qpn) &&
	       IBA_GET(CM_REQ_STARTING_PSN, req_msg) == be32_to_cpu(cm_id_priv->sq_psn);
}

/* A duplicate REQ or REP has found its ID. Returns true if it needs nothing more. */
static __cold bool cm_answer_duplicate(struct cm_id_private *cm_id_priv, const struct cm_work *work)
{
	bool is_req = work->cm_event.event == IB_CM_REQ_RECEIVED, owed;
	u8 exp;

	spin_lock_irq(&cm_id_priv->lock);
	owed = cm_id_priv->pending.owed && cm_id_priv->pending.is_req == is_req &&
	       (!is_req || cm_is_same_req(cm_id_priv, work));
	if (owed || cm_param_read(CM_PARAM_AUTO_MRA))
		atomic_long_inc(&work->port->counters[CM_PENDING][CM_PENDING_DUPLICATES]);
	if (owed) {
		cm_id_priv->pending.duplicates += cm_id_priv->pending.duplicates < U8_MAX;
		trace_icm_pending_duplicate(&cm_id_priv->pending, cm_pending_ms(cm_id_priv));
		exp = cm_consumer_mra(cm_id_priv);
		if (is_req)
			exp = cm_request_repeated(cm_id_priv->request, exp);
		else if (!cm_copy_is_early(cm_pending_ms(cm_id_priv), cm_id_priv->rep_timeout))
			exp = cm_long_mra(cm_id_priv->rep_timeout, exp);
		if (exp)
			cm_send_auto_mra(cm_id_priv, exp);
	}
	spin_unlock_irq(&cm_id_priv->lock);
	return owed;
}
