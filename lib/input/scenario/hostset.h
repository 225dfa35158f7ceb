/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Sets of hosts, as sections and script lines name them: "0-3,7", "cn[01-04]", "all" or "5%". */
#ifndef CMSTORM_HOSTSET_H
#define CMSTORM_HOSTSET_H

#include "input/scenario/chance.h"
#include "topology/topology.h"

/* Each draw sorts all hosts, so a scenario's sections may have only so many; and its script. */
#define HOSTSET_MAX_DRAWS 1000

/*
 * Checks the form of @text. Returns its one spelling, for g_free(), or NULL with @error set.
 * @named counts the names of hosts so far, for their limit.
 */
char *hostset_normalize(const char *text, unsigned int *named, GError **error);

/**
 * hostset_list - the hosts that a set names
 * @set: from hostset_normalize()
 * @topology: which has their names
 * @n_hosts: how many of its hosts take part
 * @share_ppm: set if @set is a percentage: then all are listed, for hostset_thin()
 * @error: set if it names a host that is not there
 *
 * Return: an array of unsigned int, rising and without repeats, or NULL.
 */
GArray *hostset_list(const char *set, const struct topology *topology, unsigned int n_hosts,
		     unsigned int *share_ppm, GError **error);

/**
 * hostset_thin - keep a share of some hosts, rounded to the nearest host but never down to none
 * @hosts: from hostset_list()
 * @share_ppm: the share; the hosts of a smaller one are among those of a larger
 * @seed: the storm's
 * @purpose: with @draw, tells draws that must be independent apart
 * @draw: see @purpose
 */
void hostset_thin(GArray *hosts, unsigned int share_ppm, uint64_t seed,
		  enum chance_purpose purpose, unsigned int draw);

#endif /* CMSTORM_HOSTSET_H */
