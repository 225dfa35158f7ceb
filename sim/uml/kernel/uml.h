/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * cmstorm.ko: the hosts, their HCAs and their ranks, inside the guest.
 *
 * One thread, the director, does all that ranks do of their own accord, and only
 * when everything else has run as far as it can. The guest has one CPU and no
 * preemption, and no interrupt touches these structures, so they have no locks;
 * anything may have changed after a call that sleeps.
 */
#ifndef CMSTORM_UML_H
#define CMSTORM_UML_H

#include <linux/timerqueue.h>
#include <cmstorm/service.h>

#include "hca.h"
#include "shim.h"

/* From the guest kernel: see ../linux/guest.patch. */
extern bool (*um_idle_hook)(void);

/* Something that the director does at a virtual time. Those of one time run in their order. */
struct timer {
	struct timerqueue_node node;
	void (*ring)(struct timer *timer);
};

/**
 * struct host - one host
 * @shim: its tie to its ib_cm
 * @index: its number
 * @config: from the scenario
 * @port: from the topology
 * @lid: from the fabric; 0 until every host has loaded
 * @stats: for the result
 * @hca: NULL once it is unplugged
 * @loaded: its ib_cm is
 * @attached: its ib_cm has the HCA
 * @silent: nothing goes in or out
 * @running: its ranks are
 * @boots: how often it has started
 * @next_qpn: for a connection that it accepts
 * @conns: its ranks' IDs, but for the listening ones
 * @outbox: MADs that it has sent, for the next exchange
 * @inbox: MADs that wait for its receive queue
 * @inbox_length: how many
 * @next_take_ns: when its MAD rate lets it take the next
 * @take: rings then
 * @boot: rings at the end of a reboot
 * @reuse_ids: that boot gets the communication IDs of the last
 * @mads_received: received MADs that its ib_cm holds
 * @mads_sent: MADs that its ib_cm is sending, or awaits an answer to
 * @requests: those that its ib_cm has let go, and its ranks have not taken
 * @sampled: its queue as last reported
 */
struct host {
	struct shim shim;
	u32 index;
	struct storm_host config;
	struct storm_port port;
	u16 lid;
	struct storm_host_stats stats;
	struct hca *hca;
	bool loaded;
	bool attached;
	bool silent;
	bool running;
	u32 boots;
	u32 next_qpn;
	struct list_head conns;
	struct list_head outbox;
	struct list_head inbox;
	u32 inbox_length;
	s64 next_take_ns;
	struct timer take;
	struct timer boot;
	bool reuse_ids;
	int mads_received;
	int mads_sent;
	u32 requests;
	u32 sampled;
};

/**
 * struct rank - one process
 * @host: where it runs
 * @role: what it does
 * @stalled_until_ns: it takes no request before
 * @listens: some client connects to it
 * @listener: its listening ID
 * @queue: requests that it has not taken
 * @queued: how many
 * @accepting: the request that it has taken
 * @accept: rings when that is done, or when a stall ends
 * @listen: rings when it is to listen, if that is not from the start
 * @first_request: its requests begin here
 * @next_request: it has begun those before this
 * @end_request: they end before this
 * @in_flight: its requests that have no answer yet
 * @launch: fires when it may send more requests
 */
struct rank {
	struct host *host;
	struct storm_role role;
	s64 stalled_until_ns;
	bool listens;
	struct ib_cm_id *listener;
	struct list_head queue;
	u32 queued;
	struct conn *accepting;
	struct timer accept;
	struct timer listen;
	u32 first_request;
	u32 next_request;
	u32 end_request;
	u32 in_flight;
	struct timer launch;
};

/**
 * struct conn - one end of one attempt at a request
 * @node: in its host's list
 * @queue: in its rank's queue, or in the list of those that have ended
 * @id: NULL while a request waits for its path
 * @delay: rings when it has its path, is to send its RTU, or is to follow its REP up
 * @blocked: passive: a kernel listener's callback waits for this
 * @destroyed: active: called once its ID is gone
 * @closer: the work item that destroys its ID, or NULL
 * @request: the request's index
 * @attempt: the try
 * @active: it is the client's end
 * @answered: active: it has had its answer
 * @withdrawn: its deadline has passed, and its ID is about to go
 * @has_rep: active: that was a REP, and no REJ has followed
 * @held: passive: its rank has yet to accept it
 * @awaits: its REQ or REP has had no answer
 * @closing: it has sent a DREQ
 * @took_back: passive: it has followed its REP with a REJ
 * @ended: its ID is to be destroyed
 * @destroying: that has begun
 */
struct conn {
	struct list_head node;
	struct list_head queue;
	struct ib_cm_id *id;
	struct conn_delay *delay;
	struct completion *blocked;
	void (*destroyed)(struct conn *conn);
	struct conn_closer *closer;
	u32 request;
	u32 attempt;
	bool active;
	bool answered;
	bool withdrawn;
	bool has_rep;
	bool held;
	bool awaits;
	bool closing;
	bool took_back;
	bool ended;
	bool destroying;
};

/**
 * struct conn_delay - what an end is waiting for
 * @timer: fires when the wait is over
 * @conn: the end
 * @path: its path record, if it waits for that
 */
struct conn_delay {
	struct timer timer;
	struct conn *conn;
	struct storm_path path;
};

/**
 * struct request_state - what the two ranks remember of a request
 * @passive: the listener's latest end, while that exists
 * @taken: a bit for each try, modulo 32, that the listener has taken
 * @taken_boot: since which of its boots
 * @redials: since the client's boot
 */
struct request_state {
	struct conn *passive;
	u32 taken;
	u16 taken_boot;
	u16 redials;
};

/**
 * struct storm - the storm in progress
 * @setup: as cmstorm sent it
 * @fabric: likewise
 * @services: likewise
 * @hosts: all of them
 * @ranks: all of them
 * @requests: as cmstorm sent them
 * @states: one for each request
 * @outcomes: likewise
 * @events: the script
 * @totals: for the result
 * @loaded: hosts that have been started
 * @answered: requests that have had an answer
 * @mads_held: the sum of every host's mads_received and mads_sent
 * @awaiting: conns that await an answer. Between its tries, a patched ib_cm holds no MAD.
 */
struct storm {
	struct storm_setup setup;
	struct storm_fabric fabric;
	struct storm_service *services;
	struct host *hosts;
	struct rank *ranks;
	struct storm_request *requests;
	struct request_state *states;
	struct storm_outcome *outcomes;
	struct storm_event *events;
	struct storm_totals totals;
	u32 loaded;
	u32 answered;
	long mads_held;
	long awaiting;
};

extern struct storm storm;

/* The guest cannot go on. cmstorm shows this, and exits with status 3. */
#define storm_die(format, ...) panic("cmstorm: " format, ##__VA_ARGS__)

#define for_each_host(host) \
	for ((host) = storm.hosts; (host) < storm.hosts + storm.setup.n_hosts; (host)++)

static inline struct rank *host_ranks(const struct host *host)
{
	return &storm.ranks[(size_t)host->index * storm.setup.job.ranks_per_host];
}

#define for_each_rank(rank, host) \
	for ((rank) = host_ranks(host); \
	     (rank) < host_ranks(host) + storm.setup.job.ranks_per_host; (rank)++)

static inline __be64 rank_service_id(u32 rank)
{
	return cpu_to_be64(storm_service_id(&storm.ranks[rank].role, rank));
}

/* Returns @memory, which must not be NULL. */
static inline void *storm_need(void *memory)
{
	if (!memory)
		storm_die("the guest is out of memory");
	return memory;
}

static inline void *storm_array(size_t count, size_t size)
{
	return storm_need(kvcalloc(count, size, GFP_KERNEL));
}

/* clock.c: virtual time, which counts from clock_start() */
void clock_init(void);
void clock_start(void);
s64 clock_now(void);
void clock_activity(void);
void clock_settle(void);
void clock_sleep(void);
void storm_timer_init(struct timer *timer, void (*ring)(struct timer *timer));
bool storm_timer_armed(struct timer *timer);
void storm_timer_set(struct timer *timer, s64 at_ns);
void storm_timer_cancel(struct timer *timer);
bool storm_timer_fire_next(void);
bool timers_left(void);

/* link.c: the socket to cmstorm */
void link_init(void);
void link_begin(enum storm_message type, u32 count);
void link_write(const void *data, size_t size);
void link_flush(void);
void link_read(void *data, size_t size);

/* command.c: what only a process can do, init does */
int command_init(void);
__printf(1, 2) int command_run(const char *format, ...);

/* wire.c: MADs between the HCAs and the fabric */
void wire_start(void);
void wire_connect(void);
void wire_stop(void);
void wire_init_host(struct host *host);
void wire_send(struct host *host, u16 dlid, bool repeat, const u8 *mad);
void wire_silence(struct host *host);
void wire_exchange(void);
bool wire_deliver(void);
bool wire_crowded(void);

/* host.c */
void host_store_variant(u32 index, char *image, size_t size);
void host_init(struct host *host, u32 index);
void host_boot(struct host *host);
void host_stop_ranks(struct host *host);
void host_unload(struct host *host);
void host_unplug(struct host *host);
void host_set_parameter(struct host *host, const char *assignment);
void host_read_counters(struct host *host);
void host_offer_files(struct host *host, bool after);

/* sample.c: the hosts' queues over time */
void sample_start(void);
void sample_stop(void);
void sample_changed(const struct host *host);
void sample_count_mads(struct host *host, int received, int sent);
void sample_take(void);

/* conn.c */
struct conn *conn_new(struct host *host, u32 request, u32 attempt, bool active);
struct rank *conn_rank(const struct conn *conn);
struct host *conn_host(const struct conn *conn);
struct storm_outcome *conn_outcome(const struct conn *conn);
void conn_delay(struct conn *conn, s64 until_ns, void (*ring)(struct timer *timer));
void conn_end_delay(struct conn *conn);
void conn_await(struct conn *conn, bool awaits);
int conn_ready_qp(const struct conn *conn);
void conn_established(struct conn *conn);
void conn_end(struct conn *conn);
bool conn_reap(void);
void conn_destroy_all(struct host *host);
void conn_disconnect_all(struct host *host);
void conn_close_event(struct conn *conn, const struct ib_cm_event *event);
int conn_callback_result(struct conn *conn, const struct ib_cm_event *event);

/* active.c */
void active_init(struct rank *rank);
void active_start(struct rank *rank);
void active_stop(struct rank *rank);

/* passive.c */
void passive_init(struct rank *rank);
void passive_start(struct rank *rank);
void passive_data_arrives(const struct conn *sender);
void passive_release(struct rank *rank);
void passive_stop(struct rank *rank);

/* script.c */
void script_start(void);
void script_stop(void);

#endif /* CMSTORM_UML_H */
