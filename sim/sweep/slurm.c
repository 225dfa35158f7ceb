// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Runs a sweep's jobs as a Slurm job array. The nodes must see cmstorm and the
 * directory under the same paths as this host does.
 */
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "sweep/sweep.h"

#define SCRIPT "slurm.sh"
#define MAX_TASKS 1000		/* Slurm's MaxArraySize is 1001 unless a site changes it */
#define MAX_POLL_MS 10000	/* the controller serves a whole site */
#define MAX_POLL_FAILURES 10

/**
 * struct array - the job array
 * @name: unique, so that it can be cancelled before sbatch has told its ID
 * @env: without the variables that narrow what squeue and scancel see
 * @tasks: its size
 * @memory: the bytes to ask for, or 0
 */
struct array {
	char *name;
	char **env;
	unsigned int tasks;
	uint64_t memory;
};

static char **slurm_environment(void)
{
	g_auto(GStrv) names = g_listenv();
	char **env = g_get_environ();

	for (char **name = names; *name; name++)
		if (g_str_has_prefix(*name, "SQUEUE_") || g_str_has_prefix(*name, "SCANCEL_"))
			env = g_environ_unsetenv(env, *name);
	return g_environ_unsetenv(env, "SLURM_ARRAY_TASK_ID");
}

/* Its standard output, for g_free(); or NULL, with its complaint in @error. */
static char *call(const struct array *array, char **argv, GError **error)
{
	g_autofree char *complaint = NULL;
	g_autofree char *output = NULL;
	g_autoptr(GError) cause = NULL;
	pid_t self = getpid();
	int status;

	if (g_spawn_sync(NULL, argv, array->env, G_SPAWN_SEARCH_PATH, sweep_child_setup, &self,
			 &output, &complaint, &status, &cause) &&
	    g_spawn_check_exit_status(status, &cause))
		return g_steal_pointer(&output);
	error_broken(error, "%s failed: %s", argv[0],
		     complaint && *complaint ? g_strstrip(complaint) : cause->message);
	return NULL;
}

/* Without an array, all jobs are of task 0. */
static bool write_script(const struct sweep *sweep, const struct array *array, GError **error)
{
	g_autoptr(GString) script = g_string_new("#!/bin/sh\ntask=${SLURM_ARRAY_TASK_ID:-0} status=0\n");
	unsigned int count = 0;

	for (unsigned int i = 0; i < sweep->jobs->len; i++) {
		const struct sweep_job *job = sweep->jobs->pdata[i];
		g_autofree char *command = sweep_job_command(sweep, job);

		if (!job->result)
			g_string_append_printf(script, "[ $task != %u ] || %s || status=$?\n",
					       count++ % array->tasks, command);
	}
	return sweep_write(sweep, SCRIPT, g_string_append(script, "exit $status\n")->str, error);
}

/* Slurm reads a % in the directory too as a pattern, and takes out every backslash. */
static char *log_option(const char *directory)
{
	GString *option = g_string_new("--output=");

	if (strchr(directory, '\\'))
		return g_string_free(g_string_append(option, "/dev/null"), false);
	g_string_append_printf(option, "%s/slurm.log", directory);
	g_string_replace(option, "%", "%%", 0);
	return g_string_free(option, false);
}

static char *sbatch(const struct sweep *sweep, const struct array *array, GError **error)
{
	g_autofree char *directory = g_canonicalize_filename(sweep->directory, NULL);
	g_autoptr(GPtrArray) argv = g_ptr_array_new_with_free_func(g_free);

	g_ptr_array_add(argv, g_strdup("sbatch"));
	g_ptr_array_add(argv, log_option(directory));
	g_ptr_array_add(argv, g_strdup("--open-mode=append"));
	if (array->memory)
		g_ptr_array_add(argv,
				g_strdup_printf("--mem=%lluM",
						(unsigned long long)(array->memory >> 20) + 1));
	/* The last of an option counts: the user's override those above, and not those below. */
	for (char **option = sweep->args->sbatch; option && *option; option++)
		g_ptr_array_add(argv, g_strdup(*option));
	g_ptr_array_add(argv, g_strdup("--parsable"));
	g_ptr_array_add(argv, g_strconcat("--job-name=", array->name, NULL));
	g_ptr_array_add(argv, g_strconcat("--chdir=", directory, NULL));
	if (array->tasks > 1)
		g_ptr_array_add(argv, g_strdup_printf("--array=0-%u%%%u", array->tasks - 1,
						      (unsigned int)sweep->args->parallel ?: array->tasks));
	g_ptr_array_add(argv, g_build_filename(directory, SCRIPT, NULL));
	g_ptr_array_add(argv, NULL);
	return call(array, (char **)argv->pdata, error);
}

/* Only sbatch knows all of a site's limits. Returns whether a smaller request may pass. */
static bool shrink(struct array *array, const char *complaint)
{
	/* Where Slurm is not told the nodes' memory, it takes each to have 1 MB. */
	if (array->memory && g_regex_match_simple("Memory specification|mutually exclusive|MaxMem|MemLimit",
						  complaint, 0, 0)) {
		array->memory = 0;
		return true;
	}
	if (array->tasks == 1 ||
	    !g_regex_match_simple("job array|SubmitJob|job submit limit", complaint, 0, 0))
		return false;
	array->tasks /= 2;
	return true;
}

static bool submit(const struct sweep *sweep, struct array *array, GError **error)
{
	g_autofree char *id = NULL;

	while (write_script(sweep, array, error)) {
		id = sbatch(sweep, array, error);
		if (id || !shrink(array, (*error)->message))
			break;
		g_clear_error(error);
	}
	if (id)
		fprintf(stderr, "Slurm job %s is an array of %u\n", g_strstrip(id), array->tasks);
	return id;
}

static int await(struct sweep *sweep, const struct array *array, const sigset_t *stop,
		 GError **error)
{
	char *squeue[] = { "squeue", "--noheader", "--all", "--format=%i", "--name", array->name,
			   NULL };
	unsigned int failures = 0;

	for (long poll_ms = 500;; poll_ms = MIN(poll_ms * 9 / 8, MAX_POLL_MS)) {
		struct timespec pause = { poll_ms / 1000, poll_ms % 1000 * 1000000 };
		int signal = sigtimedwait(stop, NULL, &pause);
		g_autofree char *queued = signal > 0 ? NULL : call(array, squeue, error);

		for (unsigned int i = 0; i < sweep->jobs->len; i++) {
			struct sweep_job *job = sweep->jobs->pdata[i];

			if (!job->result)
				sweep_collect(sweep, job);
		}
		if (signal > 0)
			return signal;
		if (queued && !*queued)
			return 0;
		/* A controller that restarts keeps its jobs. */
		failures = queued ? 0 : failures + 1;
		if (failures == MAX_POLL_FAILURES)
			return -1;
		g_clear_error(error);
	}
}

static void leave_session(void *data G_GNUC_UNUSED)
{
	setsid();
}

/*
 * A shell that cancels the array when its input ends, which it does however
 * this process ends. Returns the descriptor to close, or -1.
 */
static int start_canceller(const struct array *array, GPid *pid, GError **error)
{
	char *argv[] = { "sh", "-c", "read -r line || exec scancel --name \"$0\"", array->name,
			 NULL };
	int fd;

	if (!g_spawn_async_with_pipes(NULL, argv, array->env,
				      G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
				      G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_CLOEXEC_PIPES,
				      leave_session, NULL, pid, &fd, NULL, NULL, error))
		return -1;
	return fd;
}

static int run_array(struct sweep *sweep, struct array *array, const sigset_t *stop, GError **error)
{
	GPid canceller;
	int fd = start_canceller(array, &canceller, error);
	int stopped_by = -1;
	bool submitted;

	if (fd < 0)
		return -1;
	submitted = submit(sweep, array, error);
	if (submitted)
		stopped_by = await(sweep, array, stop, error);
	if (!submitted || !stopped_by)
		dprintf(fd, "nothing to cancel\n");
	close(fd);
	waitpid(canceller, NULL, 0);
	return stopped_by;
}

int sweep_run_slurm(struct sweep *sweep, const sigset_t *stop, GError **error)
{
	g_autofree char *name = g_strdup_printf("cmstorm-%08x%08x", g_random_int(), g_random_int());
	g_auto(GStrv) env = slurm_environment();
	struct array array = { .name = name, .env = env };

	array.tasks = MIN(sweep->jobs->len - sweep->finished, MAX_TASKS);
	for (unsigned int i = 0; i < sweep->jobs->len; i++) {
		const struct sweep_job *job = sweep->jobs->pdata[i];

		if (!job->result)
			array.memory = MAX(array.memory, job->most_memory);
	}
	return run_array(sweep, &array, stop, error);
}
