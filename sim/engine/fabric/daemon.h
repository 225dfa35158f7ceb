/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What running ibsim and running OpenSM have in common. */
#ifndef CMSTORM_DAEMON_H
#define CMSTORM_DAEMON_H

#include "engine/sandbox/sandbox.h"

/* How long a process may do nothing while it is waited for. */
#define DAEMON_PATIENCE_S 30

/**
 * struct daemon_watch - a wait for a process that may rightly take minutes
 * @box: its sandbox
 * @name: its name there
 * @waited_ms: so far; start at 0, as with the rest
 * @worked_at_ms: when it was last seen to have used the CPU
 * @cpu_ms: how much it had used then
 */
struct daemon_watch {
	struct sandbox *box;
	const char *name;
	long long waited_ms;
	long long worked_at_ms;
	long long cpu_ms;
};

/* Waits a moment. False, with @error set, if the process has died or has long been idle. */
bool daemon_pause(struct daemon_watch *watch, GError **error);

/* A program's path, for g_free(), also from sbin. NULL, with @error naming @package, if absent. */
char *daemon_find(const char *program, const char *package, GError **error);

/* As sandbox_spawn(), for a process that trades many small messages. */
int daemon_spawn(struct sandbox *box, const struct sandbox_command *command, GError **error);

/* Writes a file into a sandbox. */
bool daemon_write_file(const struct sandbox *box, const char *name, const char *contents,
		       GError **error);

/* Sets @error to "cannot @action" and errno's text. Returns false. */
bool daemon_fail_errno(const char *action, GError **error);

#endif /* CMSTORM_DAEMON_H */
