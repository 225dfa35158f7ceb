/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* From a capture to the scenario of its storm. */
#ifndef CMSTORM_IMPORT_H
#define CMSTORM_IMPORT_H

#include "advice/capture.h"
#include "base/numbers.h"
#include "engine/storm/storm.h"
#include "model/waits.h"

#define RDMA_CM_PREFIX(service_id) ((service_id) >> 24 == 1)
#define FIRST_FREE_PORT 32768

#define NEVER_US INT64_MAX

/* A client that confirms a REP sooner does so at once. */
#define LEAST_RTU_US 50000

/**
 * struct request - a captured connection. Times are from the storm's start.
 * @seen: the connection
 * @outcome: what became of it
 * @from: its client
 * @to: its listener's host
 * @rank: its listener, among those of that host
 * @start_us: its first REQ
 * @answer_us: its first REP, or the listener's REJ; or NEVER_US
 * @end_us: when its client had the answer, or gave up
 */
struct request {
	const struct connection *seen;
	enum connection_outcome outcome;
	struct seen_host *from;
	struct seen_host *to;
	unsigned int rank;
	int64_t start_us;
	int64_t answer_us;
	int64_t end_us;
};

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
 * @least_us: the shortest
 * @most_us: and the longest
 * @rtu_us: its time to confirm a REP, or 0
 * @answered: how many requests it answered
 * @rejected: how many of those it rejected
 * @stalls: struct stall
 * @crash_us: from when it answered nothing, or NEVER_US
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
	int64_t least_us;
	int64_t most_us;
	int64_t rtu_us;
	unsigned int answered;
	unsigned int rejected;
	GArray *stalls;
	int64_t crash_us;
};

/**
 * struct seen_storm - a capture's storm
 * @trace: the capture
 * @origin_us: its start, on the capture's clock
 * @requests: struct request, in order of time
 * @hosts: struct seen_host *, by name
 * @left_out: connections of a host to itself, or of the rarer transport
 * @datagram: the requests are SIDR's
 * @ports: the fixed ports that any host listens on, rising. Each is a rank of every host.
 * @ports_lost: there are more than a scenario can list
 * @ranks: those, and the most other listeners on one host
 * @lost: requests that did not come up
 * @unfinished: those that still wait when the capture ends
 * @time_s: when the last client had its answer or gave up
 * @waits: of the requests
 */
struct seen_storm {
	struct cm_trace *trace;
	int64_t origin_us;
	GArray *requests;
	GPtrArray *hosts;
	unsigned int left_out;
	bool datagram;
	GArray *ports;
	bool ports_lost;
	unsigned int ranks;
	unsigned int lost;
	unsigned int unfinished;
	double time_s;
	struct waits waits;
};

/**
 * struct import_request - what a user asks of an import
 * @capture: its path
 * @output: the scenario's; its list of pairs goes beside it
 * @topology: that of the fabric's dump, or NULL
 * @force: overwrite files that were edited
 * @json: print JSON
 */
struct import_request {
	const char *capture;
	const char *output;
	const char *topology;
	bool force;
	bool json;
};

/* seen.c: reads a capture into a zeroed @storm. False, with @error set, on bad input. */
bool seen_read(struct seen_storm *storm, const struct import_request *request, GError **error);
void seen_clear(struct seen_storm *storm);

/* infer.c: fills in a host's members from @module on. */
void infer_host(const struct seen_storm *storm, struct seen_host *host);

/* write.c: each returns text for g_free(). The first is NULL if no host list can name the hosts. */
char *write_nodes(const struct seen_storm *storm);
char *write_scenario(const struct seen_storm *storm, const struct import_request *request,
		     const char *pairs_name);
char *write_pairs(const struct seen_storm *storm);

/* import.c: writes both files, runs them, and prints the result beside the capture's. */
bool import_capture(const struct import_request *request, GError **error);

#endif /* CMSTORM_IMPORT_H */
