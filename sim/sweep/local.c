// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Runs a sweep's jobs as child processes. */
#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "engine/sandbox/memory.h"
#include "sweep/sweep.h"

struct worker {
	struct sweep_job *job;
	GPid pid;
};

struct pool {
	struct sweep *sweep;
	GArray *workers;
	uint64_t memory;
};

void sweep_child_setup(void *data)
{
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGTERM, SIG_DFL);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (getppid() != *(pid_t *)data)
		_exit(STORM_EXIT_BROKEN);
}

static int create(const struct sweep *sweep, const struct sweep_job *job, const char *suffix,
		  GError **error)
{
	g_autofree char *path = sweep_job_path(sweep, job, suffix);
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);

	if (fd < 0)
		error_broken(error, "%s: %s", path, g_strerror(errno));
	return fd;
}

static bool start(struct pool *pool, struct sweep_job *job, GError **error)
{
	g_auto(GStrv) argv = sweep_job_command(pool->sweep, job);
	int out = create(pool->sweep, job, "json", error);
	int log = out < 0 ? -1 : create(pool->sweep, job, "log", error);
	struct worker worker = { .job = job };
	pid_t self = getpid();
	bool started = log >= 0 &&
		       g_spawn_async_with_fds(pool->sweep->directory, argv, NULL,
					      G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH,
					      sweep_child_setup, &self, &worker.pid, -1, out, log,
					      error);

	if (out >= 0)
		close(out);
	if (log >= 0)
		close(log);
	if (started) {
		g_array_append_val(pool->workers, worker);
		pool->memory += job->memory;
	}
	return started;
}

static bool has_room(const struct pool *pool, const struct sweep_job *job, unsigned int parallel)
{
	return !pool->workers->len ||
	       (pool->workers->len < parallel && pool->memory + job->memory <= memory_limit());
}

/* Takes in the workers that have ended; with @flags 0, waits for all. */
static void reap(struct pool *pool, int flags)
{
	for (unsigned int i = 0; i < pool->workers->len;) {
		const struct worker *worker = &g_array_index(pool->workers, struct worker, i);

		if (!waitpid(worker->pid, NULL, flags)) {
			i++;
			continue;
		}
		sweep_collect(pool->sweep, worker->job);
		pool->memory -= worker->job->memory;
		g_array_remove_index(pool->workers, i);
	}
}

static int work(struct pool *pool, unsigned int parallel, const sigset_t *stop, GError **error)
{
	const GPtrArray *jobs = pool->sweep->jobs;
	sigset_t awaited = *stop;
	unsigned int next = 0;

	sigaddset(&awaited, SIGCHLD);
	for (;;) {
		int signal;

		for (; next < jobs->len; next++) {
			struct sweep_job *job = jobs->pdata[next];

			if (job->result)
				continue;
			if (!has_room(pool, job, parallel))
				break;
			if (!start(pool, job, error))
				return -1;
		}
		if (!pool->workers->len)
			return 0;
		signal = sigwaitinfo(&awaited, NULL);
		if (signal > 0 && signal != SIGCHLD)
			return signal;
		reap(pool, WNOHANG);
	}
}

int sweep_run_local(struct sweep *sweep, unsigned int parallel, const sigset_t *stop,
		    GError **error)
{
	g_autoptr(GArray) workers = g_array_new(false, false, sizeof(struct worker));
	struct pool pool = { .sweep = sweep, .workers = workers };
	int stopped_by = work(&pool, parallel, stop, error);

	for (unsigned int i = 0; i < workers->len; i++)
		kill(g_array_index(workers, struct worker, i).pid, SIGTERM);
	reap(&pool, 0);
	return stopped_by;
}
