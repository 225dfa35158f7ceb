/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * All that cmstorm and its guest say to each other, over one stream socket, in
 * the machine's byte order. The guest speaks first, and its virtual time stands
 * still until it has the answer. Times count from the start of the storm.
 */
#ifndef CMSTORM_PROTOCOL_H
#define CMSTORM_PROTOCOL_H

#include <cmstorm/counters.h>
#include <linux/types.h>

#define STORM_MAD_SIZE 256
#define STORM_OPTIONS_SIZE 256
#define STORM_NEVER (-1LL)
#define STORM_MAX_LANES 256
#define STORM_MAX_VARIANTS 16
#define STORM_PPM 1000000 /* shares are in parts per million */

enum storm_module {
	STORM_PATCHED,
	STORM_STOCK,
	STORM_VARIANT,	/* a file from "make variant" */
};

enum storm_listener {
	STORM_LISTENER_KERNEL,
	STORM_LISTENER_DEFERRED,
	STORM_LISTENER_USER,
};

#define STORM_MAX_PORTS 256

/**
 * struct storm_job - what holds for every rank of the job, or of a service
 * @seed: for communication IDs and failing allocations
 * @deadline_ns: a rank destroys an ID that has had no answer for so long; 0 for never
 * @redial_pause_ns: from a failure to the next attempt
 * @response_timeout: the exponent that the ranks ask of ib_cm
 * @retries: the retry count that they ask for
 * @ranks_per_host: rank r is on host r / this. The job's counts the services' ranks too.
 * @max_in_flight: most requests that a rank has unanswered; 0 for no limit
 * @redials: how often a rank tries again after a timeout or a REJ
 * @datagram: resolve a UD service (SIDR) in place of connecting
 * @query_paths: ask the SA for a path record before each request
 * @ports: the rdma_cm ports of a host's first ranks. Its others count up from the last.
 *	With none, the service IDs are no ports.
 */
struct storm_job {
	__u64 seed;
	__s64 deadline_ns;
	__s64 redial_pause_ns;
	__u32 response_timeout;
	__u32 retries;
	__u32 ranks_per_host;
	__u32 max_in_flight;
	__u32 redials;
	__u32 datagram;
	__u32 query_paths;
	struct storm_ports {
		__u32 count;
		__u16 list[STORM_MAX_PORTS];
	} ports;
};

/* The rdma_cm port on which one of a job's own ranks listens, or 0 for none. */
static inline __u32 storm_rank_port(const struct storm_job *job, __u32 rank)
{
	__u32 index = rank % job->ranks_per_host, count = job->ports.count;

	if (index < count)
		return job->ports.list[index];
	return count ? job->ports.list[count - 1] + index - (count - 1) : 0;
}

/**
 * struct storm_host - one host
 * @rtu_ns: how long its ranks take from a REP to their RTU; 0 answers in the callback
 * @follow_up_ns: how long its listeners take to do what enum storm_follow_up says
 * @listen_ns: when its ranks begin to listen
 * @module: enum storm_module
 * @variant: for STORM_VARIANT, which of the storm's
 * @listener: enum storm_listener
 * @backlog: for each rank of a user listener
 * @lanes: queues that cm.wq consists of, 1 to STORM_MAX_LANES
 * @mad_rate: MADs that it takes a second; 0 for no limit
 * @ring_size: MADs that may wait for that rate before the next is dropped
 * @alloc_failure_ppm: share of ib_cm's allocations and posts that fail
 * @loss_in_ppm: share of the MADs to it that the fabric loses
 * @loss_out_ppm: and of those from it
 * @callback_destroys: a callback that ends a connection has ib_cm destroy its ID
 * @pad: zero
 * @options: module parameters, as modprobe passes them; empty unless it is patched
 */
struct storm_host {
	__s64 rtu_ns;
	__s64 follow_up_ns;
	__s64 listen_ns;
	__u32 module;
	__u32 variant;
	__u32 listener;
	__u32 backlog;
	__u32 lanes;
	__u32 mad_rate;
	__u32 ring_size;
	__u32 alloc_failure_ppm;
	__u32 loss_in_ppm;
	__u32 loss_out_ppm;
	__u32 callback_destroys;
	__u32 pad;
	char options[STORM_OPTIONS_SIZE];
};

#define STORM_MAX_SERVICES 64
#define STORM_NAME_SIZE 32
#define STORM_AS_HOST (-1)

/**
 * struct storm_service - a program beside the job
 * @job: its clients' behaviour, and its ports
 * @listen_ns: as in struct storm_host, or STORM_AS_HOST
 * @listener: likewise
 * @backlog: likewise
 * @first_rank: where its ranks begin among each host's. The job's come first, and then each
 *	service's, one for each port. On a client, the first of them makes all connections.
 * @pad: zero
 * @name: as its section has it
 */
struct storm_service {
	struct storm_job job;
	__s64 listen_ns;
	__s32 listener;
	__s32 backlog;
	__u32 first_rank;
	__u32 pad;
	char name[STORM_NAME_SIZE];
};

/**
 * struct storm_role - what one rank does, by its job or service and by its host
 * @job: how it connects
 * @listen_ns: when it begins to listen
 * @service: 0 for the job; the services count from 1
 * @port: the rdma_cm port on which it listens, or 0 for none
 * @listener: enum storm_listener
 * @backlog: if that is a user listener
 */
struct storm_role {
	const struct storm_job *job;
	__s64 listen_ns;
	__u32 service;
	__u32 port;
	__u32 listener;
	__u32 backlog;
};

static inline struct storm_role storm_rank_role(const struct storm_job *job,
						const struct storm_service *services, __u32 count,
						const struct storm_host *host, __u32 rank)
{
	struct storm_role role = {
		job, host->listen_ns, 0, storm_rank_port(job, rank), host->listener, host->backlog,
	};
	__u32 index = rank % job->ranks_per_host;
	const struct storm_service *own;

	while (role.service < count && services[role.service].first_rank <= index)
		role.service++;
	if (!role.service)
		return role;
	own = &services[role.service - 1];
	role.job = &own->job;
	role.port = own->job.ports.list[index - own->first_rank];
	if (own->listen_ns != STORM_AS_HOST)
		role.listen_ns = own->listen_ns;
	if (own->listener != STORM_AS_HOST)
		role.listener = own->listener;
	if (own->backlog != STORM_AS_HOST)
		role.backlog = own->backlog;
	return role;
}

/* What a listener does with a request once it has spent the accept time. */
enum storm_answer {
	STORM_ANSWER_ACCEPT,
	STORM_ANSWER_REJECT,
	STORM_ANSWER_REJECT_ENOMEM,	/* sends a REJ, then returns -ENOMEM, as nvmet does */
	STORM_ANSWER_ENOMEM,		/* returns -ENOMEM at once, every time */
};

/* What happens to a connection after its REP, other than the RTU alone. */
enum storm_follow_up {
	STORM_FOLLOW_NOTHING,
	STORM_FOLLOW_NOTIFY,	/* data comes with the RTU, and the listener reports COMM_EST */
	STORM_FOLLOW_REJECT,	/* the listener takes its REP back with a REJ */
	STORM_FOLLOW_DECLINE,	/* the client answers the REP with a REJ */
};

/**
 * struct storm_request - one connection to make. A rank makes its own in the order of the list.
 * @start_ns: when the client is launched; the same in all of its requests
 * @accept_ns: the listener's time to accept it
 * @from: the client's rank
 * @to: the listening rank, on another host
 * @answer: enum storm_answer
 * @follow_up: enum storm_follow_up
 */
struct storm_request {
	__s64 start_ns;
	__s64 accept_ns;
	__u32 from;
	__u32 to;
	__u32 answer;
	__u32 follow_up;
};

enum storm_action {
	STORM_STALL,		/* the ranks take no request for @duration_ns */
	STORM_CRASH,		/* nothing in or out, for good */
	STORM_REBOOT,		/* as a crash for @duration_ns; then all connects again */
	STORM_DISCONNECT,	/* a DREQ on each of the host's established connections */
	STORM_ABORT,		/* the ranks exit: they destroy every ID, in whatever state */
	STORM_UNLOAD,		/* as an abort, and then ib_cm is unloaded */
	STORM_UNPLUG,		/* the HCA is removed under the ranks */
	STORM_SET,		/* @text, NAME=VALUE, is written to the module's parameter */
	STORM_UNLINK,		/* a cable is pulled: see @host */
	STORM_RELINK,
};

/**
 * struct storm_event - one line of the script, for one host or cable
 * @at_ns: when; the list is sorted by this, and events precede the requests of their time
 * @duration_ns: of a stall or a reboot
 * @action: enum storm_action
 * @host: the host; for an unlink or relink, the cable's number in the topology
 * @service: a stall is of this one alone, as in struct storm_role; 0 for all ranks
 * @pad: zero
 * @text: for STORM_SET; in a reboot, any text brings the same communication IDs back
 */
struct storm_event {
	__s64 at_ns;
	__s64 duration_ns;
	__u32 action;
	__u32 host;
	__u32 service;
	__u32 pad;
	char text[STORM_OPTIONS_SIZE];
};

enum storm_status {
	STORM_FAILED,
	STORM_ESTABLISHED,
	STORM_HALF_OPEN,
	STORM_REJECTED,
};

/* Why a connection is STORM_FAILED. */
enum storm_cause {
	STORM_CAUSE_NONE,
	STORM_CAUSE_REQ_TIMEOUT,
	STORM_CAUSE_PATH,	/* the SA gave no path record in time */
	STORM_CAUSE_LOCAL,	/* the client crashed, aborted or could not send */
	STORM_CAUSE_DEADLINE,	/* it stopped waiting */
	STORM_CAUSES
};

/**
 * struct storm_outcome - what became of a request's last attempt. Times may be STORM_NEVER.
 * @begun_ns: when the rank first began it
 * @answered_ns: when the client had its answer or gave up
 * @up_ns: when both sides were up
 * @closed_ns: when its last DREQ had an answer or was given up
 * @ghosts: times that a listener was handed it after it had taken it
 * @attempts: times that the rank sent it
 * @rej_reason: of the last REJ that the client got, in any attempt; else 0
 * @status: enum storm_status
 * @cause: enum storm_cause
 * @dreq_timed_out: a DREQ of it was given up
 * @pad: zero
 * @withdrawn: its attempts that passed their deadline and were made again
 */
struct storm_outcome {
	__s64 begun_ns;
	__s64 answered_ns;
	__s64 up_ns;
	__s64 closed_ns;
	__u32 ghosts;
	__u32 attempts;
	__u16 rej_reason;
	__u8 status;
	__u8 cause;
	__u8 dreq_timed_out;
	__u8 pad;
	__u16 withdrawn;
};

/* The outcome of a request that its rank has not begun. */
#define STORM_OUTCOME_UNTRIED ((struct storm_outcome){ \
	.begun_ns = STORM_NEVER, .answered_ns = STORM_NEVER, .up_ns = STORM_NEVER, \
	.closed_ns = STORM_NEVER, .cause = STORM_CAUSE_LOCAL })

/**
 * struct storm_host_stats - a host at the end of the storm
 * @counters: read from sysfs; zero where no patched module is loaded
 * @peak_queue: most messages that waited in its ib_cm and for its ranks while time passed
 * @ring_drops: MADs that found its receive ring full
 * @refused: requests that its listeners refused with -ENOMEM
 * @redelivered: requests handed to a listener that still held them, pending or connected
 * @double_ends: requests for which ib_cm reported more than one end
 * @destroy_ms: the longest that ib_destroy_cm_id() has kept one of its ranks waiting
 */
struct storm_host_stats {
	__u64 counters[PENDING_COUNTERS];
	__u32 peak_queue;
	__u32 ring_drops;
	__u32 refused;
	__u32 redelivered;
	__u32 double_ends;
	__u32 destroy_ms;
};

/**
 * struct storm_sample - a host's queue, as in @peak_queue, each time that it has changed by a tenth
 * @at_ns: from when it holds
 * @host: the host
 * @depth: messages
 */
struct storm_sample {
	__s64 at_ns;
	__u32 host;
	__u32 depth;
};

/* What the guest says. Each is a struct storm_header and what is named here. */
enum storm_message {
	STORM_READY,	/* answer: storm_setup, and all that it counts */
	STORM_PROGRESS,
	STORM_LOADED,	/* answer: storm_fabric, and a __u16 for each host, its LID */
	STORM_MADS,	/* @count storm_packet; answer, unless direct: a __u32, and so many */
	STORM_PATH,	/* storm_path_query; answer: storm_path */
	STORM_CABLES,	/* @count storm_event, all of one action; answer: a __u32 */
	STORM_LOG,	/* storm_log */
	STORM_SAMPLE,	/* storm_sample */
	STORM_FILES,	/* storm_host_state; answer: a __u32, and so many storm_file to fill */
	STORM_DONE,	/* storm_totals, all storm_outcome, and all storm_host_stats */
};

#define STORM_FD 3		/* the guest's end of the socket */
#define STORM_BATCH 256		/* most MADs or events in a message */

/**
 * struct storm_header - begins each of the guest's messages
 * @now_ns: virtual time
 * @type: enum storm_message
 * @count: of what follows, where that varies
 * @loaded: hosts that are up
 * @answered: requests that have had their answer
 */
struct storm_header {
	__s64 now_ns;
	__u32 type;
	__u32 count;
	__u32 loaded;
	__u32 answered;
};

/**
 * struct storm_path - a path record, with its fields encoded as the SA has them
 * @ready_ns: when the rank has it, or gives it up
 * @found: else the request fails
 * @packet_life: the packet lifetime's exponent
 * @sl: service level
 * @mtu: MTU
 * @rate: rate
 * @pad: zero
 */
struct storm_path {
	__s64 ready_ns;
	__u8 found;
	__u8 packet_life;
	__u8 sl;
	__u8 mtu;
	__u8 rate;
	__u8 pad[3];
};

struct storm_path_query {
	__u32 from_host;
	__u32 to_host;
};

/**
 * struct storm_port - what is known of a host's port before OpenSM has routed
 * @node_guid: its adapter's GUID
 * @port_guid: the low half of its GID
 * @retry_delay_ns: how late the MADs arrive that it sends again after a timeout
 */
struct storm_port {
	__u64 node_guid;
	__u64 port_guid;
	__s64 retry_delay_ns;
};

/**
 * struct storm_setup - begins a storm
 * @job: what holds for every rank of the job
 * @n_services: how many storm_service follow; then a storm_port and a storm_host for each host
 * @n_hosts: 0 asks for no storm, but for the debug guest's last checks
 * @n_requests: how many storm_request follow the hosts
 * @n_events: how many storm_event follow those
 * @n_variants: how many modules follow those, each a __u32 and so many bytes
 * @dismantle: remove every host afterwards, and check that nothing has leaked
 * @inspect: offer each host's files, before the storm and after it
 * @pad: zero
 */
struct storm_setup {
	struct storm_job job;
	__u32 n_services;
	__u32 n_hosts;
	__u32 n_requests;
	__u32 n_events;
	__u32 n_variants;
	__u32 dismantle;
	__u32 inspect;
	__u32 pad;
};

/**
 * struct storm_fabric - what is known once OpenSM has routed, which it does while hosts load
 * @path: the record that ranks have cached
 * @direct: the fabric will deliver every MAD once and at once, so the guest need not wait for it
 * @pad: zero
 */
struct storm_fabric {
	struct storm_path path;
	__u32 direct;
	__u32 pad;
};

/**
 * struct storm_host_state - a host whose files may be read
 * @host: the host
 * @boots: how often it has started
 * @after: the storm is over
 * @reachable: it has not crashed, and has its HCA
 */
struct storm_host_state {
	__u32 host;
	__u32 boots;
	__u32 after;
	__u32 reachable;
};

/**
 * struct storm_file - a file of the guest's
 * @text: to the guest, its path. From the guest, what it holds; "" if there is no such file.
 */
struct storm_file {
	char text[STORM_OPTIONS_SIZE];
};

/**
 * struct storm_packet - a MAD on its way to the fabric, or from it
 * @delay_ns: how late it arrives
 * @host: the sender; from the fabric, the receiver
 * @lid: the receiver's; from the fabric, the sender's
 * @repeat: it has been sent before; from the fabric, it is the fabric's own copy
 * @mad: the MAD
 */
struct storm_packet {
	__s64 delay_ns;
	__u32 host;
	__u16 lid;
	__u16 repeat;
	__u8 mad[STORM_MAD_SIZE];
};

/**
 * struct storm_private_data - what a rank puts in its REQ or SIDR REQ
 * @request: the index of its storm_request
 * @attempt: counts the rank's attempts at it, from 1
 */
struct storm_private_data {
	__u32 request;
	__u32 attempt;
};

struct storm_log {
	__u32 host;
	char text[252];
};

/**
 * struct storm_totals - ends a storm
 * @dropped: MADs that the fabric delivered to a host that was down, or whose ring was full
 */
struct storm_totals {
	__u64 dropped;
};

#endif /* CMSTORM_PROTOCOL_H */
