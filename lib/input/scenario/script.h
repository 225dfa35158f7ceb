/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The lines of [script]: "at TIME = VERB TARGET...". */
#ifndef CMSTORM_SCRIPT_H
#define CMSTORM_SCRIPT_H

#include "input/scenario/section.h"
#include "topology/topology.h"

/* Checks "at TIME". Returns the one spelling of that time, for g_free(), or NULL. */
char *script_normalize_time(const char *key, GError **error);

/* Checks what follows the "=", as far as that needs no topology. */
bool script_check(const char *action, unsigned int *named, GError **error);

/**
 * script_plan - turn a script into events
 * @scenario: has the script
 * @topology: the cabling
 * @plan: has its job and hosts, and gets its events
 * @notes: gets a string for each line that some hosts ignore
 * @error: set, with file and line, if a line names what is not there
 *
 * Return: false on bad input.
 */
bool script_plan(const struct scenario *scenario, const struct topology *topology, struct plan *plan,
		 GPtrArray *notes, GError **error);

/* Lists the forms of a line, with their meaning. */
void script_print_help(FILE *out);

#endif /* CMSTORM_SCRIPT_H */
