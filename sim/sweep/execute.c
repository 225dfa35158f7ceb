// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Takes a sweep from its arguments to its results, and tells the user how it went. */
#include <string.h>

#include "base/error.h"
#include "input/scenario/expect.h"
#include "sweep/sweep.h"

#define MAX_FAILURES_SHOWN 5

/* Returns as sweep_run_local() does. */
static int run_jobs(struct sweep *sweep, GError **error)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGTERM };
	sigset_t stop, blocked, before;
	int stopped_by;

	sigemptyset(&stop);
	for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
		struct sigaction action;

		/* A blocked signal is queued even if it is ignored, as under nohup. */
		if (!sigaction(signals[i], NULL, &action) && action.sa_handler != SIG_IGN)
			sigaddset(&stop, signals[i]);
	}
	blocked = stop;
	sigaddset(&blocked, SIGCHLD);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &blocked, &before);
	stopped_by = (sweep->args->slurm ? sweep_run_slurm : sweep_run_local)(sweep, &stop, error);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return stopped_by;
}

static void explain_failures(const struct sweep *sweep)
{
	unsigned int shown = 0;

	for (unsigned int i = 0; i < sweep->jobs->len && shown < MAX_FAILURES_SHOWN; i++) {
		const struct sweep_job *job = sweep->jobs->pdata[i];
		g_autofree char *path = sweep_job_path(sweep, job, "log");
		g_autofree char *log = NULL;

		if (job->result)
			continue;
		shown++;
		if (g_file_get_contents(path, &log, NULL, NULL) && *log)
			fprintf(stderr, "%s: %s\n", job->label, g_strstrip(log));
		else
			fprintf(stderr, "%s: ended with no message%s\n", job->label,
				sweep->args->slurm ? "; see slurm.log in the sweep's directory" : "");
	}
	fprintf(stderr, "%u of %u runs gave no result; the same command tries them again\n",
		sweep->jobs->len - sweep->finished, sweep->jobs->len);
}

static int judge(const struct sweep *sweep)
{
	unsigned int missed = 0;

	if (sweep->finished < sweep->jobs->len) {
		explain_failures(sweep);
		return STORM_EXIT_BROKEN;
	}
	for (unsigned int i = 0; i < sweep->n_runs; i++) {
		g_autofree char *label = NULL;

		if (g_strcmp0(sweep_expectation(&sweep->runs[i]), "failed") ||
		    missed++ >= MAX_FAILURES_SHOWN)
			continue;
		label = sweep_label(sweep, i);
		fprintf(stderr, "With %s:\n", label);
		expect_check(sweep->runs[i].scenario, sweep->runs[i].job->result, stderr);
	}
	if (missed)
		fprintf(stderr, "[expect] failed in %u of %u runs\n", missed, sweep->n_runs);
	return missed ? STORM_EXIT_EXPECTATION : STORM_EXIT_OK;
}

static bool publish(const struct sweep *sweep, bool as_json, struct page *page, GError **error)
{
	g_autofree char *csv = sweep_to_csv(sweep);
	g_autofree char *json = sweep_to_json(sweep);

	if (!sweep_write(sweep, "results.csv", csv, error) ||
	    !sweep_write(sweep, "results.json", json, error))
		return false;
	fputs(as_json ? json : csv, stdout);
	fflush(stdout);
	if (!page)
		return true;
	sweep_to_page(sweep, page);
	return page_save(page, error);
}

static int carry_out(struct sweep *sweep, bool as_json, struct page *page, GError **error)
{
	int stopped_by = 0;

	if (sweep->finished)
		fprintf(stderr, "%s: %u of %u runs are there already\n", sweep->directory,
			sweep->finished, sweep->jobs->len);
	else
		fprintf(stderr, "Keeping the runs in %s\n", sweep->directory);
	if (sweep->finished < sweep->jobs->len)
		stopped_by = run_jobs(sweep, error);
	if (stopped_by > 0) {
		fprintf(stderr, "Stopped with %u of %u runs finished; the same command resumes\n",
			sweep->finished, sweep->jobs->len);
		raise(stopped_by);
		return STORM_EXIT_BROKEN;
	}
	if (stopped_by || !publish(sweep, as_json, page, error))
		return STORM_EXIT_BROKEN;
	return judge(sweep);
}

int sweep_execute(const struct sweep_args *sweep_args, const struct storm_args *args,
		  GError **error)
{
	int status = STORM_EXIT_INPUT;
	struct sweep *sweep = NULL;
	struct page *page = NULL;

	if (sweep_args->report)
		page = page_new(sweep_args->report, "sweep", args->scenario, args->options.seed,
				error);
	if (page || !sweep_args->report)
		sweep = sweep_new(sweep_args, args, error);
	if (sweep && sweep_open(sweep, args->scenario, error))
		status = carry_out(sweep, args->json, page, error);
	sweep_free(sweep);
	page_free(page);
	return status;
}
