/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* One storm through every stage: scenario, plan, fabric, guest, result. */
#ifndef CMSTORM_STORM_H
#define CMSTORM_STORM_H

#include "report/storm.h"
#include "scenario/scenario.h"

/**
 * struct storm_options - how to run it
 * @seed: for all that is left to chance
 * @debug_guest: boot the kernel with KASAN, lockdep and kmemleak
 * @progress: the label of a progress bar, drawn if standard error is a terminal; NULL for none
 * @mad: called for each MAD, in order, or NULL
 * @data: passed to @mad
 */
struct storm_options {
	uint64_t seed;
	bool debug_guest;
	const char *progress;
	void (*mad)(void *data, const struct mad_record *record);
	void *data;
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

/* storm_prepare() and storm_execute() in one. NULL, with @error set, on failure. */
struct storm *storm_run(const struct scenario *scenario, const struct storm_options *options,
			GError **error);

/* @storm may be NULL. */
void storm_free(struct storm *storm);

#endif /* CMSTORM_STORM_H */
