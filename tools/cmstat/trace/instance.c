// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <unistd.h>

#include "trace/instance.h"

#define PREFIX "cmstat_"

/* A connection takes about 4 kB, and the buffers are emptied 20 times a second. */
#define ALL_BUFFERS_KB 65536
#define MIN_BUFFER_KB 1024
#define MAX_BUFFER_KB 8192

static int lock_directory(const char *name, int how)
{
	g_autofree char *path = g_build_filename(tracefs_tracing_dir(), "instances", name, NULL);
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0 || !flock(fd, how))
		return fd;
	close(fd);
	return -1;
}

static int remove_if_deserted(const char *name, void *data G_GNUC_UNUSED)
{
	int lock = g_regex_match_simple("^" PREFIX "[0-9a-f]{8}$", name, 0, 0) ?
		   lock_directory(name, LOCK_EX | LOCK_NB) : -1;
	struct tracefs_instance *deserted = lock < 0 ? NULL : tracefs_instance_alloc(NULL, name);

	if (lock >= 0)
		close(lock);
	if (deserted)
		tracefs_instance_destroy(deserted);
	tracefs_instance_free(deserted);
	return 0;
}

/* Removes each instance whose cmstat has ended, and then the kprobes that have lost theirs. */
static void sweep(void)
{
	struct tracefs_dynevent **probes;

	tracefs_instances_walk(remove_if_deserted, NULL);
	probes = tracefs_dynevent_get_all(TRACEFS_DYNEVENT_KPROBE, NULL);
	for (size_t i = 0; probes && probes[i]; i++) {
		char *group = NULL;

		tracefs_dynevent_info(probes[i], &group, NULL, NULL, NULL, NULL);
		if (group && g_str_has_prefix(group, PREFIX) && !tracefs_instance_exists(group))
			tracefs_dynevent_destroy(probes[i], false);
		free(group);
	}
	tracefs_dynevent_list_free(probes);
}

static bool refuse(GError **error, const char *what)
{
	int cause = errno;
	g_autofree char *lockdown = NULL;

	g_file_get_contents("/sys/kernel/security/lockdown", &lockdown, NULL, NULL);
	if (geteuid())
		return error_refuse(error, "cannot trace without root");
	if (lockdown && strstr(lockdown, "[confidentiality]"))
		return error_refuse(error, "cannot trace: the kernel is locked down (confidentiality)");
	return error_refuse(error, "cannot trace: %s: %s", what, g_strerror(cause));
}

static bool set_up(struct instance *instance, GError **error)
{
	g_autofree char *size_kb = g_strdup_printf("%u", CLAMP(ALL_BUFFERS_KB / g_get_num_processors(),
							       MIN_BUFFER_KB, MAX_BUFFER_KB));
	const char *const settings[][2] = {
		{ "trace_clock", "mono" }, { "options/overwrite", "1" },
		{ "options/disable_on_free", "1" }, { "buffer_size_kb", size_kb }, { "tracing_on", "0" },
	};

	instance->buffer = tracefs_instance_file_open(instance->tracefs, "free_buffer", O_WRONLY);
	for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
		if (tracefs_instance_file_write(instance->tracefs, settings[i][0], settings[i][1]) < 0)
			return refuse(error, settings[i][0]);
	return true;
}

/**
 * instance_create - make an instance, and remove what killed cmstats have left
 * @instance: gets it, switched off. Even after a failure it is for instance_remove().
 * @error: why this process cannot trace
 *
 * Return: true if it can.
 */
bool instance_create(struct instance *instance, GError **error)
{
	g_autofree char *name = g_strdup_printf(PREFIX "%08x", g_random_int());
	int all;

	*instance = (struct instance){ NULL, -1, -1 };
	if (sizeof(long) != 8)
		return error_refuse(error, "cannot trace: the probes are for 64-bit systems");
	/* libtracefs mounts tracefs where that is missing, and no other process is to keep that. */
	if (!unshare(CLONE_NEWNS))
		mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL);
	all = tracefs_tracing_dir() ? lock_directory(NULL, LOCK_EX) : -1;
	if (all < 0)
		return refuse(error, "tracefs");
	sweep();
	instance->tracefs = tracefs_instance_create(name);
	if (instance->tracefs)
		instance->lock = lock_directory(name, LOCK_EX);
	else
		refuse(error, "a new instance of tracefs");
	close(all);
	return instance->tracefs && set_up(instance, error);
}

/**
 * instance_remove - remove an instance and its kprobes
 * @instance: none of whose other files may be open
 */
void instance_remove(struct instance *instance)
{
	int all;

	if (!instance->tracefs)
		return;
	all = lock_directory(NULL, LOCK_EX);
	close(instance->buffer);
	close(instance->lock);
	sweep();
	close(all);
	g_clear_pointer(&instance->tracefs, tracefs_instance_free);
}
