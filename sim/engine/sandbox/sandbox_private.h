/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What sandbox.c and sandbox_process.c share. */
#ifndef CMSTORM_SANDBOX_PRIVATE_H
#define CMSTORM_SANDBOX_PRIVATE_H

#include <limits.h>
#include <signal.h>

#include "engine/sandbox/sandbox.h"

/**
 * struct sandbox - in memory that the owner shares with the keeper and with the new child
 * @next: the owner's next sandbox
 * @owner: the process that made it
 * @keeper: the process that empties it if the owner cannot
 * @pid: its process, or 0. That enters itself, before it can have a descendant.
 * @name: as in struct sandbox_command
 * @apart: likewise
 * @emptied: the process and the directory are gone
 * @dir: the directory
 */
struct sandbox {
	struct sandbox *next;
	pid_t owner;
	pid_t keeper;
	pid_t pid;
	const char *name;
	bool apart;
	bool emptied;
	char dir[PATH_MAX];
};

/* Blocks all signals, and stores the mask to go back to. */
void sandbox_block_signals(sigset_t *former);

/* False, with @error saying how, if its process or its keeper has died. */
bool sandbox_is_alive(const struct sandbox *box, GError **error);

#endif /* CMSTORM_SANDBOX_PRIVATE_H */
