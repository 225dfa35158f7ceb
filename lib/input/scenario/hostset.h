/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Sets of hosts, as sections and script lines name them: "0-3,7", "cn[01-04]", "all" or "5%". */
#ifndef CMSTORM_HOSTSET_H
#define CMSTORM_HOSTSET_H

#include "input/scenario/chance.h"
#include "model/plan.h"
#include "topology/topology.h"

/* Each draw sorts all hosts, so a scenario's sections may have only so many; and its script. */
#define HOSTSET_MAX_DRAWS 1000

/*
 * Checks the form of @text. Returns its one spelling, interned, or NULL with @error set.
 * @named counts the names of hosts so far, for their limit.
 */
const char *hostset_normalize(const char *text, unsigned int *named, GError **error);

/**
 * hostset_list - the hosts that a set names, or a share of them
 * @set: from hostset_normalize()
 * @share_ppm: the share, unless @set is one. It is rounded to the nearest host, but never down
 *	to none. The hosts of a smaller share are among those of a larger.
 * @topology: which has their names
 * @plan: has the seed, and the number of hosts that take part
 * @purpose: with @draw, tells draws that must be independent apart
 * @draw: see @purpose
 * @error: set if it names a host that is not there
 *
 * Return: an array of unsigned int, rising and without repeats, or NULL.
 */
GArray *hostset_list(const char *set, unsigned int share_ppm, const struct topology *topology,
		     const struct plan *plan, enum chance_purpose purpose, unsigned int draw,
		     GError **error);

#endif /* CMSTORM_HOSTSET_H */
