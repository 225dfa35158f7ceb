// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A rank as a client. */
#include <linux/jhash.h>
#include <rdma/iba_time.h>

#include "uml.h"

/* Ranks take turns at this many requests, in no time. */
#define ACTIVE_TURN 16
/* A host's requests have the upper half of its QPNs. */
#define ACTIVE_QPNS BIT(23)

static void active_request(u32 request);

static const struct storm_job *active_job(const struct conn *conn)
{
	return conn_rank(conn)->role.job;
}

static void active_note_answer(struct storm_outcome *outcome)
{
	storm.answered += outcome->answered_ns == STORM_NEVER;
	outcome->answered_ns = clock_now();
}

/* The try has had its answer. Returns false if it had one before. */
static bool active_answered(struct conn *conn)
{
	struct rank *rank = conn_rank(conn);

	if (conn->answered) {
		rank->host->stats.double_ends++;
		return false;
	}
	conn->answered = true;
	conn_end_delay(conn);
	conn_await(conn, false);
	active_note_answer(conn_outcome(conn));
	rank->in_flight--;
	if (rank->next_request < rank->end_request && !storm_timer_armed(&rank->launch))
		storm_timer_set(&rank->launch, clock_now());
	return true;
}

static void active_fail(struct conn *conn, enum storm_status status, enum storm_cause cause)
{
	struct storm_outcome *outcome = conn_outcome(conn);

	if (outcome && outcome->status != STORM_ESTABLISHED) {
		outcome->status = status;
		outcome->cause = cause;
	}
	conn_end(conn);
}

static void active_give_up(struct conn *conn, enum storm_cause cause)
{
	if (active_answered(conn))
		active_fail(conn, STORM_FAILED, cause);
}

static void active_redial(const struct conn *last)
{
	struct storm_outcome *outcome = &storm.outcomes[last->request];

	outcome->withdrawn += outcome->status == STORM_FAILED &&
			      outcome->cause == STORM_CAUSE_DEADLINE;
	storm.states[last->request].redials++;
	active_request(last->request);
}

static void active_pause_over(struct conn *pause)
{
	conn_rank(pause)->in_flight--;
	if (conn_host(pause)->running)
		active_redial(pause);
}

static void active_pause_due(struct timer *timer)
{
	conn_end(container_of(timer, struct conn_delay, timer)->conn);
}

/* A pause is a conn without an ID, so that it ends with its rank. It counts as in flight. */
static void active_pause(const struct conn *last)
{
	struct conn *pause = conn_new(conn_host(last), last->request, last->attempt, true);

	pause->destroyed = active_pause_over;
	conn_rank(pause)->in_flight++;
	conn_delay(pause, clock_now() + active_job(last)->redial_pause_ns, active_pause_due);
}

/* Its ID is gone. If that is a failure, the rank may connect again. */
static void active_abandon(struct conn *conn)
{
	const struct storm_outcome *outcome = conn_outcome(conn);

	if (!conn->answered)
		active_give_up(conn, STORM_CAUSE_LOCAL);
	if (!conn_host(conn)->running || !outcome ||
	    storm.states[conn->request].redials >= active_job(conn)->redials ||
	    (outcome->status != STORM_FAILED && outcome->status != STORM_REJECTED))
		return;
	if (active_job(conn)->redial_pause_ns)
		active_pause(conn);
	else
		active_redial(conn);
}

/* It is half open until the RTU has arrived. */
static void active_send_rtu(struct conn *conn)
{
	const struct cm_calls *cm = conn_host(conn)->shim.cm;
	struct storm_outcome *outcome = conn_outcome(conn);

	if (storm.requests[conn->request].follow_up == STORM_FOLLOW_DECLINE) {
		cm->send_rej(conn->id, IB_CM_REJ_CONSUMER_DEFINED, NULL, 0, NULL, 0);
		active_fail(conn, STORM_REJECTED, STORM_CAUSE_NONE);
		return;
	}
	if (conn_ready_qp(conn) || cm->send_rtu(conn->id, NULL, 0)) {
		active_fail(conn, STORM_FAILED, STORM_CAUSE_LOCAL);
		return;
	}
	outcome->status = STORM_HALF_OPEN;
	outcome->cause = STORM_CAUSE_NONE;
	passive_data_arrives(conn);
}

static void active_rtu_due(struct timer *timer)
{
	struct conn *conn = container_of(timer, struct conn_delay, timer)->conn;

	conn_end_delay(conn);
	active_send_rtu(conn);
}

static void active_rep(struct conn *conn)
{
	const struct host *host = conn_host(conn);

	if (!active_answered(conn))
		return;
	conn->has_rep = true;
	if (!host->config.rtu_ns) {
		active_send_rtu(conn);
		return;
	}
	if (conn_rank(conn)->role.listener == STORM_LISTENER_USER)
		host->shim.cm->prepare_mra(conn->id);
	conn_delay(conn, clock_now() + host->config.rtu_ns, active_rtu_due);
}

static void active_rej(struct conn *conn, u16 reason)
{
	if (!conn_host(conn)->shim.cm->reject_msg(reason))
		storm_die("ib_cm has no words for REJ %u", reason);
	/* One REJ may follow a REP. Nothing may follow another answer. */
	if (!conn->has_rep)
		active_answered(conn);
	conn->has_rep = false;
	if (conn_outcome(conn))
		conn_outcome(conn)->rej_reason = reason;
	active_fail(conn, STORM_REJECTED, STORM_CAUSE_NONE);
}

static void active_sidr_rep(struct conn *conn, enum ib_cm_sidr_status status)
{
	if (!active_answered(conn))
		return;
	if (status != IB_SIDR_SUCCESS) {
		active_fail(conn, STORM_REJECTED, STORM_CAUSE_NONE);
		return;
	}
	conn_established(conn);
	conn_end(conn);
}

static int active_event(struct ib_cm_id *id, const struct ib_cm_event *event)
{
	struct conn *conn = id->context;

	if (!conn_host(conn)->running || conn->withdrawn)
		return 0;
	switch (event->event) {
	case IB_CM_REP_RECEIVED:
		active_rep(conn);
		break;
	case IB_CM_SIDR_REP_RECEIVED:
		active_sidr_rep(conn, event->param.sidr_rep_rcvd.status);
		break;
	case IB_CM_REQ_ERROR:
	case IB_CM_SIDR_REQ_ERROR:
		active_give_up(conn, STORM_CAUSE_REQ_TIMEOUT);
		break;
	case IB_CM_REJ_RECEIVED:
		active_rej(conn, event->param.rej_rcvd.reason);
		fallthrough;
	default:
		conn_close_event(conn, event);
		break;
	}
	return conn_callback_result(conn, event);
}

/* A try after a reboot has the QPN that it had before; a redial has another. */
static u32 active_qpn(const struct conn *conn)
{
	u32 redials = storm.states[conn->request].redials;

	return ACTIVE_QPNS | (conn->request + redials * storm.setup.n_requests) % ACTIVE_QPNS;
}

static int active_send_req(struct conn *conn, struct sa_path_rec *path)
{
	const struct storm_private_data data = { .request = conn->request,
						 .attempt = conn->attempt };
	const struct cm_calls *cm = conn_host(conn)->shim.cm;
	const struct storm_job *job = active_job(conn);

	if (job->datagram)
		return cm->send_sidr_req(conn->id, &(struct ib_cm_sidr_req_param){
			.path = path,
			.service_id = path->service_id,
			.timeout_ms = iba_time_to_ms(job->response_timeout),
			.max_cm_retries = job->retries,
			.private_data = &data,
			.private_data_len = sizeof(data),
		});
	return cm->send_req(conn->id, &(struct ib_cm_req_param){
		.primary_path = path,
		.service_id = path->service_id,
		.qp_num = active_qpn(conn),
		.qp_type = IB_QPT_RC,
		.starting_psn = jhash_2words(conn->request, conn->attempt, job->seed) & 0xffffff,
		.private_data = &data,
		.private_data_len = sizeof(data),
		.remote_cm_response_timeout = job->response_timeout,
		.local_cm_response_timeout = job->response_timeout,
		.max_cm_retries = job->retries,
		.retry_count = 7,
		.rnr_retry_count = 7,
	});
}

static void active_deadline_due(struct timer *timer)
{
	struct conn *conn = container_of(timer, struct conn_delay, timer)->conn;

	conn->withdrawn = true;
	active_give_up(conn, STORM_CAUSE_DEADLINE);
}

static void active_connect(struct conn *conn, const struct storm_path *record)
{
	u32 to = storm.requests[conn->request].to;
	const struct host *host = conn_host(conn), *peer = storm.ranks[to].host;
	struct sa_path_rec path = {
		.rec_type = SA_PATH_REC_TYPE_IB,
		.service_id = rank_service_id(to),
		.sgid = hca_gid(host),
		.dgid = hca_gid(peer),
		.ib.slid = cpu_to_be16(host->lid),
		.ib.dlid = cpu_to_be16(peer->lid),
		.pkey = cpu_to_be16(IB_DEFAULT_PKEY_FULL),
		.reversible = 1,
		.sl = record->sl,
		.mtu = record->mtu,
		.rate = record->rate,
		.packet_life_time = record->packet_life,
	};
	struct ib_cm_id *id;

	if (!record->found) {
		active_give_up(conn, STORM_CAUSE_PATH);
		return;
	}
	id = host->shim.cm->create_id(hca_device(host->hca), active_event, conn);
	if (!IS_ERR(id))
		conn->id = id;
	if (!conn->id || active_send_req(conn, &path)) {
		active_give_up(conn, STORM_CAUSE_LOCAL);
		return;
	}
	conn_await(conn, true);
	if (active_job(conn)->deadline_ns)
		conn_delay(conn, clock_now() + active_job(conn)->deadline_ns, active_deadline_due);
}

static void active_path_due(struct timer *timer)
{
	const struct conn_delay *delay = container_of(timer, struct conn_delay, timer);
	const struct storm_path path = delay->path;
	struct conn *conn = delay->conn;

	conn_end_delay(conn);
	active_connect(conn, &path);
}

static void active_query_path(struct conn *conn)
{
	const struct storm_path_query query = {
		.from_host = conn_host(conn)->index,
		.to_host = storm.ranks[storm.requests[conn->request].to].host->index,
	};
	struct storm_path path;

	link_begin(STORM_PATH, 1);
	link_write(&query, sizeof(query));
	link_read(&path, sizeof(path));
	conn_delay(conn, path.ready_ns, active_path_due);
	conn->delay->path = path;
}

static void active_request(u32 request)
{
	struct rank *rank = &storm.ranks[storm.requests[request].from];
	struct storm_outcome *outcome = &storm.outcomes[request];
	struct conn *conn = conn_new(rank->host, request, ++outcome->attempts, true);

	conn->destroyed = active_abandon;
	if (outcome->begun_ns == STORM_NEVER)
		outcome->begun_ns = clock_now();
	outcome->status = STORM_FAILED;
	outcome->cause = STORM_CAUSE_LOCAL;
	outcome->up_ns = STORM_NEVER;
	rank->in_flight++;
	if (rank->role.job->query_paths)
		active_query_path(conn);
	else
		active_connect(conn, &storm.fabric.path);
}

static void active_launch(struct timer *timer)
{
	struct rank *rank = container_of(timer, struct rank, launch);
	u32 most = rank->role.job->max_in_flight ?: U32_MAX;
	int turn;

	for (turn = 0; rank->next_request < rank->end_request && rank->in_flight < most; turn++) {
		s64 start_ns = storm.requests[rank->next_request].start_ns;

		if (turn == ACTIVE_TURN || start_ns > clock_now()) {
			storm_timer_set(timer, max(start_ns, clock_now()));
			return;
		}
		storm.states[rank->next_request].redials = 0;
		active_request(rank->next_request++);
	}
}

void active_start(struct rank *rank)
{
	rank->next_request = rank->first_request;
	if (rank->host->running && rank->first_request < rank->end_request)
		storm_timer_set(&rank->launch,
				max(clock_now(), storm.requests[rank->first_request].start_ns));
}

/* Requests that the rank has not begun stay as they are: failed, by its own fault. */
void active_stop(struct rank *rank)
{
	rank->next_request = rank->end_request;
	storm_timer_cancel(&rank->launch);
}

void active_init(struct rank *rank)
{
	storm_timer_init(&rank->launch, active_launch);
}
