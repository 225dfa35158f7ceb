/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Holds a result to a scenario's [expect] section. */
#ifndef CMSTORM_EXPECT_H
#define CMSTORM_EXPECT_H

#include <stdio.h>

#include "input/scenario/scenario.h"
#include "model/result.h"

/* Whether each key of [expect] is a path that results have. If not, @error is set. */
bool expect_validate(const struct scenario *scenario, GError **error);

/* How many keys [expect] has. */
unsigned int expect_count(const struct scenario *scenario);

/**
 * expect_check - compare
 * @scenario: the scenario
 * @result: its result
 * @out: gets a line, expected beside actual, for each that fails; may be NULL
 *
 * Return: how many failed.
 */
unsigned int expect_check(const struct scenario *scenario, const struct result *result, FILE *out);

/* result_json() with the key "expect", which says how each line has fared. A new reference. */
json_t *expect_result_json(const struct scenario *scenario, const struct result *result);

/* expect_check() after a result has been printed, with @json or not. Returns the exit status. */
int expect_report(const struct scenario *scenario, const struct result *result, bool json);

/* Lists the forms of a value, and the paths. */
void expect_print_help(FILE *out);

#endif /* CMSTORM_EXPECT_H */
