// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Each process leads a session of its own, so that it and its descendants can
 * be ended as a group, and so that its signals to that group reach nobody else.
 *
 * A sandbox is emptied by the first of:
 *  - sandbox_free();
 *  - the handler of a signal that would end the owner, which then ends it;
 *  - the keeper, a process in yet another session that sleeps until the owner
 *    is gone. It sees the list of processes through shared memory.
 *
 * So all that empty() calls must be safe in a signal handler.
 */
#include "base/sandbox.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"

#define MAX_PROCESSES 8
#define MAX_FDS 16
#define WATCH_INTERVAL_MS 20
#define REMOVE_TRIES 100
#define LOG_TAIL_BYTES 4096
#define LOG_TAIL_LINES 12

struct process {
	pid_t pid;
	char name[32];
};

struct sandbox {
	struct sandbox *next;
	pid_t owner;
	pid_t keeper;
	bool emptied;
	unsigned int n_processes;
	struct process processes[MAX_PROCESSES];
	char dir[PATH_MAX];
};

static const int fatal_signals[] = { SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGPIPE,
				     SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ };
static struct sigaction former_actions[NSIG];

/* Changed only with signals blocked. After a fork it holds the parent's too: see @owner. */
static struct sandbox *sandboxes;

static void block_signals(sigset_t *former)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, former);
}

/* nftw() and readdir() allocate, which a signal handler must not. */
static bool remove_tree(int parent, const char *name)
{
	char entries[1024] __attribute__((__aligned__(8)));
	const struct dirent64 *entry;
	ssize_t size;
	int dir;

	if (!unlinkat(parent, name, 0) || errno == ENOENT)
		return true;
	dir = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (dir < 0)
		return false;
	while ((size = getdents64(dir, entries, sizeof(entries))) > 0) {
		for (ssize_t at = 0; at < size; at += entry->d_reclen) {
			entry = (const struct dirent64 *)(entries + at);
			if (strcmp(entry->d_name, ".") && strcmp(entry->d_name, ".."))
				remove_tree(dir, entry->d_name);
		}
	}
	close(dir);
	return !unlinkat(parent, name, AT_REMOVEDIR);
}

static void reap(pid_t which)
{
	while (waitpid(which, NULL, __WALL) > 0 || errno == EINTR)
		;
}

static void empty(struct sandbox *box)
{
	if (box->emptied)
		return;
	for (unsigned int i = 0; i < box->n_processes; i++)
		kill(-box->processes[i].pid, SIGKILL);
	/* The owner is a subreaper, so this waits for the whole group. */
	for (unsigned int i = 0; i < box->n_processes; i++)
		reap(-box->processes[i].pid);
	/* The keeper cannot wait, and a dying process may yet finish making a file. */
	for (int i = 0; i < REMOVE_TRIES && !remove_tree(AT_FDCWD, box->dir); i++)
		poll(NULL, 0, 10);
	box->emptied = true;
	if (box->owner == getpid()) {
		kill(box->keeper, SIGKILL);
		reap(box->keeper);
	}
}

static void on_fatal_signal(int number)
{
	int saved_errno = errno;

	for (struct sandbox *box = sandboxes; box; box = box->next)
		if (box->owner == getpid())
			empty(box);
	sigaction(number, &former_actions[number], NULL);
	raise(number);
	errno = saved_errno;
}

static void catch_signals(void)
{
	struct sigaction action = { .sa_handler = on_fatal_signal }, now;
	static bool caught;

	/* If it were ignored, a dead child's ID could be reused before its group is ended. */
	if (!sigaction(SIGCHLD, NULL, &now) && now.sa_handler == SIG_IGN)
		signal(SIGCHLD, SIG_DFL);
	/* A handler that is installed later may pass the signal on to this one. */
	if (caught)
		return;
	caught = true;
	sigfillset(&action.sa_mask);
	for (size_t i = 0; i < G_N_ELEMENTS(fatal_signals); i++) {
		int number = fatal_signals[i];

		sigaction(number, NULL, &former_actions[number]);
		if (former_actions[number].sa_handler != SIG_IGN)
			sigaction(number, &action, NULL);
	}
}

static G_NORETURN void report_errno(int report)
{
	int failure = errno;

	_exit(write(report, &failure, sizeof(failure)) < 0 ? 126 : 127);
}

/* Returns the errno that a new child sent, or 0 once it has closed the pipe in silence. */
static int await_report(const int report[2])
{
	int failure = 0;

	close(report[1]);
	if (TEMP_FAILURE_RETRY(read(report[0], &failure, sizeof(failure))) < 0)
		failure = errno;
	close(report[0]);
	return failure;
}

/* The keeper makes the folder, so that there is no moment at which nobody would remove it. */
static G_NORETURN void keep(struct sandbox *box, int report)
{
	sigset_t wake;

	setsid();
	/* Under another name it survives "killall -9 cmstorm". */
	prctl(PR_SET_NAME, "storm-keeper");
	prctl(PR_SET_PDEATHSIG, SIGHUP);
	if (!g_mkdtemp(box->dir))
		report_errno(report);
	/* Standard error stays open: whoever reads it to its end has waited for the clean-up. */
	close(report);
	close(STDIN_FILENO);
	close(STDOUT_FILENO);
	closefrom(STDERR_FILENO + 1);

	sigemptyset(&wake);
	sigaddset(&wake, SIGHUP);
	while (getppid() == box->owner)
		sigwaitinfo(&wake, NULL);
	empty(box);
	_exit(0);
}

static int start_keeper(struct sandbox *box)
{
	int report[2], failure;
	pid_t pid;

	if (pipe2(report, O_CLOEXEC))
		return errno;
	pid = fork();
	if (!pid)
		keep(box, report[1]);
	failure = pid < 0 ? errno : 0;
	failure = await_report(report) ?: failure;
	if (failure && pid > 0)
		reap(pid);
	box->keeper = pid;
	return failure;
}

struct sandbox *sandbox_new(GError **error)
{
	const char *tmpdir = g_getenv("TMPDIR");
	g_autofree char *parent = g_canonicalize_filename(tmpdir && *tmpdir ? tmpdir : "/tmp", NULL);
	struct sandbox *box;
	sigset_t mask;
	int failure;

	box = mmap(NULL, sizeof(*box), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (box == MAP_FAILED) {
		g_set_error(error, STORM_ERROR, STORM_EXIT_BROKEN, "out of memory");
		return NULL;
	}
	box->owner = getpid();
	g_snprintf(box->dir, sizeof(box->dir), "%s/cmstorm-XXXXXX", parent);
	prctl(PR_SET_CHILD_SUBREAPER, 1);

	block_signals(&mask);
	catch_signals();
	failure = start_keeper(box);
	if (!failure) {
		box->next = sandboxes;
		sandboxes = box;
	}
	sigprocmask(SIG_SETMASK, &mask, NULL);
	if (!failure)
		return box;
	g_set_error(error, STORM_ERROR, STORM_EXIT_BROKEN,
		    "cannot make a working folder in %s: %s; set TMPDIR to another place", parent,
		    g_strerror(failure));
	munmap(box, sizeof(*box));
	return NULL;
}

const char *sandbox_dir(const struct sandbox *box)
{
	return box->dir;
}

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
		report_errno(report);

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
	report_errno(fds[count - 1]);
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
		return EINTR;
	if (!program)
		return access(command->argv[0], F_OK) ? ENOENT : EACCES;
	if (pipe2(report, O_CLOEXEC))
		return errno;
	g_strlcpy(box->processes[index].name, command->name, sizeof(box->processes[index].name));
	*pid = fork();
	if (!*pid)
		become(box, command, program, env, report[1]);
	failure = *pid < 0 ? errno : 0;
	failure = await_report(report) ?: failure;
	if (failure && *pid > 0) {
		box->n_processes = index;
		reap(*pid);
	}
	return failure;
}

int sandbox_spawn(struct sandbox *box, const struct sandbox_command *command, GError **error)
{
	sigset_t mask;
	pid_t pid = -1;
	int failure;

	block_signals(&mask);
	failure = start_process(box, command, &pid);
	sigprocmask(SIG_SETMASK, &mask, NULL);
	if (!failure)
		return pid;
	g_set_error(error, STORM_ERROR, STORM_EXIT_BROKEN, "cannot start %s (%s): %s",
		    command->name, command->argv[0], g_strerror(failure));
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
static bool is_alive(const struct sandbox *box, pid_t pid, const char *name, GError **error)
{
	g_autofree char *tail = NULL;
	siginfo_t info = {};

	if (!waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) && !info.si_pid)
		return true;
	tail = sandbox_log_tail(box, name);
	if (info.si_code == CLD_KILLED || info.si_code == CLD_DUMPED)
		g_set_error(error, STORM_ERROR, STORM_EXIT_BROKEN, "%s died of signal %d (%s)%s",
			    name, info.si_status, g_strsignal(info.si_status), tail);
	else
		g_set_error(error, STORM_ERROR, STORM_EXIT_BROKEN, "%s exited with status %d%s",
			    name, info.si_status, tail);
	return false;
}

static bool all_alive(GError **error)
{
	for (const struct sandbox *box = sandboxes; box; box = box->next) {
		if (box->owner != getpid())
			continue;
		if (box->emptied) {
			g_set_error(error, STORM_ERROR, STORM_EXIT_BROKEN, "interrupted");
			return false;
		}
		for (unsigned int i = 0; i < box->n_processes; i++)
			if (!is_alive(box, box->processes[i].pid, box->processes[i].name, error))
				return false;
		if (!is_alive(box, box->keeper, "storm-keeper", error))
			return false;
	}
	return true;
}

/* The timeout is counted in slices, not by the clock, so that Ctrl-Z does not use it up. */
int sandbox_wait(struct sandbox *box G_GNUC_UNUSED, int fd, int timeout_ms, GError **error)
{
	struct pollfd watched = { .fd = fd, .events = POLLIN };
	static gint64 next_watch_us;
	bool readable;

	do {
		int slice_ms = MIN((unsigned int)timeout_ms, WATCH_INTERVAL_MS);
		gint64 now_us;

		readable = poll(&watched, 1, slice_ms) > 0;
		now_us = g_get_monotonic_time();
		if (!readable || now_us >= next_watch_us) {
			next_watch_us = now_us + WATCH_INTERVAL_MS * 1000;
			/* What a process wrote before it died is still worth reading. */
			if (!(readable && (watched.revents & POLLHUP)) && !all_alive(error))
				return -1;
		}
		if (timeout_ms > 0)
			timeout_ms -= slice_ms;
	} while (!readable && timeout_ms);
	return readable;
}

void sandbox_free(struct sandbox *box)
{
	struct sandbox **link = &sandboxes;
	sigset_t mask;

	if (!box)
		return;
	block_signals(&mask);
	if (box->owner == getpid())
		empty(box);
	while (*link != box)
		link = &(*link)->next;
	*link = box->next;
	munmap(box, sizeof(*box));
	sigprocmask(SIG_SETMASK, &mask, NULL);
}
