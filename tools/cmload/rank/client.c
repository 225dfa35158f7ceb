// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>

#include "rank/parts.h"

/* Between so many requests, the rank looks at its events. */
#define REQUESTS_AT_ONCE 16
/* Before the storm, a path may take this long. */
#define PREPARE_TIMEOUT_MS 30000

static void launch(void *data);

/**
 * struct client - the rank as a client
 * @requests: its own
 * @outcomes: of each
 * @prepared: for each, a conn that needs only rdma_connect(), or NULL
 * @pauses: for each, fires when it is to be requested again
 * @count: of requests
 * @next: the first that has not been begun; before the start, not been prepared
 * @in_flight: those that have had no answer, or pause
 * @pausing: how many pause
 * @started: the storm has begun
 * @launch: fires when more requests may be begun
 */
static struct client {
	struct load_request *requests;
	struct storm_outcome *outcomes;
	struct conn **prepared;
	struct timer *pauses;
	unsigned int count;
	unsigned int next;
	unsigned int in_flight;
	unsigned int pausing;
	bool started;
	struct timer launch;
} client = { .launch.fire = launch };

static void request(unsigned int own);
static void handle(struct conn *conn, const struct rdma_cm_event *event);

/* A rank's requests follow each other in the plan. */
static unsigned int own_index(const struct conn *conn)
{
	return conn->data.id.request - client.requests->index;
}

static struct storm_outcome *outcome_of(const struct conn *conn)
{
	return &client.outcomes[own_index(conn)];
}

static bool has_unbegun(void)
{
	return client.started && client.next < client.count;
}

static void answered(struct conn *conn)
{
	if (outcome_of(conn)->answered_ns != STORM_NEVER)
		return;
	outcome_of(conn)->answered_ns = timer_now_ns();
	timer_cancel(&conn->timer);
	client.in_flight--;
	if (has_unbegun())
		timer_set(&client.launch, timer_now_ns());
}

static void end_pause(void *pause)
{
	client.pausing--;
	client.in_flight--;
	request((struct timer *)pause - client.pauses);
}

static void redial(unsigned int own)
{
	struct timer *pause = &client.pauses[own];

	if (!port.orders.job.redial_pause_ns) {
		request(own);
		return;
	}
	*pause = (struct timer){ .fire = end_pause, .data = pause };
	client.pausing++;
	client.in_flight++;
	timer_set(pause, timer_now_ns() + port.orders.job.redial_pause_ns);
}

static void fail(struct conn *conn, enum storm_status status, enum storm_cause cause)
{
	struct storm_outcome *outcome = outcome_of(conn);
	unsigned int own = own_index(conn);

	answered(conn);
	outcome->status = status;
	outcome->cause = cause;
	conn_free(conn);
	if (outcome->attempts <= port.orders.job.redials)
		redial(own);
}

/* It is half open until the listener says that it has had the RTU. */
static void send_rtu(void *data)
{
	struct conn *conn = data;
	struct storm_outcome *outcome = outcome_of(conn);

	if (conn->data.request.follow_up == STORM_FOLLOW_DECLINE) {
		rdma_reject(conn->id, NULL, 0);
		fail(conn, STORM_REJECTED, STORM_CAUSE_NONE);
	} else if (!conn_ready_qp(conn) || rdma_establish(conn->id)) {
		fail(conn, STORM_FAILED, STORM_CAUSE_LOCAL);
	} else {
		outcome->status = STORM_HALF_OPEN;
		outcome->cause = STORM_CAUSE_NONE;
		outcome->up_ns = timer_now_ns();
		conn_established(conn);
	}
}

static void resolved_service(struct conn *conn)
{
	struct storm_outcome *outcome = outcome_of(conn);

	answered(conn);
	outcome->status = STORM_ESTABLISHED;
	outcome->cause = STORM_CAUSE_NONE;
	outcome->up_ns = outcome->answered_ns;
	conn_free(conn);
}

static void withdraw(void *conn)
{
	fail(conn, STORM_FAILED, STORM_CAUSE_DEADLINE);
}

static void send_request(struct conn *conn)
{
	struct rdma_conn_param parameters = conn_parameters(conn);

	conn->data.id.attempt = outcome_of(conn)->attempts;
	parameters.private_data = &conn->data;
	parameters.private_data_len = sizeof(conn->data);
	conn_await(conn, true);
	if (rdma_connect(conn->id, &parameters))
		fail(conn, STORM_FAILED, STORM_CAUSE_LOCAL);
	else if (port.orders.job.deadline_ns)
		conn_delay(conn, timer_now_ns() + port.orders.job.deadline_ns, withdraw);
}

static int resolve_timeout_ms(void)
{
	return client.started ? (int)MAX(port.orders.path_timeout_ns / 1000000, 1) :
				PREPARE_TIMEOUT_MS;
}

static G_GNUC_NORETURN void cannot_resolve(const struct conn *conn, const char *what, int fault)
{
	uplink_fail("cannot resolve the %s %s: %s", what,
		    address_text(&client.requests[own_index(conn)].peer).text, g_strerror(fault));
}

static void resolve(unsigned int own)
{
	struct load_request *planned = &client.requests[own];
	const struct load_private_data data = { port.token, planned->request,
						{ .request = planned->index } };
	struct conn *conn = conn_new(&data);

	conn->handle = handle;
	conn->id = port_new_id(port.events, conn);
	conn_await(conn, true);
	if (rdma_resolve_addr(conn->id, &port.address.any, &planned->peer.any,
			      resolve_timeout_ms()))
		cannot_resolve(conn, "address", errno);
}

/* One at a time, which spares the SA. */
static void prepare_next(void)
{
	if (client.next < client.count)
		resolve(client.next++);
}

static void have_path(struct conn *conn)
{
	conn_get_qp(conn, conn->data.request.to);
	if (client.started) {
		send_request(conn);
		return;
	}
	client.prepared[own_index(conn)] = conn;
	conn_await(conn, false);
	prepare_next();
}

static void handle_resolution(struct conn *conn, const struct rdma_cm_event *event)
{
	if (event->event == RDMA_CM_EVENT_ADDR_RESOLVED) {
		conn->began_ns = timer_now_ns();
		if (rdma_resolve_route(conn->id, resolve_timeout_ms()))
			cannot_resolve(conn, "path to", errno);
		return;
	}
	if (client.started && event->event != RDMA_CM_EVENT_ADDR_ERROR)
		conn_record(conn, FACT_PATH, timer_now_ns() - conn->began_ns);
	if (event->event == RDMA_CM_EVENT_ROUTE_RESOLVED)
		have_path(conn);
	else if (client.started)
		fail(conn, STORM_FAILED, STORM_CAUSE_PATH);
	else
		cannot_resolve(conn, event->event == RDMA_CM_EVENT_ADDR_ERROR ? "address" : "path to",
			       -event->status);
}

static void handle(struct conn *conn, const struct rdma_cm_event *event)
{
	switch (event->event) {
	case RDMA_CM_EVENT_ADDR_RESOLVED ... RDMA_CM_EVENT_ROUTE_ERROR:
		handle_resolution(conn, event);
		break;
	case RDMA_CM_EVENT_CONNECT_RESPONSE:
		answered(conn);
		conn_delay(conn, timer_now_ns() + port.orders.rtu_ns, send_rtu);
		break;
	case RDMA_CM_EVENT_ESTABLISHED:
		resolved_service(conn);
		break;
	case RDMA_CM_EVENT_REJECTED:
		outcome_of(conn)->rej_reason = event->status;
		fail(conn, STORM_REJECTED, STORM_CAUSE_NONE);
		break;
	case RDMA_CM_EVENT_UNREACHABLE:
		/* A positive status is that of a SIDR REP. */
		if (event->status > 0)
			fail(conn, STORM_REJECTED, STORM_CAUSE_NONE);
		else
			fail(conn, STORM_FAILED, STORM_CAUSE_REQ_TIMEOUT);
		break;
	default:
		fail(conn, STORM_FAILED, STORM_CAUSE_LOCAL);
		break;
	}
}

static void request(unsigned int own)
{
	struct conn *conn = g_steal_pointer(&client.prepared[own]);
	struct storm_outcome *outcome = &client.outcomes[own];

	if (!outcome->attempts++)
		outcome->begun_ns = timer_now_ns();
	outcome->withdrawn += outcome->cause == STORM_CAUSE_DEADLINE;
	outcome->answered_ns = STORM_NEVER;
	outcome->status = STORM_FAILED;
	outcome->cause = STORM_CAUSE_LOCAL;
	client.in_flight++;
	if (conn)
		send_request(conn);
	else
		resolve(own);
}

static void launch(G_GNUC_UNUSED void *data)
{
	unsigned int most = port.orders.job.max_in_flight ?: G_MAXUINT;

	for (int turn = 0; has_unbegun() && client.in_flight < most; turn++) {
		long long start_ns = client.requests[client.next].request.start_ns;

		if (turn == REQUESTS_AT_ONCE || start_ns > timer_now_ns()) {
			timer_set(&client.launch, MAX(start_ns, timer_now_ns()));
			return;
		}
		request(client.next++);
	}
}

void client_prepare(struct load_request *requests, unsigned int count)
{
	client.requests = requests;
	client.count = count;
	client.prepared = g_new0(struct conn *, count);
	client.pauses = g_new0(struct timer, count);
	client.outcomes = g_new(struct storm_outcome, count);
	for (unsigned int i = 0; i < count; i++)
		client.outcomes[i] = STORM_OUTCOME_UNTRIED;
	if (!port.orders.job.query_paths)
		prepare_next();
}

void client_start(void)
{
	client.started = true;
	client.next = 0;
	if (client.count)
		timer_set(&client.launch, client.requests->request.start_ns);
}

/* Requests that have not been begun stay as they are: failed, by the rank's own fault. */
void client_stop(void)
{
	for (unsigned int i = 0; i < client.next; i++) {
		if (client.outcomes[i].answered_ns == STORM_NEVER && client.outcomes[i].attempts)
			client.outcomes[i].answered_ns = timer_now_ns();
		timer_cancel(&client.pauses[i]);
	}
	client.pausing = 0;
	client.next = client.count;
	timer_cancel(&client.launch);
}

bool client_has_more(void)
{
	return has_unbegun() || client.pausing;
}

const struct storm_outcome *client_outcomes(unsigned int *count)
{
	*count = client.count;
	return client.outcomes;
}
