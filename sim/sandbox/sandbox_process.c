// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Starts a sandbox's processes, and says how one has died. */
#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "sandbox/sandbox_private.h"

#define MAX_FDS 16
#define LOG_TAIL_BYTES 4096
#define LOG_TAIL_LINES 12

/* Puts each of @fds at its index, and closes the rest. The last is closed by exec. */
static bool arrange_fds(int *fds, int count)
{
	for (int i = 0; i < count; i++) {
		int moved = fcntl(fds[i], F_DUPFD, count);

		if (moved < 0)
			return false;
		fds[i] = moved;
	}
	for (int i = 0; i < count; i++)
		if (dup3(fds[i], i, i == count - 1 ? O_CLOEXEC : 0) < 0)
			return false;
	closefrom(count);
	fds[count - 1] = count - 1;
	return true;
}

static G_NORETURN void become(struct sandbox *box, const struct sandbox_command *command,
			      const char *program, char **env, int report)
{
	struct process *process = &box->processes[box->n_processes];
	char log[sizeof(process->name) + sizeof(".log")];
	int fds[3 + MAX_FDS + 1], count = 0;
	sigset_t none;

	setsid();
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != box->owner)
		_exit(127);
	process->pid = getpid();
	box->n_processes++;
	if (chdir(box->dir))
		sandbox_report_errno(report);

	g_snprintf(log, sizeof(log), "%s.log", process->name);
	fds[count++] = command->stdin_fd ?: open("/dev/null", O_RDONLY);
	fds[count++] = open(log, O_WRONLY | O_CREAT | O_APPEND, 0600);
	fds[count++] = fds[STDOUT_FILENO];
	for (unsigned int i = 0; i < command->n_fds; i++)
		fds[count++] = command->fds[i];
	fds[count++] = report;
	if (arrange_fds(fds, count)) {
		for (int number = 1; number < NSIG; number++)
			signal(number, SIG_DFL);
		sigemptyset(&none);
		sigprocmask(SIG_SETMASK, &none, NULL);
		execve(program, (char *const *)command->argv, env);
	}
	sandbox_report_errno(fds[count - 1]);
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

static int start_process(struct sandbox *box, const struct sandbox_command *command, pid_t *pid)
{
	g_autofree char *program = g_find_program_in_path(command->argv[0]);
	g_auto(GStrv) env = environment_with(command->env);
	unsigned int index = box->n_processes;
	int report[2], failure;

	g_assert(index < MAX_PROCESSES && command->n_fds <= MAX_FDS);
	if (box->emptied)
		return -EINTR;
	if (!program)
		return access(command->argv[0], F_OK) ? -ENOENT : -EACCES;
	if (pipe2(report, O_CLOEXEC))
		return -errno;
	g_strlcpy(box->processes[index].name, command->name, sizeof(box->processes[index].name));
	*pid = fork();
	if (!*pid)
		become(box, command, program, env, report[1]);
	failure = *pid < 0 ? -errno : 0;
	failure = sandbox_await_report(report) ?: failure;
	if (failure && *pid > 0) {
		box->n_processes = index;
		sandbox_reap(*pid);
	}
	return failure;
}

int sandbox_spawn(struct sandbox *box, const struct sandbox_command *command, GError **error)
{
	sigset_t mask;
	pid_t pid = -1;
	int failure;

	sandbox_block_signals(&mask);
	failure = start_process(box, command, &pid);
	sigprocmask(SIG_SETMASK, &mask, NULL);
	if (!failure)
		return pid;
	g_set_error(error, STORM_ERROR, STORM_EXIT_BROKEN, "cannot start %s (%s): %s",
		    command->name, command->argv[0], g_strerror(-failure));
	return -1;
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
