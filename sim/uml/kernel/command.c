// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Only a process can load a module. init reads a command from /proc/cmstorm,
 * runs it, and writes the errno back. See ../init/init.c for the commands.
 */
#include <linux/completion.h>
#include <linux/proc_fs.h>

#include "uml.h"

static DECLARE_COMPLETION(asked);
static DECLARE_COMPLETION(done);
static char text[STORM_OPTIONS_SIZE + 128];
static int result;

static ssize_t command_read(struct file *file, char __user *buffer, size_t size, loff_t *position)
{
	loff_t start = 0;

	wait_for_completion(&asked);
	return simple_read_from_buffer(buffer, size, &start, text, strlen(text));
}

static ssize_t command_write(struct file *file, const char __user *buffer, size_t size,
			     loff_t *position)
{
	if (size != sizeof(result) || copy_from_user(&result, buffer, size))
		return -EINVAL;
	complete(&done);
	return size;
}

static const struct proc_ops command_ops = {
	.proc_read = command_read,
	.proc_write = command_write,
};

/* Returns 0 or a negative errno, once init has done it. */
int command_run(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	complete(&asked);
	wait_for_completion(&done);
	return -result;
}

int command_init(void)
{
	return proc_create("cmstorm", 0600, NULL, &command_ops) ? 0 : -ENOMEM;
}
