/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * All that a job's processes say to each other, in the machine's byte order. Rank 0 has a
 * second thread, the lead, and every rank has one TCP connection to that. The lead asks,
 * and a rank answers with a message of the same type once it has done what was asked.
 */
#ifndef CMLOAD_JOB_MESSAGES_H
#define CMLOAD_JOB_MESSAGES_H

#include <cmstorm/protocol.h>
#include <netinet/in.h>

#include "base/value.h"
#include "model/host.h"

/* Changes with any structure of this file, or of protocol.h. */
#define LOAD_PROTOCOL 3

/* A rank shows so often that it lives, and either side gives the other up after so long. */
#define LOAD_BEAT_NS (10 * NS_PER_S)
#define LOAD_SILENCE_NS (60 * NS_PER_S)

#define LOAD_NAME_SIZE 68

enum load_message {
	/* Of a rank's own accord */
	LOAD_HELLO,	/* load_hello */
	LOAD_ALIVE,	/* the lead says the same */
	LOAD_FAILED,	/* a string */
	/* To a host's first rank */
	LOAD_INSPECT,	/* answer: a string, the snapshot of the host with only its ranks' port */
	LOAD_PROBE,	/* answer: load_pace */
	/* To every rank, in this order */
	LOAD_ORDERS,	/* load_orders; answer: the load_address at which it listens */
	LOAD_SCRIPT,	/* a storm_event for each that befalls its host */
	LOAD_REQUESTS,	/* a load_request for each connection that it is to request */
	LOAD_GO,	/* answer: a storm_outcome for each of those */
	LOAD_STOP,	/* answer: load_fact, any number */
	LOAD_BYE,	/* an int: the exit status. No answer. */
};

union load_address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

/**
 * struct load_invitation - what rank 0 gives the others through the launcher
 * @protocol: its LOAD_PROTOCOL
 * @status: an exit status, if it has found bad input and there is no job
 * @token: random; it tells the job's ranks from all else that may connect
 * @lead: where the lead listens
 */
struct load_invitation {
	uint32_t protocol;
	int32_t status;
	uint64_t token;
	union load_address lead;
};

struct load_hello {
	uint64_t token;
	uint32_t rank;
	char hostname[LOAD_NAME_SIZE];
};

/**
 * struct load_pace - how fast a host is. What could not be measured is 0.
 * @path_ns: its mean time for a path record
 * @mad_rate: MADs that it took a second
 */
struct load_pace {
	int64_t path_ns;
	uint64_t mad_rate;
};

/**
 * struct load_orders - a rank's part in the storm
 * @job: its job or service, with the plan's ranks_per_host
 * @path_timeout_ns: how long it waits for a path record
 * @rtu_ns: its time from a REP to the RTU
 * @listen_ns: when it begins to listen
 * @port: where; 0 for any
 * @service: as in struct storm_role
 * @backlog: of its listener; 0 if no rank connects to it
 * @own_qps: each connection has a QP
 */
struct load_orders {
	struct storm_job job;
	int64_t path_timeout_ns;
	int64_t rtu_ns;
	int64_t listen_ns;
	uint32_t port;
	uint32_t service;
	uint32_t backlog;
	uint32_t own_qps;
};

/**
 * struct load_request - a connection to request
 * @request: from the plan
 * @index: its place there
 * @peer: where the other rank listens
 */
struct load_request {
	struct storm_request request;
	uint32_t index;
	union load_address peer;
};

/**
 * struct load_private_data - the private data of a REQ, from which a listener learns what to do
 * @token: the job's
 * @request: from the plan
 * @id: its place there, and the attempt
 */
struct load_private_data {
	uint64_t token;
	struct storm_request request;
	struct storm_private_data id;
};

enum load_fact_kind {
	FACT_PATH,		/* a client waited @ns for a path record */
	FACT_TAKEN,		/* a listener was handed the request */
	FACT_ACCEPTED,		/* it worked for @ns to accept it */
	FACT_UP,		/* it has had the RTU */
	FACT_CLOSED,		/* a DREQ was answered at @ns */
	FACT_CLOSE_TIMED_OUT,	/* or given up */
};

/**
 * struct load_fact - something that happened to a connection
 * @ns: see enum load_fact_kind
 * @id: the connection
 * @kind: enum load_fact_kind
 */
struct load_fact {
	int64_t ns;
	struct storm_private_data id;
	uint32_t kind;
};

#endif /* CMLOAD_JOB_MESSAGES_H */
