// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Runs a sweep's jobs as child processes. */
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "engine/sandbox/cores.h"
#include "engine/sandbox/memory.h"
#include "sweep/sweep.h"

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

static bool start(const struct sweep *sweep, struct sweep_job *job, GError **error)
{
	g_autofree char *command = sweep_job_command(sweep, job);
	g_autofree char *line = g_strconcat("exec ", command, NULL);
	pid_t self = getpid();

	return g_spawn_async(sweep->directory, (char *[]){ "/bin/sh", "-c", line, NULL }, NULL,
			     G_SPAWN_DO_NOT_REAP_CHILD, sweep_child_setup, &self, &job->pid, error);
}

static bool has_room(const GPtrArray *running, const struct sweep_job *job, unsigned int parallel)
{
	uint64_t memory = job->memory;

	for (unsigned int i = 0; i < running->len; i++)
		memory += ((const struct sweep_job *)running->pdata[i])->memory;
	return !running->len || (running->len < parallel && memory <= memory_limit());
}

/* Takes in the jobs that have ended; with @flags 0, waits for all. */
static void reap(struct sweep *sweep, GPtrArray *running, int flags)
{
	for (unsigned int i = 0; i < running->len;) {
		if (waitpid(((struct sweep_job *)running->pdata[i])->pid, NULL, flags))
			sweep_collect(sweep, g_ptr_array_remove_index(running, i));
		else
			i++;
	}
}

static int work(struct sweep *sweep, GPtrArray *running, const sigset_t *stop, GError **error)
{
	unsigned int parallel = sweep->args->parallel ?: usable_cores(), next = 0;
	sigset_t awaited = *stop;

	sigaddset(&awaited, SIGCHLD);
	for (;;) {
		int signal;

		for (; next < sweep->jobs->len; next++) {
			struct sweep_job *job = sweep->jobs->pdata[next];

			if (job->result)
				continue;
			if (!has_room(running, job, parallel))
				break;
			if (!start(sweep, job, error))
				return -1;
			g_ptr_array_add(running, job);
		}
		if (!running->len)
			return 0;
		signal = sigwaitinfo(&awaited, NULL);
		if (signal > 0 && signal != SIGCHLD)
			return signal;
		reap(sweep, running, WNOHANG);
	}
}

int sweep_run_local(struct sweep *sweep, const sigset_t *stop, GError **error)
{
	g_autoptr(GPtrArray) running = g_ptr_array_new();
	int stopped_by = work(sweep, running, stop, error);

	for (unsigned int i = 0; i < running->len; i++)
		kill(((struct sweep_job *)running->pdata[i])->pid, SIGTERM);
	reap(sweep, running, 0);
	return stopped_by;
}
