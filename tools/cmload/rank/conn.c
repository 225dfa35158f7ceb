// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A QP is not attached to its ID. If it were, librdmacm would answer a REP by itself, and a
 * client could neither delay its RTU nor reject the REP.
 */
#include <errno.h>

#include "rank/parts.h"

/* After so many events, the rank looks at its other work. */
#define EVENTS_AT_ONCE 64

static GQueue conns;
static unsigned int awaiting;

GArray *conn_facts(void)
{
	static GArray *facts;

	facts = facts ?: g_array_new(false, false, sizeof(struct load_fact));
	return facts;
}

void conn_record(const struct conn *conn, enum load_fact_kind kind, int64_t ns)
{
	const struct load_fact fact = { ns, conn->data.id, kind };

	g_array_append_val(conn_facts(), fact);
}

struct conn *conn_new(const struct load_private_data *data)
{
	struct conn *conn = g_new(struct conn, 1);

	*conn = (struct conn){ .data = *data, .timer.data = conn, .node.data = conn };
	g_queue_push_tail_link(&conns, &conn->node);
	return conn;
}

void conn_await(struct conn *conn, bool awaits)
{
	awaiting += awaits - conn->awaits;
	conn->awaits = awaits;
}

bool conn_any_awaits(void)
{
	return awaiting;
}

void conn_free(struct conn *conn)
{
	conn_await(conn, false);
	timer_cancel(&conn->timer);
	rdma_destroy_id(conn->id);
	if (conn->qp)
		ibv_destroy_qp(conn->qp);
	g_queue_unlink(&conns, &conn->node);
	g_free(conn);
}

void conn_free_all(void)
{
	for (; conns.head; uplink_beat())
		conn_free(conns.head->data);
}

void conn_delay(struct conn *conn, int64_t until_ns, void (*fire)(void *conn))
{
	conn->timer.fire = fire;
	timer_set(&conn->timer, until_ns);
}

void conn_get_qp(struct conn *conn, unsigned int peer)
{
	if (port.orders.job.datagram)
		return;
	conn->qp = port.orders.own_qps ? port_new_qp() : NULL;
	conn->qpn = conn->qp ? conn->qp->qp_num : port_lend_qpn(peer);
}

bool conn_ready_qp(const struct conn *conn)
{
	for (int state = IBV_QPS_INIT; conn->qp && state <= IBV_QPS_RTS; state++) {
		struct ibv_qp_attr attr = { .qp_state = state };
		int mask, fault;

		if (rdma_init_qp_attr(conn->id, &attr, &mask))
			return false;
		fault = ibv_modify_qp(conn->qp, &attr, mask);
		if (fault)
			uplink_fail("cannot modify a QP: %s", g_strerror(fault));
	}
	return true;
}

struct rdma_conn_param conn_parameters(const struct conn *conn)
{
	return (struct rdma_conn_param){
		.responder_resources = 1,
		.initiator_depth = 1,
		.retry_count = 7,
		.rnr_retry_count = 7,
		.qp_num = conn->qpn,
	};
}

/* A conn that is up awaits only the answer to its DREQ. */
static void handle_close(struct conn *conn, const struct rdma_cm_event *event)
{
	if (conn->awaits)
		conn_record(conn, event->status == -ETIMEDOUT ? FACT_CLOSE_TIMED_OUT : FACT_CLOSED,
			    timer_now_ns());
	/* This sends the DREP, where one is owed. */
	rdma_disconnect(conn->id);
	conn_free(conn);
}

void conn_established(struct conn *conn)
{
	conn->up = true;
	conn->handle = handle_close;
	conn_await(conn, false);
}

void conn_disconnect_all(void)
{
	for (const GList *node = conns.head; node; node = node->next) {
		struct conn *conn = node->data;

		if (conn->up && !conn->awaits)
			conn_await(conn, !rdma_disconnect(conn->id));
		uplink_beat();
	}
}

void conn_take_events(void)
{
	struct rdma_cm_event *event;

	for (int i = 0; i < EVENTS_AT_ONCE && !rdma_get_cm_event(port.events, &event); i++) {
		const struct rdma_cm_event copy = *event;
		struct conn *conn = copy.id->context;

		/* An ID cannot be destroyed until its event is acknowledged. */
		rdma_ack_cm_event(event);
		if (copy.event == RDMA_CM_EVENT_DEVICE_REMOVAL ||
		    copy.event == RDMA_CM_EVENT_ADDR_CHANGE)
			uplink_fail("its port has gone (%s)", rdma_event_str(copy.event));
		conn->handle(conn, &copy);
	}
}
