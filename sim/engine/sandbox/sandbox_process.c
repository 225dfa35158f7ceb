// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Starts a sandbox's processes, and says how one has died. */
#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "engine/sandbox/sandbox_private.h"

#define MAX_FDS 16
#define LOG_TAIL_BYTES 4096
#define LOG_TAIL_LINES 12

void sandbox_block_signals(sigset_t *former)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, former);
}

/* Runs in the child, before it can have a descendant. */
static void enter(void *data)
{
	struct sandbox *box = data;
	sigset_t none;

	setsid();
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != box->owner)
		_exit(127);
	box->processes[box->n_processes++].pid = getpid();
	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

static char **environment_with(const char *const *settings)
{
	char **env = g_get_environ();

	for (; settings && *settings; settings++) {
		g_auto(GStrv) parts = g_strsplit(*settings, "=", 2);

		env = g_environ_setenv(env, parts[0], parts[1] ?: "", true);
	}
	return env;
}

static bool start_process(struct sandbox *box, const struct sandbox_command *command, int log,
			  pid_t *pid, GError **error)
{
	g_auto(GStrv) env = environment_with(command->env);
	unsigned int index = box->n_processes;
	int targets[MAX_FDS];

	g_assert(index < MAX_PROCESSES && command->n_fds <= MAX_FDS);
	if (log < 0 || box->emptied)
		return error_broken(error, "%s", g_strerror(log < 0 ? errno : EINTR));
	for (int i = 0; i < MAX_FDS; i++)
		targets[i] = STDERR_FILENO + 1 + i;
	g_strlcpy(box->processes[index].name, command->name, sizeof(box->processes[index].name));
	if (g_spawn_async_with_pipes_and_fds(box->dir, command->argv, (const char *const *)env,
					     G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, enter,
					     box, command->stdin_fd ?: -1, log, log, command->fds,
					     targets, command->n_fds, pid, NULL, NULL, NULL, error))
		return true;
	box->n_processes = index;
	return false;
}

int sandbox_spawn(struct sandbox *box, const struct sandbox_command *command, GError **error)
{
	g_autofree char *path = g_strdup_printf("%s/%s.log", box->dir, command->name);
	int log = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
	g_autoptr(GError) cause = NULL;
	sigset_t mask;
	pid_t pid = -1;

	sandbox_block_signals(&mask);
	if (!start_process(box, command, log, &pid, &cause)) {
		error_broken(error, "cannot start %s: %s", command->name, cause->message);
		pid = -1;
	}
	sigprocmask(SIG_SETMASK, &mask, NULL);
	if (log >= 0)
		close(log);
	return pid;
}

char *sandbox_log_tail(const struct sandbox *box, const char *name)
{
	g_autofree char *path = g_strdup_printf("%s/%s.log", box->dir, name);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	GString *tail = g_string_new(NULL);
	g_autofree char *valid = NULL;
	char bytes[LOG_TAIL_BYTES];
	g_auto(GStrv) lines = NULL;
	ssize_t size = 0;
	int count;

	if (fd >= 0) {
		off_t end = lseek(fd, 0, SEEK_END);

		size = pread(fd, bytes, sizeof(bytes), MAX(end - LOG_TAIL_BYTES, 0));
		close(fd);
	}
	valid = g_utf8_make_valid(bytes, MAX(size, 0));
	lines = g_strsplit(g_strchomp(valid), "\n", -1);
	count = g_strv_length(lines);
	if (count)
		g_string_append(tail, "; its log ends:");
	for (int i = MAX(count - LOG_TAIL_LINES, 0); i < count; i++)
		g_string_append_printf(tail, "\n  %s", g_strchomp(lines[i]));
	return g_string_free(tail, false);
}

/* A dead process is left a zombie, which keeps its group's ID from being reused. */
bool sandbox_is_alive(const struct sandbox *box, pid_t pid, const char *name, GError **error)
{
	g_autofree char *tail = NULL;
	siginfo_t info = {};
	struct statvfs disk;

	if (!waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) && !info.si_pid)
		return true;
	/* OpenSM then exits with status 0, and has no room to say why. */
	if (!statvfs(box->dir, &disk) && disk.f_blocks && !disk.f_bavail)
		return error_broken(error, "%s has stopped: no space is left in %s; set TMPDIR to another directory",
				    name, g_get_tmp_dir());
	tail = sandbox_log_tail(box, name);
	if (info.si_code == CLD_KILLED || info.si_code == CLD_DUMPED)
		g_set_error(error, STORM_ERROR, STORM_EXIT_BROKEN, "%s died of signal %d (%s)%s",
			    name, info.si_status, g_strsignal(info.si_status), tail);
	else
		g_set_error(error, STORM_ERROR, STORM_EXIT_BROKEN, "%s exited with status %d%s",
			    name, info.si_status, tail);
	return false;
}
