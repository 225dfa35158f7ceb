/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* From a capture to the scenario of its storm. */
#ifndef CMSTORM_SEEN_STORM_H
#define CMSTORM_SEEN_STORM_H

#include "advice/capture.h"
#include "base/numbers.h"
#include "engine/storm/storm.h"
#include "input/capture/endpoint.h"
#include "model/result.h"

#define FIRST_FREE_PORT 32768

#define NEVER_US INT64_MAX

/* A host list that is longer does not fit on a scenario's line. */
#define LONGEST_NODES 8000

/* With more, sections name their hosts by number, which is faster to look up. */
#define MOST_NAMED 256

/* A client that confirms a REP sooner does so at once. */
#define LEAST_RTU_US 50000

/* Hosts' timers are out of step by so much. */
#define TIMER_SLACK_US 300000

/* A timer is late by up to one part in so many. */
#define WHEEL_PARTS 8

/* A client that has had an answer sends its next request within this. */
#define REACTION_US 2000

/* Two figures agree within this share, or two times within so many seconds. */
#define TOLERANCE 0.1
#define TOLERANCE_S 0.1

static inline bool times_agree(double simulated_s, double seen_s)
{
	return ABS(simulated_s - seen_s) <= MAX(TOLERANCE * seen_s, TOLERANCE_S);
}

/**
 * struct request - a captured connection. Times are from the storm's start.
 * @seen: the connection
 * @outcome: what became of it
 * @from: its client
 * @to: its listener's host
 * @rank: its listener, among those of that host
 * @service: its service, or the job
 * @start_us: its first REQ
 * @answer_us: its first REP, or the listener's REJ; or NEVER_US
 * @end_us: when its client had the answer, or gave up
 * @unheard: nothing listened yet
 * @after_failure: a request of its host to its listener had failed
 * @attempt: how many failed attempts at the same connection came before it
 * @again: the next attempt, or NULL
 * @after: the request of its host whose end it waited for, or NULL
 * @chain: among its host's, the rank that sends it, and those before it
 * @ready_us: when the first of those began
 */
struct request {
	const struct connection *seen;
	enum connection_outcome outcome;
	struct seen_host *from;
	struct seen_host *to;
	unsigned int rank;
	struct seen_service *service;
	int64_t start_us;
	int64_t answer_us;
	int64_t end_us;
	bool unheard;
	bool after_failure;
	unsigned int attempt;
	const struct request *again;
	const struct request *after;
	unsigned int chain;
	int64_t ready_us;
};

/* As its client saw it, for which a half-open connection is up. */
static inline bool request_failed(const struct request *request)
{
	return request->outcome == OUTCOME_FAILED || request->outcome == OUTCOME_REJECTED;
}

/* How far off @end_us may be. No message shows when a client's last try has run out. */
static inline int64_t request_slack_us(const struct request *request)
{
	return !request_failed(request) || request->end_us == request->answer_us ? REACTION_US :
	       TIMER_SLACK_US + request->seen->last_wait_us / WHEEL_PARTS;
}

static inline const struct request *request_last_attempt(const struct request *request)
{
	while (request->again)
		request = request->again;
	return request;
}

/* An RTU that follows a repeated REP at once shows that the client had none of the others. */
static inline bool missed_first_rep(const struct connection *seen)
{
	const struct sightings *rep = &seen->seen[CM_REP], *rtu = &seen->seen[CM_RTU];

	return rep->count > 1 && rtu->count && rtu->first_us >= rep->last_us &&
	       rtu->first_us - rep->last_us < TIMER_SLACK_US;
}

struct stall {
	int64_t start_us;
	int64_t end_us;
};

/**
 * struct seen_host - a host of the capture, and what is inferred of it
 * @address: as text
 * @name: for the scenario
 * @number: in the scenario
 * @services: int64_t, the service IDs that it was asked for, rising, but for fixed ports
 * @served: struct request *, those that it got
 * @made: struct request *, those that it sent
 * @last_sent_us: its last message; negative if it sent none
 * @module: enum storm_module, or -1 if nothing shows it
 * @listener: enum storm_listener, or -1
 * @backlog: or 0, if it was never seen full
 * @may_be_ring: a full receive ring would have dropped the same requests
 * @listen_us: until when it had no listener, or 0
 * @accepts: how many were timed
 * @accept_us: their mean
 * @deviation_us: their standard deviation
 * @least_us: the shortest
 * @most_us: and the longest
 * @rtu_us: its time to confirm a REP, or 0
 * @answered: how many requests it answered
 * @rejected: how many of those it rejected
 * @stalls: struct stall
 * @idle_gaps: how many of those ended just when a retry arrived
 * @crash_us: from when it answered nothing, or NEVER_US
 * @parts: struct seen_host *, the host once more for each service that shares hosts. Each has only
 *	that service's requests and listener, and the host keeps the rest.
 */
struct seen_host {
	char address[CM_ADDRESS_TEXT];
	char *name;
	unsigned int number;
	GArray *services;
	GPtrArray *served;
	GPtrArray *made;
	int64_t last_sent_us;
	int module;
	int listener;
	unsigned int backlog;
	bool may_be_ring;
	int64_t listen_us;
	unsigned int accepts;
	int64_t accept_us;
	double deviation_us;
	int64_t least_us;
	int64_t most_us;
	int64_t rtu_us;
	unsigned int answered;
	unsigned int rejected;
	GArray *stalls;
	unsigned int idle_gaps;
	int64_t crash_us;
	GPtrArray *parts;
};

/**
 * struct seen_service - a program on neighbouring fixed ports, or the job
 * @port: its first; 0 for the job
 * @ports: how many
 * @requests: struct request *
 * @redials: how often a client tries again after a failure
 * @pause_us: and how long after it
 * @connections: from each client to each listener
 * @in_flight: the most that a client has unanswered, or 0 for all
 * @skew_us: when its last client began
 * @servers: as in a heading
 * @clients: likewise
 * @shares_hosts: one of its servers has another service too, or a listener of the job
 * @listeners: if so, struct seen_host *: its servers' parts
 */
struct seen_service {
	unsigned int port;
	unsigned int ports;
	GPtrArray *requests;
	unsigned int redials;
	int64_t pause_us;
	unsigned int connections;
	unsigned int in_flight;
	int64_t skew_us;
	char *servers;
	char *clients;
	bool shares_hosts;
	GPtrArray *listeners;
};

/**
 * struct seen_storm - a capture's storm
 * @trace: the capture
 * @origin_us: its start, on the capture's clock
 * @requests: struct request, in order of time
 * @hosts: struct seen_host *, by name
 * @nodes: their names as a host list; NULL if that is too long for a scenario
 * @left_out: connections of a host to itself, or of the rarer transport
 * @datagram: the requests are SIDR's
 * @ports: the fixed ports that any host listens on, rising. Each is a rank of every host.
 * @ports_lost: there are more than a scenario can list
 * @ranks: those, and the most other listeners on one host
 * @services: struct seen_service *; the first is @job
 * @job: has the requests that are of no service
 * @requested: the connections, each with all of its attempts
 * @lost: those that did not come up
 * @unfinished: those that still wait when the capture ends
 * @time_s: when the last client had its answer or gave up
 * @waits: of the requests
 */
struct seen_storm {
	struct cm_trace *trace;
	int64_t origin_us;
	GArray *requests;
	GPtrArray *hosts;
	char *nodes;
	unsigned int left_out;
	bool datagram;
	GArray *ports;
	bool ports_lost;
	unsigned int ranks;
	GPtrArray *services;
	struct seen_service *job;
	unsigned int requested;
	unsigned int lost;
	unsigned int unfinished;
	double time_s;
	struct waits waits;
};

#define for_each_request(request, storm) \
	for (struct request *request = (struct request *)(storm)->requests->data; \
	     request < (struct request *)(storm)->requests->data + (storm)->requests->len; request++)

#define for_each_host(host, storm) \
	for (struct seen_host **at = (struct seen_host **)(storm)->hosts->pdata, *host; \
	     at < (struct seen_host **)(storm)->hosts->pdata + (storm)->hosts->len && (host = *at); at++)

/* Whether a section calls a host by its name, and not by its number. */
static inline bool host_has_own_name(const struct seen_storm *storm, const struct seen_host *host)
{
	return storm->nodes && storm->hosts->len <= MOST_NAMED && !g_ascii_isdigit(*host->name) &&
	       g_ascii_strcasecmp(host->name, "all") && g_ascii_strcasecmp(host->name, "others");
}

/**
 * struct import_args - what a user asks of an import
 * @capture: its path
 * @output: the scenario's; its list of pairs goes beside it
 * @topology: that of the fabric's dump, or NULL
 * @force: overwrite files that were edited
 * @json: print JSON
 */
struct import_args {
	const char *capture;
	const char *output;
	const char *topology;
	bool force;
	bool json;
};

/* seen.c: reads a capture into a zeroed @storm. False, with @error set, on bad input. */
bool seen_read(struct seen_storm *storm, const struct import_args *args, GError **error);
void seen_clear(struct seen_storm *storm);

/* infer.c: fills in a host's members from @module on. */
void infer_host(const struct seen_storm *storm, struct seen_host *host);

/* Does so again for each of its @parts, once the services are chosen. */
void infer_parts(const struct seen_storm *storm, struct seen_host *host);

/* chain.c: fills in a service's @redials, and its requests' members from @after_failure to @again. */
void chain_attempts(const struct seen_storm *storm, struct seen_service *service);

/* Fills in the members from @after on, of the job's requests. */
void chain_requests(struct seen_storm *storm);

/* For a hash table of requests, by their client and their listener. */
guint request_hash_ends(const void *request);
gboolean request_same_ends(const void *a, const void *b);

/* service.c: gives each request the service of its port; and then keeps those that a section can say. */
void services_group(struct seen_storm *storm);
void services_choose(struct seen_storm *storm);

/* doubt.c: why not to tune on the scenario even if its figures match, for g_free(); or NULL. */
char *find_doubt(const struct seen_storm *storm, const struct result *simulated);

/* write.c: each returns text for g_free(). */
char *write_scenario(const struct seen_storm *storm, const struct import_args *args,
		     const char *pairs_name);
char *write_pairs(const struct seen_storm *storm);

/* import.c: writes both files, runs them, and prints the result beside the capture's. */
bool import_capture(const struct import_args *args, GError **error);

#endif /* CMSTORM_SEEN_STORM_H */
