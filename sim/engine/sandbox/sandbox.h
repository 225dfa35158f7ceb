/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A private directory, and the processes that work in it. However the owner ends,
 * by SIGKILL too, the processes and their descendants end and the directory goes.
 * The owner must have one thread. Handlers of fatal signals that it had before its
 * first sandbox run after the clean-up.
 */
#ifndef CMSTORM_SANDBOX_H
#define CMSTORM_SANDBOX_H

#include <glib.h>
#include <stdbool.h>

struct sandbox;

/**
 * struct sandbox_command - a process to start, with the directory as its working directory
 * @name: what messages call it; its standard output and error go to NAME.log in the directory
 * @argv: the command
 * @env: NAME=VALUE strings to add to its environment, or NULL
 * @stdin_fd: its standard input; 0 gives it /dev/null
 * @fds: descriptors that it inherits as 3, 4 and so on
 * @n_fds: how many
 */
struct sandbox_command {
	const char *name;
	const char *const *argv;
	const char *const *env;
	int stdin_fd;
	const int *fds;
	unsigned int n_fds;
};

/**
 * sandbox_new - make an empty sandbox under TMPDIR
 * @error: set on failure
 *
 * Return: the sandbox, or NULL.
 */
struct sandbox *sandbox_new(GError **error);

/* From now on, the death of one of its processes fails only the waits on @box itself. */
void sandbox_set_apart(struct sandbox *box);

/**
 * sandbox_dir - the directory's path
 * @box: the sandbox
 *
 * Return: an absolute path that @box owns.
 */
const char *sandbox_dir(const struct sandbox *box);

/**
 * sandbox_spawn - start a process that should outlive every wait
 * @box: the sandbox
 * @command: what to start
 * @error: set on failure
 *
 * Return: its process ID, or -1.
 */
int sandbox_spawn(struct sandbox *box, const struct sandbox_command *command, GError **error);

/**
 * sandbox_wait - wait until a descriptor is readable
 * @box: its processes are watched, and those of all others that are not set apart
 * @fd: the descriptor, or -1 for none
 * @timeout_ms: how long at most, or -1
 * @error: set, with the end of its log, when a watched process has died
 *
 * A descriptor whose other end has closed is readable. To learn why it closed,
 * wait again with none.
 *
 * Return: 1 if @fd is readable, 0 after the timeout, -1 with @error set.
 */
int sandbox_wait(struct sandbox *box, int fd, int timeout_ms, GError **error);

/**
 * sandbox_log_tail - the last lines that a process wrote, for the end of a message
 * @box: its sandbox
 * @name: as in its command
 *
 * Return: "; its log ends:" and the lines, or "" if there are none; for g_free().
 */
char *sandbox_log_tail(const struct sandbox *box, const char *name);

/**
 * sandbox_free - end the processes, wait for them and remove the directory
 * @box: the sandbox, or NULL
 */
void sandbox_free(struct sandbox *box);

#endif /* CMSTORM_SANDBOX_H */
