// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Each process leads a session of its own, so that it and its descendants can
 * be ended as a group, and so that its signals to that group reach nobody else.
 *
 * A sandbox is emptied by the first of:
 *  - sandbox_free();
 *  - the handler of a signal that would end the owner, which then ends it;
 *  - the keeper, a process in yet another session that sleeps until the owner
 *    is gone. It sees the process's ID through shared memory.
 *
 * So all that empty() calls must be safe in a signal handler.
 */
#include "engine/sandbox/sandbox.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdalign.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "engine/sandbox/sandbox_private.h"

#define WATCH_INTERVAL_MS 20
#define REMOVE_TRIES 100

static const int fatal_signals[] = { SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGPIPE,
				     SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ };
static struct sigaction former_actions[NSIG];

/* Changed only with signals blocked. After a fork it holds the parent's too: see @owner. */
static struct sandbox *sandboxes;

/* nftw() and readdir() allocate, which a signal handler must not. */
static bool remove_tree(int parent, const char *name)
{
	alignas(struct dirent64) char entries[1024];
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

/* Waits for all children that @which selects, as in waitpid(). */
static void reap(pid_t which)
{
	while (waitpid(which, NULL, __WALL) > 0 || errno == EINTR)
		;
}

static void empty(struct sandbox *box)
{
	if (box->emptied)
		return;
	if (box->pid) {
		kill(-box->pid, SIGKILL);
		/* The owner is a subreaper, so this waits for the whole group. */
		reap(-box->pid);
	}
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

/* The keeper makes the directory, so that there is no moment at which nobody would remove it. */
static G_NORETURN void keep(struct sandbox *box, int report)
{
	sigset_t wake;

	setsid();
	/* Under another name it survives "killall -9 cmstorm". */
	prctl(PR_SET_NAME, "storm-keeper");
	prctl(PR_SET_PDEATHSIG, SIGHUP);
	if (!g_mkdtemp(box->dir))
		_exit(write(report, &errno, sizeof(errno)) < 0);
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
		return -errno;
	pid = fork();
	if (!pid)
		keep(box, report[1]);
	failure = pid < 0 ? errno : 0;
	close(report[1]);
	if (read(report[0], &failure, sizeof(failure)) < 0)
		failure = errno;
	close(report[0]);
	if (failure && pid > 0)
		reap(pid);
	box->keeper = pid;
	return -failure;
}

struct sandbox *sandbox_new(GError **error)
{
	const char *tmpdir = g_getenv("TMPDIR");
	g_autofree char *parent =
		g_canonicalize_filename(tmpdir && *tmpdir ? tmpdir : "/tmp", NULL);
	struct sandbox *box;
	sigset_t mask;
	int failure;

	box = mmap(NULL, sizeof(*box), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (box == MAP_FAILED) {
		error_broken(error, "out of memory");
		return NULL;
	}
	box->owner = getpid();
	g_snprintf(box->dir, sizeof(box->dir), "%s/cmstorm-XXXXXX", parent);
	prctl(PR_SET_CHILD_SUBREAPER, 1);

	sandbox_block_signals(&mask);
	catch_signals();
	failure = start_keeper(box);
	if (!failure) {
		box->next = sandboxes;
		sandboxes = box;
	}
	sigprocmask(SIG_SETMASK, &mask, NULL);
	if (!failure)
		return box;
	error_broken(error, "cannot make a working directory in %s: %s; set TMPDIR to another place",
		     parent, g_strerror(-failure));
	munmap(box, sizeof(*box));
	return NULL;
}

const char *sandbox_dir(const struct sandbox *box)
{
	return box->dir;
}

static bool all_alive(const struct sandbox *own, GError **error)
{
	for (const struct sandbox *box = sandboxes; box; box = box->next)
		if (box->owner == getpid() && (!box->apart || box == own) && !sandbox_is_alive(box, error))
			return false;
	return true;
}

/* The timeout is counted in slices, not by the clock, so that Ctrl-Z does not use it up. */
int sandbox_wait(struct sandbox *box, int fd, int timeout_ms, GError **error)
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
			if (!(readable && (watched.revents & POLLHUP)) && !all_alive(box, error))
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
	sandbox_block_signals(&mask);
	if (box->owner == getpid())
		empty(box);
	while (*link != box)
		link = &(*link)->next;
	*link = box->next;
	munmap(box, sizeof(*box));
	sigprocmask(SIG_SETMASK, &mask, NULL);
}
