// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* cmload: runs a scenario's connection storm on real hosts, one process a rank. */
#include <locale.h>
#include <stdio.h>

#include "base/options.h"
#include "job/link.h"
#include "lead/run.h"
#include "rank/parts.h"

#define HOUR_US (3600LL * G_USEC_PER_SEC)

static const char usage[] =
	"srun --mpi=pmix cmload SCENARIO [OPTION]...\n"
	"       mpirun cmload SCENARIO [OPTION]...\n"
	"Run a connection storm on real hosts, and check its result against [expect].\n"
	"Exit status: 0 done, 1 an expectation failed, 2 bad input, 3 the run broke.";

/* Every rank parses the command line. Only rank 0 acts on it. */
static bool parse(int argc, char **argv, struct lead_args *args, GError **error)
{
	bool version = false;
	const struct option_entry entries[] = {
		SCENARIO_OPTION_SET(&args->sets),
		SCENARIO_OPTION_SEED(&args->seed),
		SCENARIO_OPTION_JSON(&args->json),
		{ "no-qp", OPTION_FLAG, &args->no_qp,
		  .help = "give a connection no QP of its own, to save memory" },
		{ "interface", OPTION_TEXT, &args->interface, "NAME",
		  .help = "use the network of this interface of rank 0's host" },
		{ "time-limit", OPTION_MICROSECONDS, &args->limit_us, "DURATION",
		  "give up after so long (60min)", .min = G_USEC_PER_SEC,
		  .max = VALUE_MAX_NS / 1000 },
		{ "version", OPTION_FLAG, &version, .help = "print the version" },
		{}
	};

	*args = (struct lead_args){ .seed = 1, .limit_us = HOUR_US };
	args->operands = options_parse_or_help(argc, argv, usage, entries, error);
	if (version) {
		puts("cmload " VERSION);
		exit(STORM_EXIT_OK);
	}
	return args->operands &&
	       (g_strv_length(args->operands) == 1 ||
		error_refuse(error, "it takes one scenario file; see cmload --help"));
}

static bool read_scenario(struct lead_args *args, GError **error)
{
	args->notes = g_ptr_array_new_with_free_func(g_free);
	args->scenario = scenario_read_with(*args->operands, args->sets, error);
	return args->scenario && fit_scenario(args->scenario, args->notes, error);
}

int main(int argc, char **argv)
{
	struct load_invitation invitation = { .protocol = LOAD_PROTOCOL };
	static struct lead_args args;
	GError *bad_input = NULL, *error = NULL;
	unsigned int rank, ranks;

	setlocale(LC_CTYPE, "");
	parse(argc, argv, &args, &bad_input);
	if (!launch_is_present()) {
		if (!bad_input && read_scenario(&args, &bad_input))
			error_refuse(&bad_input,
				     "no launcher with PMIx has started this process. Use \"srun --mpi=pmix\", or Open MPI's mpirun");
		return error_report("cmload", bad_input);
	}

	if (!launch_join(&rank, &ranks, &error))
		return error_report("cmload", error);
	if (!rank && (bad_input || !read_scenario(&args, &bad_input) ||
		      !lead_open(ranks, args.interface, &invitation, &bad_input)))
		invitation.status = error_report("cmload", bad_input);
	/* Only rank 0 reports bad input. */
	if (rank)
		g_clear_error(&bad_input);
	if (!launch_share(&invitation, &error))
		return error_report("cmload", error);
	if (invitation.status)
		return invitation.status;

	if (!rank)
		lead_start(&args);
	rank_run(&invitation, rank);
}
