/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The parts of a rank, each of which calls only those above it. They run in one thread,
 * and each keeps its own state. Whatever cannot go on ends in uplink_fail().
 */
#ifndef CMLOAD_RANK_PARTS_H
#define CMLOAD_RANK_PARTS_H

#include "job/address.h"
#include "job/link.h"

/* uplink.c: the connection to the lead */

extern struct link uplink;

/* Connects and says hello. Returns this host's address on the way to the lead. */
union load_address uplink_open(const struct load_invitation *invitation, unsigned int rank);

/* Says that the rank lives, if that is due. Returns when it is next due, by link_now_ns(). */
int64_t uplink_beat(void);

/* Whether the lead has asked something, which is then in uplink. It exits if the job is over. */
bool uplink_receive(void);

/* Tells the lead, which ends the job. */
G_GNUC_NORETURN void uplink_fail(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* timer.c: the storm's time */

/**
 * struct timer - something to do at a time. Those of one time run in their order.
 * @fire: does it
 * @data: passed to @fire
 * @at_ns: when
 * @place: among the timers that are set, or NULL
 */
struct timer {
	void (*fire)(void *data);
	void *data;
	int64_t at_ns;
	GSequenceIter *place;
};

/* Makes this moment time 0. */
void timer_start(void);
int64_t timer_now_ns(void);
void timer_set(struct timer *timer, int64_t at_ns);
void timer_cancel(struct timer *timer);

/* Fires the timers that are due. Returns the time until the next, or G_MAXINT64. */
int64_t timer_fire_due(void);

/* port.c: the RDMA port */

/**
 * struct rdma_port - what the rank's connections share
 * @address: the port's
 * @id: is bound to it, and does not listen
 * @token: the job's
 * @orders: the rank's
 * @events: the channel of all IDs but the listening one
 */
struct rdma_port {
	union load_address address;
	struct rdma_cm_id *id;
	uint64_t token;
	struct load_orders orders;
	struct rdma_event_channel *events;
};

extern struct rdma_port port;

/* Its address and the token must be set. */
void port_open(void);

/* A new channel, which never makes its reader wait. */
struct rdma_event_channel *port_new_channel(void);

/* A new ID, for the storm's transport. */
struct rdma_cm_id *port_new_id(struct rdma_event_channel *channel, void *context);
struct ibv_qp *port_new_qp(void);

/* A QP number for a connection with that rank which has no QP of its own. */
uint32_t port_lend_qpn(unsigned int peer);

/* probe.c: the host */

/* The answer to LOAD_INSPECT, for free(). */
char *probe_inspect(void);
struct load_pace probe_pace(void);

/* conn.c: the ends of connections */

/**
 * struct conn - one end
 * @data: which connection, and what the plan says of it
 * @id: its ID
 * @qp: its QP, or NULL
 * @qpn: the QP number that the peer is told
 * @handle: takes its events, until it is up
 * @timer: fires with the conn as its argument
 * @began_ns: when it began what it is doing
 * @awaits: the rank is not done while this is set
 * @up: it can be disconnected
 * @node: among all conns
 */
struct conn {
	struct load_private_data data;
	struct rdma_cm_id *id;
	struct ibv_qp *qp;
	uint32_t qpn;
	void (*handle)(struct conn *conn, const struct rdma_cm_event *event);
	struct timer timer;
	int64_t began_ns;
	bool awaits;
	bool up;
	GList node;
};

struct conn *conn_new(const struct load_private_data *data);
void conn_free(struct conn *conn);
void conn_free_all(void);

/* Gives it a QP, or a number. @peer is the other rank. */
void conn_get_qp(struct conn *conn, unsigned int peer);

/* Takes its QP to RTS. Returns false if the connection is gone. */
bool conn_ready_qp(const struct conn *conn);

/* What rdma_connect() and rdma_accept() take. */
struct rdma_conn_param conn_parameters(const struct conn *conn);

void conn_await(struct conn *conn, bool awaits);
bool conn_any_awaits(void);
void conn_delay(struct conn *conn, int64_t until_ns, void (*fire)(void *conn));
void conn_established(struct conn *conn);
void conn_disconnect_all(void);

/* Handles some of the events in port.events. */
void conn_take_events(void);

void conn_record(const struct conn *conn, enum load_fact_kind kind, int64_t ns);

/* All that has been recorded, as struct load_fact. */
GArray *conn_facts(void);

/* client.c: the active side */

/* Takes over @requests. Unless the storm asks for paths, it gets each ready to be requested. */
void client_prepare(struct load_request *requests, unsigned int count);
void client_start(void);
void client_stop(void);

/* Whether it has yet to begin some requests, or to make them again. */
bool client_has_more(void);

/* One for each request. */
const struct storm_outcome *client_outcomes(unsigned int *count);

/* server.c: the passive side */

/* Listens, if the orders say so, and returns where. No request is taken before server_start(). */
union load_address server_listen(void);
void server_start(void);
void server_stall(int64_t until_ns);

/* Stops taking requests. With @exit, the listener goes too. */
void server_stop(bool exit);

/* What to poll for the next request; -1 while the rank takes none. */
int server_fd(void);
void server_take(void);

/* rank.c: the process as a whole */

/* Does as the lead says, and exits with the status that it gives. @rank is the launcher's. */
G_GNUC_NORETURN void rank_run(const struct load_invitation *invitation, unsigned int rank);

#endif /* CMLOAD_RANK_PARTS_H */
