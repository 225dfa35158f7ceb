/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Reads a host from its sysfs. A snapshot is that host as JSON: what "cmstat --json" prints. */
#ifndef CMSTORM_SYSFS_SNAPSHOT_H
#define CMSTORM_SYSFS_SNAPSHOT_H

#include <jansson.h>

#include "base/text.h"
#include "model/host.h"

#define SNAPSHOT_VERSION 1
#define SNAPSHOT_MAX_BYTES (16 << 20)

/* Where a job's directory of snapshots has those from before the job. */
#define SNAPSHOTS_BEFORE "before"

struct cm_host *cm_host_read(const char *root, GError **error);

json_t *snapshot_ids(const struct cm_host *host);
json_t *snapshot_take(const struct cm_host *host);
struct cm_host *snapshot_parse(const char *name, unsigned int line, const char *text,
			       GError **error);
struct cm_host *snapshot_load(const char *path, GError **error);

#endif /* CMSTORM_SYSFS_SNAPSHOT_H */
