// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "host/ids.h"

/* In the flags of /proc/PID/stat */
#define PF_KTHREAD 0x00200000

static char *read_proc(int64_t pid, const char *name, size_t *size)
{
	g_autofree char *path = g_strdup_printf("/proc/%" G_GINT64_FORMAT "/%s", pid, name);
	char *text;

	return g_file_get_contents(path, &text, size, NULL) ? text : NULL;
}

/* An MPI's launcher knows better than Slurm, whose task may be that launcher. */
static int64_t read_rank(int64_t pid)
{
	static const char *const names[] = {
		"OMPI_COMM_WORLD_RANK=", "PMIX_RANK=", "PMI_RANK=", "SLURM_PROCID=",
	};
	size_t size = 0;
	g_autofree char *all = read_proc(pid, "environ", &size);
	gint64 rank;

	for (size_t i = 0; all && i < G_N_ELEMENTS(names); i++)
		for (const char *one = all; one < all + size; one += strlen(one) + 1)
			if (g_str_has_prefix(one, names[i]) &&
			    g_ascii_string_to_signed(one + strlen(names[i]), 10, 0, INT32_MAX, &rank, NULL))
				return rank;
	return TREE_ABSENT;
}

/* A name may hold any byte, so the other fields of "stat" follow its last bracket. */
static void read_process(struct process *process, int thread)
{
	g_autofree char *status = read_proc(thread, "status", NULL);
	const char *tgid = status ? strstr(status, "\nTgid:") : NULL;
	g_autofree char *stat = NULL;
	g_auto(GStrv) fields = NULL;
	char *open, *close;

	process->pid = tgid ? g_ascii_strtoll(tgid + strlen("\nTgid:"), NULL, 10) : thread;
	stat = read_proc(process->pid, "stat", NULL);
	open = stat ? strchr(stat, '(') : NULL;
	close = open ? strrchr(open, ')') : NULL;
	fields = close ? g_strsplit(close + 1, " ", 9) : NULL;
	if (!fields || g_strv_length(fields) < 9)
		return;
	if (g_ascii_strtoull(fields[7], NULL, 10) & PF_KTHREAD) {
		process->pid = TREE_ABSENT;
		process->kernel = true;
		return;
	}
	*close = '\0';
	process->comm = intern_printable(open + 1);
	process->stopped = g_ascii_tolower(*fields[1]) == 't';
	process->rank = read_rank(process->pid);
}

/**
 * processes_new - make a cache of processes
 *
 * Return: the cache, for g_hash_table_unref(). Empty it before the kernel can reuse a PID.
 */
GHashTable *processes_new(void)
{
	return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

/**
 * processes_find - the process that a thread belongs to
 * @processes: the cache, which owns the result
 * @thread: its ID, which stands for the process's if it has ended
 * @comm: its name for that case, or NULL
 *
 * Return: the process.
 */
const struct process *processes_find(GHashTable *processes, int thread, const char *comm)
{
	struct process *process = g_hash_table_lookup(processes, GINT_TO_POINTER(thread));

	if (process)
		return process;
	process = g_new(struct process, 1);
	*process = PROCESS_UNKNOWN;
	read_process(process, thread);
	if (!process->comm && !process->kernel)
		process->comm = intern_printable(comm);
	g_hash_table_insert(processes, GINT_TO_POINTER(thread), process);
	return process;
}
