/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A storm's result. result_fields.h makes JSON and CSV of it, and [expect] is held to it. */
#ifndef MODEL_RESULT_H
#define MODEL_RESULT_H

#include <jansson.h>

#include "model/raw_result.h"
#include "topology/routing.h"

/* Keys may be added under a version; none changes its meaning. */
#define RESULT_VERSION 1

#define RESULT_WORST_HOSTS 5

struct wait {
	double from_s, to_s;
};

/**
 * struct waits - how long a storm's clients waited
 * @busy_s: the time for which at least one waited
 * @mean_s: of a request
 *
 * Unlike the end of a storm, these do not change with a stray connection.
 */
struct waits {
	double busy_s, mean_s;
};

/* Sums up an array of struct wait, which it sorts. */
struct waits waits_sum_up(GArray *waits);

/* A host as a listener */
struct result_host {
	const char *name, *module;
	double host, peak_queue, requests, lost, ring_drops, max_wait_s;
};

/* A module that some hosts ran. On real hosts, @sha256 is NULL. */
struct result_module {
	const char *name, *sha256;
	unsigned int hosts;
};

/*
 * The members up to @worst_hosts are the keys that the manual lists. A figure that is
 * not known, or a time that never came, is NAN. A word is interned, or NULL.
 */
struct result {
	double version, seed, time_s, all_connected_s, accept_limit_s, quiet_s;
	struct {
		double requested, established, failed, rejected, half_open;
		double ghost, redials, redelivered, double_ends;
	} connections;
	struct { double by_kind[CM_DREP + 1], total, dropped; } mads;
	struct {
		double hosts, switches, packet_life;
		const char *carriage, *routing, *kernel;
	} fabric;
	struct { double min, p50, p90, p99, max; } connect_time_s;
	struct { double req, rep, dreq, total; } retries;
	struct { double req, rep, retries; } sidr;
	struct { double req_timeout, path, local, deadline; } failures;
	struct {
		double no_resources, timeout, invalid_comm_id, invalid_service_id;
		double stale_connection, consumer, other;
	} rej_reasons;
	struct { double queries, max_wait_s; } path_records;
	struct { double closed, timed_out, time_s; } teardown;
	struct { double peak, ring_drops, refused; } queues;
	double cm_pending[PENDING_COUNTERS];
	struct result_host worst_hosts[RESULT_WORST_HOSTS];
	unsigned int n_worst_hosts;
	struct waits waits;	/* not stored */

	/* By enum storm_module, and then each variant. They are not read back from JSON. */
	struct result_module modules[STORM_VARIANT + STORM_MAX_VARIANTS];

	/* Each is a result too, but has only its @name and the fields that are "of_service". */
	struct result *services;
	unsigned int n_services;
	const char *name;

	/* Of a run of cmload. What only the simulator can know is then unknown. */
	struct {
		bool measured;
		unsigned int patched_hosts;
		const char *digest, *cause, *scenario;
	} real;
	GPtrArray *log;		/* the kernel's lines, or NULL */
	json_t *stored;		/* all that was read, if it came from a file */
};

/**
 * result_new - sum up a storm
 * @plan: what was to happen
 * @raw: what did
 * @topology: the cabling
 * @carriage: how MADs travelled
 * @routing: the engine whose routes were in force at the end
 *
 * Return: the result, for result_free().
 */
struct result *result_new(const struct plan *plan, const struct raw_result *raw,
			  const struct topology *topology, enum fabric_carriage carriage,
			  const char *routing);

/* @result may be NULL. */
void result_free(struct result *result);

/* The connections that were requested and not established. */
static inline double result_lost(const struct result *result)
{
	return result->connections.requested - result->connections.established;
}

/* The part of the service of that name, or NULL. */
const struct result *result_service(const struct result *result, const char *name);

/* Whether two results have the same figures. */
bool result_equal(const struct result *one, const struct result *other);

#endif
