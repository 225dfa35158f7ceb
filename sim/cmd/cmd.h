/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* cmstorm's commands, and what those that take a scenario share. */
#ifndef CMSTORM_CMD_H
#define CMSTORM_CMD_H

#include "cmd/storm.h"

/* JSON readers keep a number in a double. */
#define CMD_MAX_SEED ((1ULL << 53) - 1)

/* Each gets its own name as argv[0], and returns an enum storm_exit. */
int cmd_run(int argc, char **argv);
int cmd_compare(int argc, char **argv);
int cmd_sweep(int argc, char **argv);
int cmd_tune(int argc, char **argv);
int cmd_topology(int argc, char **argv);

/**
 * struct cmd_args - what the shared part of a command line says
 * @scenario: SCENARIO with every --set applied, for scenario_free()
 * @options: --seed (1 by default) and --debug-guest; the progress bar's label is the command
 * @json: --json
 */
struct cmd_args {
	struct scenario *scenario;
	struct storm_options options;
	bool json;
};

/**
 * cmd_parse - read a command line, and the scenario that it names; --help prints and exits
 * @argc: as the command got it
 * @argv: as the command got it; it is left unchanged
 * @summary: what the command does, for --help
 * @entries: the command's own options, or NULL
 * @args: filled in
 * @error: set on failure
 *
 * Return: false on bad input.
 */
bool cmd_parse(int argc, char **argv, const char *summary, const GOptionEntry *entries,
	       struct cmd_args *args, GError **error);

/* Prints @error on standard error and frees it. Returns the exit status that it calls for. */
int cmd_fail(GError *error);

/* Prints a storm's notes on standard error. */
void cmd_print_notes(const struct storm *storm);

#endif /* CMSTORM_CMD_H */
