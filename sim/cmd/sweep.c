// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* cmstorm sweep */
#include "base/error.h"
#include "cmd/cmd.h"
#include "sweep/sweep.h"

static bool check_args(const struct sweep_args *sweep_args, GError **error)
{
	g_autofree char *sbatch = g_find_program_in_path("sbatch");
	const char *cause = NULL;

	if (sweep_args->sbatch && !sweep_args->slurm)
		cause = "--sbatch needs --slurm";
	else if (sweep_args->slurm && !sbatch)
		cause = "--slurm needs sbatch, which is not on PATH";
	else if (sweep_args->directory && !*sweep_args->directory)
		cause = "--output needs the name of a directory";
	for (char **option = sweep_args->sbatch; !cause && option && *option; option++)
		if (**option != '-')
			cause = "--sbatch takes one option with its value, as in "
				"--sbatch=--time=30";
	return !cause || error_refuse(error, "%s", cause);
}

int cmd_sweep(int argc, char **argv, GError **error)
{
	struct sweep_args sweep_args = {};
	const struct option_entry entries[] = {
		{ "vary", OPTION_TEXTS, &sweep_args.vary, "SECTION.KEY=A,B,C",
		  .help = "run with each of these values; also seed=1,2,3" },
		{ "compare", OPTION_FLAG, &sweep_args.compare,
		  .help = "run each as stock, long timeout and patched" },
		{ "jobs", OPTION_NUMBER, &sweep_args.parallel, "N",
		  "most runs at once (one for each core)", .max = G_MAXINT, .letter = 'j' },
		{ "output", OPTION_TEXT, &sweep_args.directory, "DIR",
		  "keep the runs here (SCENARIO-DIGEST.sweep)", .letter = 'o' },
		CMD_REPORT_OPTION(&sweep_args.report),
		{ "slurm", OPTION_FLAG, &sweep_args.slurm, .help = "run as a Slurm job array" },
		{ "sbatch", OPTION_TEXTS, &sweep_args.sbatch, "OPTION",
		  .help = "pass an option on, as in --sbatch=--time=30" },
		{}
	};
	int status = STORM_EXIT_INPUT;
	struct storm_args args;

	if (cmd_parse(argc, argv,
		      "Run a storm for every choice of the varied keys, and print CSV.\n"
		      "The same command resumes a sweep that was stopped.",
		      entries, &args, error) && check_args(&sweep_args, error))
		status = sweep_execute(&sweep_args, &args, error);
	scenario_free(args.scenario);
	g_strfreev(sweep_args.vary);
	g_strfreev(sweep_args.sbatch);
	return status;
}
