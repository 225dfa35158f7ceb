/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A sweep is a grid of runs. Each is written into the sweep's directory as a
 * scenario of its own, and "cmstorm run --json", here or under Slurm, puts the
 * result beside it. A run is finished when that file holds a whole result, so
 * there is no other state that an interruption could leave wrong.
 */
#ifndef CMSTORM_SWEEP_H
#define CMSTORM_SWEEP_H

#include <signal.h>
#include <stdio.h>

#include "report/html.h"
#include "engine/storm/storm.h"

#define SWEEP_VERSION 1
#define SWEEP_MAX_RUNS 10000

/* The keys of the axes that are not a scenario's. */
#define SWEEP_SEED "seed"
#define SWEEP_VARIANT "variant"

/**
 * struct sweep_axis - one --vary
 * @key: SECTION.KEY, SWEEP_SEED or SWEEP_VARIANT
 * @values: ending in NULL
 * @count: how many
 */
struct sweep_axis {
	char *key;
	char **values;
	unsigned int count;
};

/**
 * struct sweep_job - a storm to simulate; runs that come to the same storm share one
 * @id: names its files; a digest of the scenario and the seed
 * @label: the settings of its first run, for messages
 * @scenario: without [expect]
 * @seed: the seed
 * @memory: the bytes that it needs
 * @most_memory: those that it may need, if its queues collapse
 * @pid: its process, in a local sweep
 * @result: NULL until it has finished
 */
struct sweep_job {
	char *id;
	char *label;
	struct scenario *scenario;
	uint64_t seed;
	uint64_t memory;
	uint64_t most_memory;
	GPid pid;
	struct result *result;
};

/**
 * struct sweep_run - a point of the grid
 * @scenario: with its [expect]
 * @job: what gives its result
 */
struct sweep_run {
	struct scenario *scenario;
	struct sweep_job *job;
};

/**
 * struct sweep_args - what a user asks of a sweep, beside its scenario
 * @vary: each KEY=A,B,C, then NULL; may be NULL
 * @sbatch: options for sbatch, likewise
 * @directory: where to keep the runs, or NULL for a name made from the scenario
 * @report: where to write a web page, or NULL
 * @parallel: the most runs at once; 0 for one a core, or no limit under Slurm
 * @compare: add an axis for the variants of "cmstorm compare"
 * @slurm: run as a job array
 */
struct sweep_args {
	char **vary;
	char **sbatch;
	const char *directory;
	const char *report;
	int64_t parallel;
	bool compare;
	bool slurm;
};

/**
 * struct sweep - all of it
 * @args: what was asked
 * @axes: in the order of the command line
 * @n_axes: how many
 * @runs: the last axis changes fastest
 * @n_runs: how many
 * @jobs: struct sweep_job
 * @finished: how many of those have a result
 * @debug_guest: the jobs run with --debug-guest
 * @directory: as the user named it
 * @lock_fd: holds the directory against other sweeps, or -1
 */
struct sweep {
	const struct sweep_args *args;
	struct sweep_axis *axes;
	unsigned int n_axes;
	struct sweep_run *runs;
	unsigned int n_runs;
	GPtrArray *jobs;
	unsigned int finished;
	bool debug_guest;
	char *directory;
	int lock_fd;
};

/* Runs or resumes a sweep, and prints it. Returns an enum storm_exit, unless it sets @error. */
int sweep_execute(const struct sweep_args *sweep_args, const struct storm_args *args,
		  GError **error);

/**
 * sweep_new - lay out the grid, and find the bad input in all of its runs
 * @sweep_args: what is varied; it must outlive the sweep
 * @args: the scenario and the seed
 * @error: set on failure
 *
 * Return: the sweep, for sweep_free(), or NULL.
 */
struct sweep *sweep_new(const struct sweep_args *sweep_args, const struct storm_args *args,
			GError **error);
void sweep_free(struct sweep *sweep);

/* The value that an axis has in a run. */
const char *sweep_value(const struct sweep *sweep, unsigned int run, unsigned int axis);

/* A run's settings, as "KEY=A, KEY=B", for g_free(). */
char *sweep_label(const struct sweep *sweep, unsigned int run);

/**
 * sweep_open - make or lock the directory, read the finished jobs, and write out the others
 * @sweep: the sweep
 * @scenario: the scenario that the runs vary; another scenario's or guest's directory is refused
 * @error: set on failure
 *
 * Return: false on failure.
 */
bool sweep_open(struct sweep *sweep, const struct scenario *scenario, GError **error);

/* The path of a job's file with the suffix "ini", "json" or "log", for g_free(). */
char *sweep_job_path(const struct sweep *sweep, const struct sweep_job *job, const char *suffix);

/* Writes a file into the directory, whole or not at all. False, with @error set, on failure. */
bool sweep_write(const struct sweep *sweep, const char *name, const char *text, GError **error);

/* Takes in an unfinished job's result if it is there, and says so. Returns whether it was. */
bool sweep_collect(struct sweep *sweep, struct sweep_job *job);

/* The shell command, for g_free(), that writes a job's result and log in the sweep's directory. */
char *sweep_job_command(const struct sweep *sweep, const struct sweep_job *job);

/**
 * sweep_run_local - simulate the unfinished jobs on this machine, as many at once as fit
 * @sweep: an open sweep
 * @stop: blocked signals, on any of which it ends its processes and returns; SIGCHLD is blocked too
 * @error: set on failure; a job that fails only stays unfinished
 *
 * Return: 0, the signal that stopped it, or -1 with @error set.
 */
int sweep_run_local(struct sweep *sweep, const sigset_t *stop, GError **error);

/* As sweep_run_local(), as a job array. */
int sweep_run_slurm(struct sweep *sweep, const sigset_t *stop, GError **error);

/* A GSpawnChildSetupFunc for a child that must not outlive the sweep; @data points at its PID. */
void sweep_child_setup(void *data);

/* "held", "failed", or NULL for a run that is unfinished or has no [expect]. */
const char *sweep_expectation(const struct sweep_run *run);

/* All runs as text, for g_free(). */
char *sweep_to_csv(const struct sweep *sweep);
char *sweep_to_json(const struct sweep *sweep);

/* Fills a page, for which it simulates the worst run again. A failure is kept in the page. */
void sweep_to_page(const struct sweep *sweep, struct page *page);

#endif /* CMSTORM_SWEEP_H */
