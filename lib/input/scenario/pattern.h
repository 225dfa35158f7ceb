/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Who connects to whom. Ranks of one host share memory, so no pattern pairs them. */
#ifndef CMSTORM_PATTERN_H
#define CMSTORM_PATTERN_H

#include <glib.h>
#include <stdint.h>

/* Counting a pattern's pairs may walk over every rank, and must not take long. */
#define PATTERN_MAX_RANKS (1U << 22)

enum pattern_kind {
	PATTERN_INCAST,
	PATTERN_MESH,
	PATTERN_RING,
	PATTERN_HALO3D,
	PATTERN_TREE,
	PATTERN_BUTTERFLY,
	PATTERN_CLIENT_SERVER,
	PATTERN_PAIRS,
	PATTERN_NONE,
};

/* By enum pattern_kind, ending in NULL. */
extern const char *const pattern_names[];

struct rank_pair {
	unsigned int from;
	unsigned int to;
	long long start_ns;	/* from a list of pairs; else 0 */
};

/**
 * struct pattern - a pattern at a size
 * @kind: which
 * @hosts: how many hosts
 * @ranks_per_host: how many ranks on each
 * @servers: for PATTERN_CLIENT_SERVER, how many hosts serve; fewer than @hosts
 * @pairs: for PATTERN_PAIRS, struct rank_pair
 */
struct pattern {
	enum pattern_kind kind;
	unsigned int hosts;
	unsigned int ranks_per_host;
	unsigned int servers;
	GArray *pairs;
};

/* How many pairs there are. Past PATTERN_MAX_RANKS, a sparse pattern counts one a rank. */
uint64_t pattern_count(const struct pattern *pattern);

/* Calls @visit for each pair, in the order in which each rank connects. */
void pattern_walk(const struct pattern *pattern, void (*visit)(void *data, struct rank_pair pair),
		  void *data);

/**
 * pattern_read_pairs - read a list of pairs
 * @path: a file with a client's and a listener's rank on each line, and perhaps a time
 * @ranks: how many ranks the job has
 * @error: set, with file, line and cause, on failure
 *
 * Return: an array of struct rank_pair, or NULL.
 */
GArray *pattern_read_pairs(const char *path, uint64_t ranks, GError **error);

#endif /* CMSTORM_PATTERN_H */
