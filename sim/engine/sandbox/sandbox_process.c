// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Starts a sandbox's process, and says how it has died. */
#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/value.h"
#include "engine/sandbox/sandbox_private.h"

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
	box->pid = getpid();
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

static char *log_path(const struct sandbox *box)
{
	return g_strdup_printf("%s/%s.log", box->dir, box->name);
}

static bool start_process(struct sandbox *box, const struct sandbox_command *command, GError **error)
{
	g_auto(GStrv) env = environment_with(command->env);
	g_autofree char *path = log_path(box);
	int log = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
	const int target = STDERR_FILENO + 1;
	bool started;

	if (log < 0)
		return error_broken(error, "%s", g_strerror(errno));
	started = g_spawn_async_with_pipes_and_fds(box->dir, command->argv, (const char *const *)env,
						   G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
						   enter, box, command->stdin_fd ?: -1, log, log,
						   &command->fd, &target, !!command->fd, NULL, NULL,
						   NULL, NULL, error);
	close(log);
	return started;
}

int sandbox_spawn(struct sandbox *box, const struct sandbox_command *command, GError **error)
{
	g_autoptr(GError) cause = NULL;
	sigset_t mask;

	g_assert(!box->pid);
	box->name = command->name;
	box->apart = command->apart;
	sandbox_block_signals(&mask);
	if (!start_process(box, command, &cause)) {
		error_broken(error, "cannot start %s: %s", box->name, cause->message);
		box->pid = 0;
	}
	sigprocmask(SIG_SETMASK, &mask, NULL);
	return box->pid ?: -1;
}

long long sandbox_cpu_ns(const struct sandbox *box)
{
	struct timespec used = {};
	clockid_t clock;

	if (!clock_getcpuclockid(box->pid, &clock))
		clock_gettime(clock, &used);
	return used.tv_sec * NS_PER_S + used.tv_nsec;
}

bool sandbox_fail(const struct sandbox *box, const char *what, GError **error)
{
	g_autofree char *path = log_path(box);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	g_autoptr(GString) tail = g_string_new(NULL);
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
	return error_broken(error, "%s%s", what, tail->str);
}

/* A dead process is left a zombie, which keeps its group's ID from being reused. */
static bool is_alive(const struct sandbox *box, pid_t pid, const char *name, GError **error)
{
	g_autofree char *what = NULL;
	siginfo_t info = {};
	struct statvfs disk;

	if (!waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) && !info.si_pid)
		return true;
	/* OpenSM then exits with status 0, and has no room to say why. */
	if (!statvfs(box->dir, &disk) && disk.f_blocks && !disk.f_bavail)
		return error_broken(error, "%s has stopped: no space is left in %s; set TMPDIR to another directory",
				    name, g_get_tmp_dir());
	if (info.si_code == CLD_KILLED || info.si_code == CLD_DUMPED)
		what = g_strdup_printf("%s died of signal %d (%s)", name, info.si_status,
				       g_strsignal(info.si_status));
	else
		what = g_strdup_printf("%s exited with status %d", name, info.si_status);
	return pid == box->pid ? sandbox_fail(box, what, error) : error_broken(error, "%s", what);
}

bool sandbox_is_alive(const struct sandbox *box, GError **error)
{
	if (box->emptied)
		return error_broken(error, "interrupted");
	return (!box->pid || is_alive(box, box->pid, box->name, error)) &&
	       is_alive(box, box->keeper, "storm-keeper", error);
}
