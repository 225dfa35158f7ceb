/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A storm: planned from its scenario, and then run by runner.h. */
#ifndef CMSTORM_STORM_H
#define CMSTORM_STORM_H

#include "engine/guest/guest.h"
#include "input/scenario/scenario.h"
#include "model/result.h"

/**
 * struct storm_options - how to run it
 * @seed: for all that is left to chance
 * @debug_guest: boot the kernel with KASAN, lockdep and kmemleak
 * @log_mads: keep every MAD for a web page, in a nameless file that becomes the observer's log.
 *	Which connection was the slowest is known only at the end.
 * @progress: the label of a progress bar, drawn if standard error is a terminal; NULL for none
 * @observer: whom to tell
 */
struct storm_options {
	uint64_t seed;
	bool debug_guest;
	bool log_mads;
	const char *progress;
	struct guest_observer observer;
};

/**
 * struct storm - a storm, before or after its run
 * @topology: the cabling
 * @plan: what is to happen; a caller may change the hosts' settings before it runs
 * @notes: strings on what the scenario says to no effect
 * @routing: the routing engine asked for
 * @carriage: how its MADs travel
 * @memory: the bytes that it is estimated to need, in all its processes
 * @options: how it runs; a caller may change all but the seed and the guest
 * @raw: what happened; NULL before the run
 * @result: its sums; NULL before the run
 */
struct storm {
	struct topology *topology;
	struct plan *plan;
	GPtrArray *notes;
	const char *routing;
	enum fabric_carriage carriage;
	uint64_t memory;
	struct storm_options options;
	struct raw_result *raw;
	struct result *result;
};

/**
 * struct storm_args - what a user asks of any command that takes a scenario
 * @scenario: the scenario, for scenario_free()
 * @options: how to run it
 * @json: print JSON
 */
struct storm_args {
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

/* The same from a scenario's text. */
struct storm *storm_of_text(const char *text, const struct storm_options *options, GError **error);

/* Whether ibsim and OpenSM must run during a storm. Otherwise they have ended before it. */
bool storm_needs_live_fabric(const struct storm *storm, enum fabric_carriage carriage);

/* Prints a storm's notes on standard error. */
void storm_print_notes(const struct storm *storm);

/* @storm may be NULL. */
void storm_free(struct storm *storm);

#endif /* CMSTORM_STORM_H */
