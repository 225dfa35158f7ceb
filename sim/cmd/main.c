// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* cmstorm: runs InfiniBand connection storms through the kernel's real ib_cm. */
#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

#include "base/value.h"
#include "cmd/cmd.h"

static const struct command {
	const char *name;
	const char *operand;
	const char *help;
	int (*run)(int argc, char **argv, GError **error);
} commands[] = {
	{ "run", "SCENARIO", "run one storm, and say what happened and why", cmd_run },
	{ "compare", "SCENARIO", "stock, stock with a long timeout, and patched", cmd_compare },
	{ "sweep", "SCENARIO", "run it for many values of some keys, to CSV or JSON", cmd_sweep },
	{ "tune", "SCENARIO", "find the cheapest fix, and what it costs", cmd_tune },
	{ "search", "", "look for storms in which a module is worse than stock", cmd_search },
	{ "import", "CAPTURE", "write the scenario of a captured storm", cmd_import },
	{ "topology", "FILE", "say what a fabric dump holds", cmd_topology },
};

static void print_usage(FILE *out)
{
	fputs("Usage: cmstorm COMMAND FILE [OPTION]...\n\n", out);
	fputs("Run InfiniBand connection storms through the kernel's real ib_cm.\n\n", out);
	for (unsigned int i = 0; i < G_N_ELEMENTS(commands); i++)
		fprintf(out, "  %-9s%-10s%s\n", commands[i].name, commands[i].operand,
			commands[i].help);
	fputs("\n  cmstorm COMMAND --help    a command's options\n", out);
	fputs("  cmstorm run --help-keys   the keys of a scenario\n", out);
	fputs("  cmstorm --version\n\n", out);
	fputs("Exit status: 0 done, 1 a check failed, 2 bad input, 3 the run broke.\n",
	      out);
}

static int dispatch(int argc, char **argv, GError **error)
{
	const char *names[G_N_ELEMENTS(commands) + 1] = {};

	if (!strcmp(*argv, "--help") || !strcmp(*argv, "-h") || !strcmp(*argv, "help")) {
		print_usage(stdout);
		return STORM_EXIT_OK;
	}
	if (!strcmp(*argv, "--version")) {
		puts("cmstorm " VERSION);
		return STORM_EXIT_OK;
	}
	for (unsigned int i = 0; i < G_N_ELEMENTS(commands); i++) {
		if (!strcmp(*argv, commands[i].name))
			return commands[i].run(argc, argv, error);
		names[i] = commands[i].name;
	}
	value_unknown(error, "command", *argv, names);
	return STORM_EXIT_INPUT;
}

int main(int argc, char **argv)
{
	GError *error = NULL;
	int status;

	/* Only the character set: numbers keep their point in every locale. */
	setlocale(LC_CTYPE, "");
	if (argc < 2) {
		print_usage(stderr);
		return STORM_EXIT_INPUT;
	}
	status = dispatch(argc - 1, argv + 1, &error);
	if (error)
		return error_report("cmstorm", error);
	if (fflush(stdout) || ferror(stdout)) {
		fprintf(stderr, "cmstorm: cannot write the output: %s\n", strerror(errno));
		return STORM_EXIT_BROKEN;
	}
	return status;
}
