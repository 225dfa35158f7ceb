// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A rank accepts one request at a time. The rest wait in the kernel, and count against the
 * backlog. So the listener has a channel of its own, which is left unread meanwhile.
 */
#include <errno.h>
#include <string.h>

#include "rank/parts.h"

static void resume(void *data);
static void begin_listening(void *data);

/**
 * struct server - the rank as a listener
 * @id: the listening ID, or NULL
 * @held: the request on which it is spending its accept time, or NULL
 * @work_ns: how much of that time was work
 * @running: it takes requests, unless it holds one or is stalled
 * @stall: is set while it is stalled
 * @listen: is set while it has its port, and does not listen yet
 */
static struct server {
	struct rdma_cm_id *id;
	struct conn *held;
	int64_t work_ns;
	bool running;
	struct timer stall;
	struct timer listen;
} server = { .stall.fire = resume, .listen.fire = begin_listening };

static const char *why_no_port(int fault)
{
	/* rdma_cm gives either. The address itself is good, since the rank has bound it before. */
	if (fault == EADDRINUSE || fault == EADDRNOTAVAIL)
		return "another program has it; choose another port in the scenario";
	return fault == EACCES ? "a port under 1024 needs root" : g_strerror(fault);
}

static G_GNUC_NORETURN void cannot_listen(void)
{
	uplink_fail("cannot listen on port %u: %s", port.orders.port, why_no_port(errno));
}

static void begin_listening(G_GNUC_UNUSED void *data)
{
	if (rdma_listen(server.id, (int)port.orders.backlog))
		cannot_listen();
}

union load_address server_listen(void)
{
	union load_address address = port.address;

	if (!port.orders.backlog)
		return address;
	address_set_port(&address, port.orders.port);
	server.id = port_new_id(port_new_channel(), NULL);
	if (rdma_bind_addr(server.id, &address.any))
		cannot_listen();
	if (!port.orders.listen_ns)
		begin_listening(NULL);
	memcpy(&address, rdma_get_local_addr(server.id), sizeof(address));
	return address;
}

void server_start(void)
{
	server.running = server.id;
	if (server.id && port.orders.listen_ns)
		timer_set(&server.listen, port.orders.listen_ns);
}

/* Nothing to do: once the timer has fired, server_fd() gives the listener again. */
static void resume(G_GNUC_UNUSED void *data)
{
}

void server_stall(int64_t until_ns)
{
	timer_set(&server.stall, MAX(until_ns, server.stall.at_ns));
}

void server_stop(bool exit)
{
	server.running = false;
	timer_cancel(&server.listen);
	g_clear_pointer(&server.held, conn_free);
	if (exit)
		g_clear_pointer(&server.id, rdma_destroy_id);
}

int server_fd(void)
{
	return server.running && !server.held && !server.stall.place ? server.id->channel->fd : -1;
}

/* Before rdma_accept(), the kernel tells of no event. */
static void handle(struct conn *conn, const struct rdma_cm_event *event)
{
	if (event->event != RDMA_CM_EVENT_ESTABLISHED) {
		conn_free(conn);
		return;
	}
	conn_record(conn, FACT_UP, 0);
	conn_established(conn);
}

static void answer(void *data)
{
	struct conn *conn = data;
	struct rdma_conn_param parameters = conn_parameters(conn);
	int64_t began_ns = timer_now_ns();

	server.held = NULL;
	if (conn->data.request.answer != STORM_ANSWER_ACCEPT) {
		rdma_reject(conn->id, NULL, 0);
	} else if (!rdma_accept(conn->id, &parameters)) {
		conn_record(conn, FACT_ACCEPTED, server.work_ns + timer_now_ns() - began_ns);
		conn_await(conn, !port.orders.job.datagram);
	}
	if (!conn->awaits)
		conn_free(conn);
}

/* Returns the ID of the next request of this job, or NULL. */
static struct rdma_cm_id *next_request(struct load_private_data *data)
{
	struct rdma_cm_event *event;
	struct rdma_cm_id *id;

	if (rdma_get_cm_event(server.id->channel, &event))
		return NULL;
	if (event->event != RDMA_CM_EVENT_CONNECT_REQUEST)
		uplink_fail("its port has gone (%s)", rdma_event_str(event->event));
	id = event->id;
	/* That of a SIDR REQ lies in the same place. */
	if (event->param.conn.private_data_len >= sizeof(*data))
		memcpy(data, event->param.conn.private_data, sizeof(*data));
	rdma_ack_cm_event(event);
	if (data->token == port.token)
		return id;
	rdma_reject(id, NULL, 0);
	rdma_destroy_id(id);
	return NULL;
}

/* The scenario's accept time includes the real work. */
void server_take(void)
{
	int64_t began_ns = timer_now_ns();
	struct load_private_data data = { .token = ~port.token };
	struct rdma_cm_id *id = next_request(&data);
	struct conn *conn;

	if (!id)
		return;
	conn = conn_new(&data);
	conn->id = id;
	conn->handle = handle;
	id->context = conn;
	conn_record(conn, FACT_TAKEN, 0);
	if (rdma_migrate_id(id, port.events))
		uplink_fail("cannot move a CM ID to its channel: %s", g_strerror(errno));
	if (data.request.answer == STORM_ANSWER_ACCEPT) {
		conn_get_qp(conn, data.request.from);
		/* If the client has gone, rdma_accept() fails too. */
		conn_ready_qp(conn);
	}
	server.held = conn;
	server.work_ns = timer_now_ns() - began_ns;
	conn_delay(conn, began_ns + data.request.accept_ns, answer);
}
