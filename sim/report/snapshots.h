/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A directory with a snapshot of each simulated host, as a job's epilog leaves it. */
#ifndef CMSTORM_REPORT_SNAPSHOTS_H
#define CMSTORM_REPORT_SNAPSHOTS_H

#include "engine/storm/storm.h"

struct snapshots;

/**
 * snapshots_open - make the directory, or clear it of an earlier run's snapshots
 * @path: the directory
 * @storm: a prepared storm; it must outlive the result
 * @error: set on failure, and if the directory holds any other JSON
 *
 * Return: the writer, or NULL.
 */
struct snapshots *snapshots_open(const char *path, const struct storm *storm, GError **error);

/* Takes what struct guest_observer says of a host. */
void snapshots_add(struct snapshots *snapshots, unsigned int index, bool after,
		   struct cm_host *host);

/* False, with @error set, if a file could not be written. @snapshots may be NULL. */
bool snapshots_close(struct snapshots *snapshots, GError **error);

#endif /* CMSTORM_REPORT_SNAPSHOTS_H */
