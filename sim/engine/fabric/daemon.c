// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "engine/fabric/daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#include "base/error.h"

#define LONGEST_PAUSE_MS 20

/* More than an idle OpenSM's timers use within the patience. */
#define SIGN_OF_WORK_NS 20000000

char *daemon_find(const char *name, GError **error)
{
	static const char *const directories[] = { "", "/usr/local/sbin/", "/usr/sbin/", "/sbin/" };

	for (size_t i = 0; i < G_N_ELEMENTS(directories); i++) {
		g_autofree char *candidate = g_strconcat(directories[i], name, NULL);
		char *path = g_find_program_in_path(candidate);

		if (path)
			return path;
	}
	error_broken(error, "cannot find %s; install the package %s", name,
		     g_str_equal(name, "ibsim") ? "ibsim-utils" : name);
	return NULL;
}

bool daemon_start(struct daemon *daemon, const char **argv, const char *const *env,
		  const char *input, GError **error)
{
	struct sandbox_command command = { .name = *argv, .argv = argv, .env = env };
	g_autofree char *program = daemon_find(*argv, error);
	g_autofree char *path = NULL;
	int pid;

	*daemon = (struct daemon){ .name = *argv, .box = program ? sandbox_new(error) : NULL };
	if (!daemon->box)
		return false;
	path = g_build_filename(sandbox_dir(daemon->box), DAEMON_INPUT, NULL);
	if (!g_file_set_contents_full(path, input, -1, G_FILE_SET_CONTENTS_NONE, 0600, error))
		return false;
	if (pipe2(daemon->console, O_CLOEXEC))
		return daemon_fail_errno("make a pipe", error);
	*argv = program;
	command.stdin_fd = daemon->console[0];
	pid = sandbox_spawn(daemon->box, &command, error);
	/* It then lets a sender finish a batch before it takes the CPU. Failing costs only time. */
	if (pid > 0)
		sched_setscheduler(pid, SCHED_BATCH, &(struct sched_param){});
	return pid > 0;
}

void daemon_stop(struct daemon *daemon)
{
	sandbox_free(daemon->box);
	if (daemon->console[1]) {
		close(daemon->console[0]);
		close(daemon->console[1]);
	}
}

bool daemon_tell(const struct daemon *daemon, const char *line, GError **error)
{
	return dprintf(daemon->console[1], "%s\n", line) > 0 ||
	       error_broken(error, "cannot write to %s's console: %s", daemon->name, g_strerror(errno));
}

bool daemon_pause(const struct daemon *daemon, struct daemon_watch *watch, GError **error)
{
	int pause_ms = MIN(1 + watch->waited_ms / 32, LONGEST_PAUSE_MS);
	g_autofree char *what = NULL;
	long long cpu_ns;

	if (sandbox_wait(daemon->box, -1, pause_ms, error) < 0)
		return false;
	watch->waited_ms += pause_ms;
	cpu_ns = sandbox_cpu_ns(daemon->box);
	if (!cpu_ns || cpu_ns >= watch->cpu_ns + SIGN_OF_WORK_NS) {
		watch->cpu_ns = cpu_ns;
		watch->worked_at_ms = watch->waited_ms;
	}
	if (watch->waited_ms - watch->worked_at_ms < DAEMON_PATIENCE_S * 1000LL)
		return true;
	what = g_strdup_printf("%s has done nothing for %d s", daemon->name, DAEMON_PATIENCE_S);
	return sandbox_fail(daemon->box, what, error);
}

bool daemon_fail_errno(const char *action, GError **error)
{
	return error_broken(error, "cannot %s: %s", action, g_strerror(errno));
}
