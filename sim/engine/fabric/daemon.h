/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What running ibsim and running OpenSM have in common. */
#ifndef CMSTORM_DAEMON_H
#define CMSTORM_DAEMON_H

#include "engine/sandbox/sandbox.h"

/* How long a process may do nothing while it is waited for. */
#define DAEMON_PATIENCE_S 30

#define DAEMON_INPUT "input"

/**
 * struct daemon - a program in a sandbox of its own, which takes commands on its standard input
 * @name: the program's
 * @box: its sandbox; NULL before its start
 * @console: the pipe to its standard input
 */
struct daemon {
	const char *name;
	struct sandbox *box;
	int console[2];
};

/**
 * struct daemon_watch - a wait for a daemon that may rightly take minutes; it starts zeroed
 * @waited_ms: so far
 * @worked_at_ms: when the daemon was last seen to have used the CPU
 * @cpu_ns: how much it had used then
 */
struct daemon_watch {
	long long waited_ms;
	long long worked_at_ms;
	long long cpu_ns;
};

/* The path of ibsim or opensm, for g_free(), also from sbin. NULL, with @error set, if absent. */
char *daemon_find(const char *name, GError **error);

/**
 * daemon_start - start a program with one input file
 * @daemon: filled in, for daemon_stop() even after a failure
 * @argv: "ibsim" or "opensm", which is overwritten, and then its arguments
 * @env: as in struct sandbox_command
 * @input: the text of the file DAEMON_INPUT in its working directory
 * @error: set on failure
 *
 * Return: false on failure.
 */
bool daemon_start(struct daemon *daemon, const char **argv, const char *const *env,
		  const char *input, GError **error);

void daemon_stop(struct daemon *daemon);

/* Writes a line to its console. */
bool daemon_tell(const struct daemon *daemon, const char *line, GError **error);

/* Waits a moment. False, with @error set, if it has died or has long been idle. */
bool daemon_pause(const struct daemon *daemon, struct daemon_watch *watch, GError **error);

/* Sets @error to "cannot @action" and errno's text. Returns false. */
bool daemon_fail_errno(const char *action, GError **error);

#endif /* CMSTORM_DAEMON_H */
