// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "engine/fabric/daemon.h"

#include <errno.h>
#include <sched.h>

#include "base/error.h"

#define LONGEST_PAUSE_MS 20

/* More than an idle OpenSM's timers use within the patience. */
#define SIGN_OF_WORK_MS 20

bool daemon_pause(struct daemon_watch *watch, GError **error)
{
	int pause_ms = MIN(1 + watch->waited_ms / 32, LONGEST_PAUSE_MS);
	g_autofree char *what = NULL;
	long long cpu_ms;

	if (sandbox_wait(watch->box, -1, pause_ms, error) < 0)
		return false;
	watch->waited_ms += pause_ms;
	cpu_ms = sandbox_cpu_ns(watch->box) / 1000000;
	if (cpu_ms >= watch->cpu_ms + SIGN_OF_WORK_MS) {
		watch->cpu_ms = cpu_ms;
		watch->worked_at_ms = watch->waited_ms;
	}
	if (watch->waited_ms - watch->worked_at_ms < DAEMON_PATIENCE_S * 1000LL)
		return true;
	what = g_strdup_printf("%s has done nothing for %d s", watch->name, DAEMON_PATIENCE_S);
	return sandbox_fail(watch->box, what, error);
}

char *daemon_find(const char *program, const char *package, GError **error)
{
	static const char *const directories[] = { "", "/usr/local/sbin/", "/usr/sbin/", "/sbin/" };

	for (size_t i = 0; i < G_N_ELEMENTS(directories); i++) {
		g_autofree char *name = g_strconcat(directories[i], program, NULL);
		char *path = g_find_program_in_path(name);

		if (path)
			return path;
	}
	g_set_error(error, STORM_ERROR, STORM_EXIT_BROKEN,
		    "cannot find %s; install the package %s", program, package);
	return NULL;
}

int daemon_spawn(struct sandbox *box, const struct sandbox_command *command, GError **error)
{
	int pid = sandbox_spawn(box, command, error);

	/* It then lets a sender finish a batch before it takes the CPU. Failing costs only time. */
	if (pid > 0)
		sched_setscheduler(pid, SCHED_BATCH, &(struct sched_param){});
	return pid;
}

bool daemon_write_file(const struct sandbox *box, const char *name, const char *contents,
		       GError **error)
{
	g_autofree char *path = g_build_filename(sandbox_dir(box), name, NULL);
	g_autoptr(GError) cause = NULL;

	if (g_file_set_contents_full(path, contents, -1, G_FILE_SET_CONTENTS_NONE, 0600, &cause))
		return true;
	g_set_error_literal(error, STORM_ERROR, STORM_EXIT_BROKEN, cause->message);
	return false;
}

bool daemon_fail_errno(const char *action, GError **error)
{
	const char *cause = g_strerror(errno);

	g_set_error(error, STORM_ERROR, STORM_EXIT_BROKEN, "cannot %s: %s", action, cause);
	return false;
}
