// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The ends of connections, and their teardown. A callback ends the conn, and the
 * director reaps it, with its ID unless the callback has had that destroyed.
 */
#include <linux/workqueue.h>

#include "uml.h"

struct conn_closer {
	struct work_struct work;
	struct conn *conn;
};

static LIST_HEAD(ended);

struct conn *conn_new(struct host *host, u32 request, u32 attempt, bool active)
{
	struct conn *conn = storm_need(kzalloc(sizeof(*conn), GFP_KERNEL));

	conn->request = request;
	conn->attempt = attempt;
	conn->active = active;
	INIT_LIST_HEAD(&conn->queue);
	list_add_tail(&conn->node, &host->conns);
	return conn;
}

struct rank *conn_rank(const struct conn *conn)
{
	const struct storm_request *request = &storm.requests[conn->request];

	return &storm.ranks[conn->active ? request->from : request->to];
}

struct host *conn_host(const struct conn *conn)
{
	return conn_rank(conn)->host;
}

/* Returns NULL if the client has gone on to another try. */
struct storm_outcome *conn_outcome(const struct conn *conn)
{
	struct storm_outcome *outcome = &storm.outcomes[conn->request];

	return outcome->attempts == conn->attempt ? outcome : NULL;
}

void conn_delay(struct conn *conn, s64 until_ns, void (*ring)(struct timer *timer))
{
	conn->delay = storm_need(kzalloc(sizeof(*conn->delay), GFP_KERNEL));
	conn->delay->conn = conn;
	storm_timer_init(&conn->delay->timer, ring);
	storm_timer_set(&conn->delay->timer, until_ns);
}

void conn_end_delay(struct conn *conn)
{
	if (conn->delay)
		storm_timer_cancel(&conn->delay->timer);
	kfree(conn->delay);
	conn->delay = NULL;
}

void conn_await(struct conn *conn, bool awaits)
{
	storm.awaiting += awaits - conn->awaits;
	conn->awaits = awaits;
	clock_activity();
}

/* Asks for what takes a QP through its states. The HCA has no QP to give it to. */
int conn_ready_qp(const struct conn *conn)
{
	struct ib_qp_attr attr = { .qp_state = IB_QPS_INIT };
	int mask, ret = 0;

	for (; !ret && attr.qp_state <= IB_QPS_RTS; attr.qp_state++)
		ret = conn_host(conn)->shim.cm->init_qp_attr(conn->id, &attr, &mask);
	return ret;
}

/* Both sides are up. */
void conn_established(struct conn *conn)
{
	struct storm_outcome *outcome = conn_outcome(conn);

	conn_await(conn, false);
	/* An RTU can arrive after its sender has been told of a REJ. */
	if (!outcome || outcome->status == STORM_REJECTED)
		return;
	outcome->status = STORM_ESTABLISHED;
	outcome->cause = STORM_CAUSE_NONE;
	outcome->up_ns = clock_now();
}

/* May be called again. A request that its rank still holds is reaped when that lets go. */
void conn_end(struct conn *conn)
{
	conn->ended = true;
	if (!conn->held && list_empty(&conn->queue))
		list_add_tail(&conn->queue, &ended);
	conn_end_delay(conn);
	conn_await(conn, false);
}

static void conn_destroy_id(struct conn *conn)
{
	struct host *host = conn_host(conn);
	unsigned long began = jiffies;

	/* A callback can run until the ID is gone. */
	conn->destroying = true;
	if (conn->id)
		host->shim.cm->destroy_id(conn->id);
	conn->id = NULL;
	host->stats.destroy_ms = max(host->stats.destroy_ms, jiffies_to_msecs(jiffies - began));
}

static void conn_close(struct work_struct *work)
{
	struct conn *conn = container_of(work, struct conn_closer, work)->conn;

	conn_destroy_id(conn);
	storm.awaiting--;
	conn->held = false;
	conn_end(conn);
}

/*
 * Stock goes on repeating a REP that was taken back, and ib_destroy_cm_id() waits for its last
 * try. If the director waited there, no host's MADs would move for a minute.
 */
static void conn_hand_off(struct conn *conn)
{
	list_del_init(&conn->queue);
	conn->held = true;
	conn->closer = storm_need(kzalloc(sizeof(*conn->closer), GFP_KERNEL));
	conn->closer->conn = conn;
	storm.awaiting++;
	INIT_WORK(&conn->closer->work, conn_close);
	queue_work(system_long_wq, &conn->closer->work);
}

static void conn_destroy(struct conn *conn)
{
	struct request_state *state = &storm.states[conn->request];

	if (state->passive == conn)
		state->passive = NULL;
	if (conn->closer)
		flush_work(&conn->closer->work);
	kfree(conn->closer);
	conn_destroy_id(conn);
	conn_end_delay(conn);
	conn_await(conn, false);
	if (conn->destroyed)
		conn->destroyed(conn);
	list_del(&conn->queue);
	list_del(&conn->node);
	kfree(conn);
}

/* Destroys the IDs that have ended. Returns false if there was none. */
bool conn_reap(void)
{
	bool any = !list_empty(&ended);

	while (!list_empty(&ended)) {
		struct conn *conn = list_first_entry(&ended, struct conn, queue);

		if (conn->took_back && conn->id)
			conn_hand_off(conn);
		else
			conn_destroy(conn);
	}
	return any;
}

void conn_destroy_all(struct host *host)
{
	while (!list_empty(&host->conns))
		conn_destroy(list_first_entry(&host->conns, struct conn, node));
}

static void conn_closed(struct conn *conn, bool timed_out)
{
	struct storm_outcome *outcome = conn_outcome(conn);

	if (outcome && conn->closing) {
		outcome->closed_ns = clock_now();
		outcome->dreq_timed_out |= timed_out;
	}
	conn->closing = false;
	conn_end(conn);
}

void conn_disconnect_all(struct host *host)
{
	struct conn *conn;

	list_for_each_entry(conn, &host->conns, node) {
		if (conn->ended || !conn->id || conn->id->state != IB_CM_ESTABLISHED)
			continue;
		conn->closing = true;
		if (host->shim.cm->send_dreq(conn->id, NULL, 0))
			conn_closed(conn, false);
	}
}

/* The events that both ends treat alike. */
void conn_close_event(struct conn *conn, const struct ib_cm_event *event)
{
	switch (event->event) {
	case IB_CM_DREQ_RECEIVED:
		conn_host(conn)->shim.cm->send_drep(conn->id, NULL, 0);
		fallthrough;
	case IB_CM_DREP_RECEIVED:
	case IB_CM_DREQ_ERROR:
	case IB_CM_REJ_RECEIVED:
	case IB_CM_REP_ERROR:
		conn_closed(conn, event->event == IB_CM_DREQ_ERROR);
		break;
	default:
		break;
	}
}

/*
 * What a callback returns. An error has ib_cm destroy the ID. Stock reports a
 * DREQ_ERROR from the thread that would have to end the ID's other sends, so
 * that destroying it there can deadlock.
 */
int conn_callback_result(struct conn *conn, const struct ib_cm_event *event)
{
	if (!conn_host(conn)->config.callback_destroys || !conn->ended || conn->held ||
	    conn->destroying || event->event == IB_CM_DREQ_ERROR)
		return 0;
	conn->id = NULL;
	return -ECONNRESET;
}
