/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A private directory, and one process that works in it. However the owner ends,
 * by SIGKILL too, the process and its descendants end and the directory goes.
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
 * @fd: a descriptor that it inherits as 3, or 0 for none
 * @apart: its death fails only the waits on its own sandbox
 */
struct sandbox_command {
	const char *name;
	const char *const *argv;
	const char *const *env;
	int stdin_fd;
	int fd;
	bool apart;
};

/**
 * sandbox_new - make an empty sandbox under TMPDIR
 * @error: set on failure
 *
 * Return: the sandbox, or NULL.
 */
struct sandbox *sandbox_new(GError **error);

/**
 * sandbox_dir - the directory's path
 * @box: the sandbox
 *
 * Return: an absolute path that @box owns.
 */
const char *sandbox_dir(const struct sandbox *box);

/**
 * sandbox_spawn - start the sandbox's process, which should outlive every wait
 * @box: the sandbox
 * @command: what to start
 * @error: set on failure
 *
 * Return: its process ID, or -1.
 */
int sandbox_spawn(struct sandbox *box, const struct sandbox_command *command, GError **error);

/**
 * sandbox_wait - wait until a descriptor is readable
 * @box: its process is watched, and those of all others that are not apart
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

/* The CPU time that its process has used so far; 0 if that cannot be told. */
long long sandbox_cpu_ns(const struct sandbox *box);

/**
 * sandbox_fail - set an error that ends with the last lines that the process wrote, if any
 * @box: its sandbox
 * @what: what went wrong
 * @error: set to a run that broke
 *
 * Return: false.
 */
bool sandbox_fail(const struct sandbox *box, const char *what, GError **error);

/**
 * sandbox_free - end the process, wait for it and remove the directory
 * @box: the sandbox, or NULL
 */
void sandbox_free(struct sandbox *box);

#endif /* CMSTORM_SANDBOX_H */
