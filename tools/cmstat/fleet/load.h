/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Reads what a job has left of its hosts. */
#ifndef FLEET_LOAD_H
#define FLEET_LOAD_H

#include "advice/fleet/fleet.h"

/* read.c */
struct member *members_add(GPtrArray *members, const char *source);
GPtrArray *members_load(const char *path, GError **error);

/* load.c */
bool fleet_load(struct fleet *fleet, const char *path, const char *since, GError **error);

/* names.c */
bool names_load(GHashTable *names, const char *path, GError **error);

#endif
