/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* One storm under stock, stock with a long timeout, and the module; or before and after. */
#ifndef CMSTORM_COMPARE_COMPARE_H
#define CMSTORM_COMPARE_COMPARE_H

#include "base/table.h"
#include "engine/storm/storm.h"

/* Of what --json prints. */
#define COMPARE_VERSION 1

/**
 * compare_storms - run the three, and print them side by side with a verdict
 * @args: the storm
 * @report: where to write a web page, or NULL
 * @error: set on failure
 *
 * Return: whether all ran, and the last held its [expect].
 */
bool compare_storms(const struct storm_request *args, const char *report, GError **error);

/**
 * compare_stored - print two stored results side by side with a verdict
 * @paths: the one before a change, and the one after
 * @json: print JSON
 * @report: where to write a web page, or NULL
 * @error: set on failure
 *
 * Return: false on failure.
 */
bool compare_stored(char *const paths[2], bool json, const char *report, GError **error);

/* Prints a comparison for a terminal. @title may be empty. */
void compare_print(const char *title, const char *description, const struct table *table,
		   const char *verdict);

#endif /* CMSTORM_COMPARE_COMPARE_H */
