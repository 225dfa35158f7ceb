/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A host as JSON: what "cmstat --json" prints, and "cmstat check --since" reads. */
#ifndef CMSTAT_SNAPSHOT_H
#define CMSTAT_SNAPSHOT_H

#include "cmstat.h"
#include "sysfs/host.h"

json_t *snapshot_take(const struct cm_host *host);
json_t *snapshot_load(const char *path, GError **error);
bool snapshot_same_boot(const struct cm_host *host, const json_t *snapshot);
void snapshot_subtract(struct cm_host *host, const json_t *snapshot);

#endif /* CMSTAT_SNAPSHOT_H */
