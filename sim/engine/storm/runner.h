/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Runs storms on one fabric, each in a guest, as many at a time as there are cores and memory
 * for. One thread serves them all. What runs beside a storm has no bearing on its outcome.
 */
#ifndef ENGINE_STORM_RUNNER_H
#define ENGINE_STORM_RUNNER_H

#include "engine/storm/storm.h"

/* Keeps its fabric and its small guests from one batch to the next. */
struct runner;

/* For storms with the cables of @like, which must outlive it. MADs follow the switches' tables. */
struct runner *runner_new(const struct storm *like);

/* For storms on generated fat trees of up to @hosts hosts, which all get the cables of that one. */
struct runner *runner_of_fat_tree(unsigned int hosts);

/**
 * runner_run - run a batch of storms, and give each its outcome and its result
 * @runner: or NULL for a fabric and guests that last for this batch, as its first storm asks
 * @storms: prepared storms. A NULL is passed over. One that has run before runs again.
 * @count: how many
 * @enough: if not NULL, asked of each in order once it has run. True ends the batch.
 * @error: how the first storm without a result broke
 *
 * Return: false if one broke.
 */
bool runner_run(struct runner *runner, struct storm *const *storms, unsigned int count,
		bool (*enough)(const struct storm *storm), GError **error);

/* Ends the guests that it has kept, once the debug ones have looked for leaks. */
bool runner_retire_guests(struct runner *runner, GError **error);

/* @runner may be NULL. */
void runner_free(struct runner *runner);

/* Prepares a storm and runs it alone. NULL, with @error set, on failure. */
struct storm *storm_run(const struct scenario *scenario, const struct storm_options *options,
			GError **error);

#endif
