/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What sandbox.c and sandbox_process.c share. */
#ifndef CMSTORM_SANDBOX_PRIVATE_H
#define CMSTORM_SANDBOX_PRIVATE_H

#include <limits.h>
#include <signal.h>

#include "engine/sandbox/sandbox.h"

#define MAX_PROCESSES 8

struct process {
	pid_t pid;
	char name[32];
};

/**
 * struct sandbox - in memory that the owner shares with the keeper and with new children
 * @next: the owner's next sandbox
 * @owner: the process that made it
 * @keeper: the process that empties it if the owner cannot
 * @apart: see sandbox_set_apart()
 * @emptied: the processes and the directory are gone
 * @n_processes: how many of @processes are in use
 * @processes: each enters itself, before it can have a descendant
 * @dir: the directory
 */
struct sandbox {
	struct sandbox *next;
	pid_t owner;
	pid_t keeper;
	bool apart;
	bool emptied;
	unsigned int n_processes;
	struct process processes[MAX_PROCESSES];
	char dir[PATH_MAX];
};

/* Blocks all signals, and stores the mask to go back to. */
void sandbox_block_signals(sigset_t *former);

/* Waits for all children that @which selects, as in waitpid(). */
void sandbox_reap(pid_t which);

/* False, with @error saying how, if the child has died. */
bool sandbox_is_alive(const struct sandbox *box, pid_t pid, const char *name, GError **error);

#endif /* CMSTORM_SANDBOX_PRIVATE_H */
