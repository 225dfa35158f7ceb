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
 * @with_before: write the state before the storm, even where its counters begin at 0
 * @error: set on failure, and if the directory holds any other JSON
 *
 * Return: the writer, or NULL.
 */
struct snapshots *snapshots_open(const char *path, const struct storm *storm, bool with_before,
				 GError **error);

/* Takes what struct guest_observer says of a host. */
void snapshots_add(struct snapshots *snapshots, unsigned int index, bool after,
		   struct cm_host *host);

/* With @keep, they replace the earlier set, if all were written. @snapshots may be NULL. */
bool snapshots_close(struct snapshots *snapshots, bool keep, GError **error);

#endif /* CMSTORM_REPORT_SNAPSHOTS_H */
