/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Lists of host names, as Slurm writes them. */
#ifndef CMSTORM_BASE_HOSTLIST_H
#define CMSTORM_BASE_HOSTLIST_H

#include <glib.h>

/* Sorts @names, and returns each once, as in "cn[001-128,200],gpu07"; for g_free(). */
char *hostlist_fold(GPtrArray *names);

#endif /* CMSTORM_BASE_HOSTLIST_H */
