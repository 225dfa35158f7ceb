/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* cmstorm's commands, and what those that take a scenario share. */
#ifndef CMSTORM_CMD_CMD_H
#define CMSTORM_CMD_CMD_H

#include "base/options.h"
#include "engine/storm/storm.h"

/* The entry of --report, which stores into a const char *. */
#define CMD_REPORT_OPTION(path) \
	{ "report", OPTION_TEXT, path, "FILE.html", .help = "write a web page with plots" }

/* And that of --module. */
#define CMD_MODULE_OPTION(module) \
	{ "module", OPTION_TEXT, module, "FILE", \
	  .help = "test this file from \"make variant\", in place of the patched module" }

/* Each gets its own name as argv[0]. It returns an enum storm_exit, unless it sets @error. */
int cmd_run(int argc, char **argv, GError **error);
int cmd_compare(int argc, char **argv, GError **error);
int cmd_search(int argc, char **argv, GError **error);
int cmd_sweep(int argc, char **argv, GError **error);
int cmd_tune(int argc, char **argv, GError **error);
int cmd_import(int argc, char **argv, GError **error);
int cmd_topology(int argc, char **argv, GError **error);

/**
 * cmd_parse - read a command line, and the scenario that it names; --help prints and exits
 * @argc: as the command got it
 * @argv: as the command got it
 * @summary: what the command does, for --help
 * @own: the command's own options
 * @args: filled in, with every --set applied; the progress bar's label is the command
 * @error: set on failure
 *
 * Return: false on bad input.
 */
bool cmd_parse(int argc, char **argv, const char *summary, const struct option_entry *own,
	       struct storm_args *args, GError **error);

/* The same, but it returns the scenarios, or NULL. An option that sets @many allows several. */
GPtrArray *cmd_parse_many(int argc, char **argv, const char *summary, const struct option_entry *own,
			  const bool *many, struct storm_args *args, GError **error);

/* Runs the scenarios of run --tap. Returns an enum storm_exit, unless it sets @error. */
int cmd_run_tap(const GPtrArray *scenarios, const struct storm_options *options, GError **error);

#endif /* CMSTORM_CMD_CMD_H */
