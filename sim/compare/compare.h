/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* One storm under stock, stock with a long timeout, and the module; or before and after. */
#ifndef CMSTORM_COMPARE_COMPARE_H
#define CMSTORM_COMPARE_COMPARE_H

#include "base/table.h"
#include "engine/storm/storm.h"

/* Of what --json prints. */
#define COMPARE_VERSION 1

/**
 * struct compare_options - what a user asks of compare alone
 * @report: where to write a web page, or NULL
 * @module: takes the place of the scenario's own, unless it is NULL
 * @fail_if_worse: that verdict is a failure
 */
struct compare_options {
	const char *report;
	const char *module;
	bool fail_if_worse;
};

/**
 * compare_storms - run the three, and print them side by side with a verdict
 * @args: the storm
 * @options: what else is asked
 * @error: set on failure
 *
 * Return: whether all ran, the last held its [expect], and the verdict is no failure.
 */
bool compare_storms(const struct storm_args *args, const struct compare_options *options,
		    GError **error);

/**
 * compare_stored - print two stored results side by side with a verdict
 * @paths: the one before a change, and the one after
 * @json: print JSON
 * @options: what else is asked
 * @error: set on failure
 *
 * Return: false on failure, or if the verdict is one.
 */
bool compare_stored(char *const paths[2], bool json, const struct compare_options *options,
		    GError **error);

/* Prints a comparison for a terminal. @title may be empty. */
void compare_print(const char *title, const char *description, const struct table *table,
		   const char *verdict);

#endif /* CMSTORM_COMPARE_COMPARE_H */
