// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* However a sandbox's owner ends, its processes, their descendants and its directory go. */
#include <fcntl.h>
#include <poll.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/error.h"
#include "engine/sandbox/sandbox.h"

#define PATIENCE_MS 20000

/* Makes files and a descendant, signals its whole group as a UML kernel does, and says so. */
#define UNRULY "trap '' TERM INT HUP; mkdir -p a/b; : >a/b/c; sleep 600 & kill 0; echo >&3; wait"

static char *tmpdir;

static int make_tmpdir(void **state G_GNUC_UNUSED)
{
	tmpdir = g_dir_make_tmp(NULL, NULL);
	return !tmpdir || setenv("TMPDIR", tmpdir, true);
}

static int remove_tmpdir(void **state G_GNUC_UNUSED)
{
	return rmdir(tmpdir);
}

static unsigned int directories(void)
{
	g_autoptr(GDir) dir = g_dir_open(tmpdir, 0, NULL);
	unsigned int count = 0;

	while (g_dir_read_name(dir))
		count++;
	return count;
}

static struct sandbox *run_shell(const char *script, int fd)
{
	const char *const argv[] = { "sh", "-c", script, NULL };
	const char *const env[] = { "WORD=a=b", NULL };
	const struct sandbox_command command = {
		.name = "shell", .argv = argv, .env = env, .fd = MAX(fd, 0)
	};
	struct sandbox *box = sandbox_new(NULL);

	if (!box || sandbox_spawn(box, &command, NULL) < 0)
		abort();
	return box;
}

/* Once this is true, every process that held the pipe's other end is gone. */
static bool closes_within(int fd, int timeout_ms)
{
	struct pollfd end = { .fd = fd };

	return poll(&end, 1, timeout_ms) == 1;
}

/* Starts an owner of two sandboxes, in a group of its own. All of its processes hold *@alive. */
static pid_t start_owner(int *alive)
{
	int fds[2];
	pid_t owner;
	char byte;

	assert_return_code(pipe2(fds, O_CLOEXEC), 0);
	owner = fork();
	if (!owner) {
		setpgid(0, 0);
		dup2(fds[1], STDERR_FILENO);
		run_shell(UNRULY, fds[1]);
		sandbox_wait(run_shell(UNRULY, fds[1]), -1, -1, NULL);
		_exit(1);
	}
	close(fds[1]);
	for (int i = 0; i < 2; i++)
		assert_int_equal(read(fds[0], &byte, 1), 1);
	*alive = fds[0];
	return owner;
}

static void end_owner(int signal, bool whole_group)
{
	int alive, status;
	pid_t owner = start_owner(&alive);

	assert_int_equal(directories(), 2);
	kill(whole_group ? -owner : owner, signal);
	assert_int_equal(waitpid(owner, &status, 0), owner);
	assert_true(WIFSIGNALED(status));
	assert_int_equal(WTERMSIG(status), signal);
	assert_true(closes_within(alive, signal == SIGKILL ? PATIENCE_MS : 0));
	assert_int_equal(directories(), 0);
	close(alive);
}

static void a_caught_signal_cleans_up_before_the_exit(void **state G_GNUC_UNUSED)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP, SIGPIPE };

	for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
		/* A shell starts its background jobs with SIGINT ignored. */
		signal(signals[i], SIG_DFL);
		end_owner(signals[i], false);
		end_owner(signals[i], true);
	}
}

static void sigkill_leaves_nothing(void **state G_GNUC_UNUSED)
{
	end_owner(SIGKILL, false);
	end_owner(SIGKILL, true);
}

static void freeing_one_spares_the_other(void **state G_GNUC_UNUSED)
{
	struct sandbox *boxes[2];
	int fds[2][2];
	char byte;

	for (int i = 0; i < 2; i++) {
		assert_return_code(pipe2(fds[i], O_CLOEXEC), 0);
		boxes[i] = run_shell(UNRULY, fds[i][1]);
		close(fds[i][1]);
		assert_int_equal(sandbox_wait(boxes[i], fds[i][0], PATIENCE_MS, NULL), 1);
		assert_int_equal(read(fds[i][0], &byte, 1), 1);
	}
	sandbox_free(boxes[0]);
	assert_true(closes_within(fds[0][0], 0));
	assert_int_equal(sandbox_wait(boxes[1], fds[1][0], 30, NULL), 0);
	assert_int_equal(directories(), 1);
	sandbox_free(boxes[1]);
	assert_true(closes_within(fds[1][0], 0));
	assert_int_equal(directories(), 0);
}

static void a_death_ends_every_wait_with_the_log(void **state G_GNUC_UNUSED)
{
	static const char *const cases[][2] = {
		{ "echo $WORD; echo two >&2; exit 7",
		  "shell exited with status 7; its log ends:\n  a=b\n  two" },
		{ "kill -9 $$", "shell died of signal 9 (Killed)" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		struct sandbox *dying = run_shell(cases[i][0], -1), *other = sandbox_new(NULL);
		g_autoptr(GError) error = NULL;

		assert_int_equal(sandbox_wait(other, -1, PATIENCE_MS, &error), -1);
		assert_string_equal(error->message, cases[i][1]);
		assert_int_equal(error->code, STORM_EXIT_BROKEN);
		sandbox_free(dying);
		sandbox_free(other);
	}
}

static void what_cannot_start_is_named(void **state G_GNUC_UNUSED)
{
	const char *const argv[] = { "no-such-program", NULL };
	const struct sandbox_command command = { .name = "it", .argv = argv };
	struct sandbox *box = sandbox_new(NULL);
	GError *error = NULL;

	assert_int_equal(sandbox_spawn(box, &command, &error), -1);
	assert_true(g_pattern_match_simple("cannot start it: *no-such-program*No such file*",
					   error->message));
	g_clear_error(&error);
	sandbox_free(box);

	setenv("TMPDIR", "/dev/null", true);
	box = sandbox_new(&error);
	setenv("TMPDIR", tmpdir, true);
	assert_null(box);
	assert_true(g_str_has_prefix(error->message,
				     "cannot make a working directory in /dev/null"));
	g_clear_error(&error);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_caught_signal_cleans_up_before_the_exit),
		cmocka_unit_test(sigkill_leaves_nothing),
		cmocka_unit_test(freeing_one_spares_the_other),
		cmocka_unit_test(a_death_ends_every_wait_with_the_log),
		cmocka_unit_test(what_cannot_start_is_named),
	};

	return cmocka_run_group_tests(tests, make_tmpdir, remove_tmpdir);
}
