/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Lists of host names, as Slurm writes them. */
#ifndef CMSTORM_BASE_HOSTLIST_H
#define CMSTORM_BASE_HOSTLIST_H

#include <glib.h>

/* Sorts @names, and returns each once, as in "cn[001-128,200],gpu07"; for g_free(). */
char *hostlist_fold(GPtrArray *names);

/* Cuts a folded list after a comma if it would fill more than a few lines. Returns @list. */
const char *hostlist_shorten(char *list);

/* "cn01" for "cn01.example.org" or "cn01 HCA-1", and an IP address whole; for g_free(). */
char *host_short_name(const char *name);

/* A subnet has fewer hosts. */
#define HOSTLIST_MAX_NAMES 65536

/* The parts of a list between its commas, but for those in brackets; for g_strfreev(). */
char **hostlist_split(const char *list);

/* The names of a list such as "r[1-2]n[01-04],gpu07", for g_strfreev(); or NULL, with @error set. */
char **hostlist_expand(const char *list, GError **error);

#endif /* CMSTORM_BASE_HOSTLIST_H */
