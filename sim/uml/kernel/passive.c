// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A rank as a listener. It accepts one request at a time, in their order.
 *
 *	kernel		the callback waits for its turn, and answers
 *	deferred	the callback returns, and the rank answers
 *	user		likewise, but with a backlog, and rdma_cm's shared ID and delayed MRA
 */
#include "uml.h"

/* A host's accepts have the lower half of its QPNs, but for the special ones. */
#define PASSIVE_FIRST_QPN 2
#define PASSIVE_QPNS (BIT(23) - PASSIVE_FIRST_QPN)

static bool passive_blocks(const struct rank *rank)
{
	return rank->role.listener == STORM_LISTENER_KERNEL;
}

static void passive_follow_up(struct timer *timer)
{
	struct conn *conn = container_of(timer, struct conn_delay, timer)->conn;
	const struct cm_calls *cm = conn_host(conn)->shim.cm;

	conn_end_delay(conn);
	/* Both calls give an error, and change nothing, once the RTU has been handled. */
	if (storm.requests[conn->request].follow_up == STORM_FOLLOW_NOTIFY) {
		if (!cm->notify(conn->id, IB_EVENT_COMM_EST))
			conn_established(conn);
	} else if (cm->send_rej(conn->id, IB_CM_REJ_CONSUMER_DEFINED, NULL, 0, NULL, 0) !=
		   -EINVAL) {
		conn->took_back = true;
		conn_end(conn);
	}
}

static void passive_plan_follow_up(struct conn *conn, enum storm_follow_up follow_up)
{
	if (storm.requests[conn->request].follow_up == follow_up && conn->awaits && !conn->delay)
		conn_delay(conn, clock_now() + conn_host(conn)->config.follow_up_ns,
			   passive_follow_up);
}

/* A client has sent its RTU, and begins to use its QP. */
void passive_data_arrives(const struct conn *sender)
{
	struct conn *conn = storm.states[sender->request].passive;

	if (conn && conn->attempt == sender->attempt)
		passive_plan_follow_up(conn, STORM_FOLLOW_NOTIFY);
}

static void passive_answer(struct conn *conn)
{
	bool accept = storm.requests[conn->request].answer == STORM_ANSWER_ACCEPT;
	struct host *host = conn_host(conn);
	const struct cm_calls *cm = host->shim.cm;
	u32 qpn = PASSIVE_FIRST_QPN + host->next_qpn++ % PASSIVE_QPNS;
	struct ib_cm_rep_param rep = {
		.qp_num = qpn,
		.starting_psn = (qpn * 0x9e3779 + host->boots) & 0xffffff,
		.rnr_retry_count = 7,
	};

	conn->held = false;
	if (conn_rank(conn)->role.job->datagram) {
		cm->send_sidr_rep(conn->id, &(struct ib_cm_sidr_rep_param){
			.qp_num = qpn,
			.status = accept ? IB_SIDR_SUCCESS : IB_SIDR_REJECT,
		});
	} else if (!accept) {
		cm->send_rej(conn->id, IB_CM_REJ_CONSUMER_DEFINED, NULL, 0, NULL, 0);
	} else if (!conn->ended && !conn_ready_qp(conn) && !cm->send_rep(conn->id, &rep)) {
		conn_await(conn, true);
		passive_plan_follow_up(conn, STORM_FOLLOW_REJECT);
		return;
	}
	conn_end(conn);
}

static void passive_count_queued(struct rank *rank, int change)
{
	rank->queued += change;
	if (!passive_blocks(rank)) {
		rank->host->requests += change;
		sample_changed(rank->host);
	}
}

static void passive_take_next(struct rank *rank)
{
	s64 now_ns;

	if (rank->accepting || list_empty(&rank->queue))
		return;
	now_ns = clock_now();
	if (now_ns < rank->stalled_until_ns) {
		storm_timer_set(&rank->accept, rank->stalled_until_ns);
		return;
	}
	rank->accepting = list_first_entry(&rank->queue, struct conn, queue);
	list_del_init(&rank->accepting->queue);
	passive_count_queued(rank, -1);
	storm_timer_set(&rank->accept, now_ns + storm.requests[rank->accepting->request].accept_ns);
}

static void passive_accepted(struct timer *timer)
{
	struct rank *rank = container_of(timer, struct rank, accept);
	struct conn *conn = rank->accepting;

	rank->accepting = NULL;
	if (conn && conn->blocked)
		complete(conn->blocked);
	else if (conn)
		passive_answer(conn);
	passive_take_next(rank);
}

static int passive_event(struct ib_cm_id *id, const struct ib_cm_event *event)
{
	struct conn *conn = id->context;

	if (!conn_host(conn)->running)
		return 0;
	if (event->event == IB_CM_RTU_RECEIVED)
		conn_established(conn);
	else
		conn_close_event(conn, event);
	return conn_callback_result(conn, event);
}

static bool passive_holds(const struct conn *conn, u32 attempt)
{
	if (!conn || !conn->id || conn->attempt != attempt)
		return false;
	switch (conn->id->state) {
	case IB_CM_REQ_RCVD:
	case IB_CM_MRA_REQ_SENT:
	case IB_CM_REP_SENT:
	case IB_CM_MRA_REP_RCVD:
	case IB_CM_ESTABLISHED:
		return true;
	default:
		return false;
	}
}

static struct conn *passive_take(struct host *host, struct ib_cm_id *id,
				 const struct storm_private_data *data)
{
	struct request_state *state = &storm.states[data->request];
	struct conn *conn = conn_new(host, data->request, data->attempt, false);
	u32 try = BIT(data->attempt % 32);

	if (state->taken_boot != (u16)host->boots)
		state->taken = 0;
	storm.outcomes[data->request].ghosts += !!(state->taken & try);
	state->taken |= try;
	state->taken_boot = host->boots;
	state->passive = conn;

	conn->id = id;
	conn->held = true;
	id->context = conn;
	id->cm_handler = passive_event;
	return conn;
}

/* Returning an error has ib_cm destroy the ID, so the conn must let go of it. */
static int passive_disown(struct conn *conn)
{
	storm.states[conn->request].passive = NULL;
	conn->id = NULL;
	return -ENOMEM;
}

static int passive_serve(struct rank *rank, struct conn *conn)
{
	const struct storm_request *request = &storm.requests[conn->request];
	const struct host *host = rank->host;
	DECLARE_COMPLETION_ONSTACK(turn);

	if (request->accept_ns || rank->accepting || rank->queued ||
	    (rank->stalled_until_ns && clock_now() < rank->stalled_until_ns)) {
		conn->blocked = passive_blocks(rank) ? &turn : NULL;
		list_add_tail(&conn->queue, &rank->queue);
		passive_count_queued(rank, 1);
		passive_take_next(rank);
		if (!conn->blocked) {
			if (rank->role.listener == STORM_LISTENER_USER)
				host->shim.cm->prepare_mra(conn->id);
			return 0;
		}
		wait_for_completion_state(&turn, TASK_IDLE);
		conn->blocked = NULL;
		if (!host->running)
			return 0;
	}
	passive_answer(conn);
	return request->answer == STORM_ANSWER_REJECT_ENOMEM ? passive_disown(conn) : 0;
}

static int passive_request(struct ib_cm_id *id, const struct ib_cm_event *event)
{
	const struct ib_cm_id *listener = event->event == IB_CM_REQ_RECEIVED ?
		event->param.req_rcvd.listen_id : event->param.sidr_req_rcvd.listen_id;
	struct storm_private_data data;
	struct rank *rank;
	struct host *host;

	memcpy(&data, event->private_data, sizeof(data));
	if (data.request >= storm.setup.n_requests ||
	    storm.ranks[storm.requests[data.request].to].listener != listener)
		storm_die("the request of connection %u reached the wrong rank", data.request);
	rank = &storm.ranks[storm.requests[data.request].to];
	host = rank->host;
	if (!host->running)
		return -ENOMEM;
	host->stats.redelivered += passive_holds(storm.states[data.request].passive, data.attempt);

	if (storm.requests[data.request].answer == STORM_ANSWER_ENOMEM ||
	    (rank->role.listener == STORM_LISTENER_USER && rank->queued >= rank->role.backlog)) {
		host->stats.refused++;
		return -ENOMEM;
	}
	return passive_serve(rank, passive_take(host, id, &data));
}

static void passive_listen(struct timer *timer)
{
	struct rank *rank = container_of(timer, struct rank, listen);
	__be64 service_id = rank_service_id(rank - storm.ranks);
	struct host *host = rank->host;
	bool shared = rank->role.listener == STORM_LISTENER_USER;
	struct ib_device *device = hca_device(host->hca);
	const struct cm_calls *cm = host->shim.cm;

	host->shim.failure_ppm = 0;
	rank->listener = shared ? cm->insert_listen(device, passive_request, service_id) :
				  cm->create_id(device, passive_request, NULL);
	if (IS_ERR(rank->listener) || (!shared && cm->listen(rank->listener, service_id)))
		storm_die("host %u: a rank cannot listen", host->index);
	host->shim.failure_ppm = host->config.alloc_failure_ppm;
}

void passive_start(struct rank *rank)
{
	s64 at_ns = rank->role.listen_ns;

	rank->stalled_until_ns = 0;
	if (rank->listens && at_ns && (rank->host->boots == 1 || at_ns > clock_now()))
		storm_timer_set(&rank->listen, at_ns);
	else if (rank->listens)
		passive_listen(&rank->listen);
}

/* The rank is exiting: it lets go of its requests, and blocked callbacks return. */
void passive_release(struct rank *rank)
{
	struct conn *conn, *next;

	storm_timer_cancel(&rank->accept);
	passive_count_queued(rank, -rank->queued);
	if (rank->accepting)
		list_add(&rank->accepting->queue, &rank->queue);
	rank->accepting = NULL;
	list_for_each_entry_safe(conn, next, &rank->queue, queue) {
		list_del_init(&conn->queue);
		if (conn->blocked)
			complete(conn->blocked);
	}
}

void passive_stop(struct rank *rank)
{
	storm_timer_cancel(&rank->listen);
	if (rank->listener)
		rank->host->shim.cm->destroy_id(rank->listener);
	rank->listener = NULL;
}

void passive_init(struct rank *rank)
{
	INIT_LIST_HEAD(&rank->queue);
	storm_timer_init(&rank->accept, passive_accepted);
	storm_timer_init(&rank->listen, passive_listen);
}
