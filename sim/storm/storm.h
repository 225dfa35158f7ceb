/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* One storm through every stage: scenario, plan, fabric, guest, result. */
#ifndef CMSTORM_STORM_H
#define CMSTORM_STORM_H

#include <jansson.h>

#include "scenario/scenario.h"
#include "storm/rig.h"

/**
 * struct storm - a storm, before or after its run
 * @topology: the cabling
 * @plan: what is to happen; a caller may change the hosts' settings before storm_execute()
 * @notes: strings on what the scenario says to no effect
 * @routing: the routing engine asked for
 * @carriage: how its MADs travel
 * @memory: the bytes that it is estimated to need, in all its processes
 * @most_memory: the limit under which even a collapse has room
 * @pending: from storm_submit() to storm_await()
 * @outcome: what happened; NULL before the run
 * @result: what --json prints; NULL before the run
 */
struct storm {
	struct topology *topology;
	struct plan *plan;
	GPtrArray *notes;
	const char *routing;
	enum fabric_carriage carriage;
	uint64_t memory;
	uint64_t most_memory;
	struct storm_pending *pending;
	struct outcome *outcome;
	json_t *result;
};

/**
 * struct storm_options - how to run it
 * @seed: for all that is left to chance
 * @debug_guest: boot the kernel with KASAN, lockdep and kmemleak
 * @progress: the label of a progress bar, drawn if standard error is a terminal; NULL for none
 * @rig: where to run it, or NULL for a fabric and a guest of its own
 * @mad: called for each MAD, in order, or NULL
 * @host: as in struct guest_observer, or NULL
 * @data: passed to both
 */
struct storm_options {
	uint64_t seed;
	bool debug_guest;
	const char *progress;
	struct rig *rig;
	void (*mad)(void *data, const struct mad_record *record);
	void (*host)(void *data, unsigned int index, bool after, struct cm_host *host);
	void *data;
};

/**
 * struct storm_request - what a user asks of any command that takes a scenario
 * @scenario: the scenario, for scenario_free()
 * @options: how to run it
 * @json: print JSON
 */
struct storm_request {
	struct scenario *scenario;
	struct storm_options options;
	bool json;
};

/**
 * storm_prepare - find all bad input, and plan the storm; no process is started
 * @scenario: the scenario, which need not outlive the call
 * @options: how it will be run
 * @error: set on failure
 *
 * Return: the storm, for storm_free(), or NULL.
 */
struct storm *storm_prepare(const struct scenario *scenario, const struct storm_options *options,
			    GError **error);

/**
 * storm_execute - run a prepared storm, once, and fill in its outcome and result
 * @storm: the storm
 * @options: as given to storm_prepare()
 * @error: set on failure
 *
 * Return: false if the simulation broke.
 */
bool storm_execute(struct storm *storm, const struct storm_options *options, GError **error);

/*
 * storm_execute() in two steps, on the rig of @options. Storms that are submitted to one rig
 * run side by side while any of them is awaited. storm_free() cancels one.
 */
void storm_submit(struct storm *storm, const struct storm_options *options);
bool storm_await(struct storm *storm, GError **error);

/* A rig for many storms with the cables of this one, which must outlive it. */
struct rig storm_rig(const struct storm *storm);

/* storm_prepare() and storm_execute() in one. NULL, with @error set, on failure. */
struct storm *storm_run(const struct scenario *scenario, const struct storm_options *options,
			GError **error);

/* Prints a storm's notes on standard error. */
void storm_print_notes(const struct storm *storm);

/* @storm may be NULL. */
void storm_free(struct storm *storm);

#endif /* CMSTORM_STORM_H */
