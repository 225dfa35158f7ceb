/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A host's /sys, /proc and /etc: the live ones, or a copy under a directory. */
#ifndef CMSTORM_SYSFS_TREE_H
#define CMSTORM_SYSFS_TREE_H

#include <stdint.h>

#include "base/error.h"

/* Stands for a number that the host does not give. No file that we read holds it. */
#define TREE_ABSENT INT64_MIN

/**
 * struct tree - where files are read from
 * @root: the copy's directory, or "" for the live host
 * @error: the first file that was there and made no sense. Readers go on past
 *	it, so that their caller need look only once.
 */
struct tree {
	const char *root;
	GError *error;
};

static inline bool tree_is_live(const struct tree *tree)
{
	return !*tree->root;
}

bool tree_has(const struct tree *tree, const char *format, ...) G_GNUC_PRINTF(2, 3);
GStrv tree_list(const struct tree *tree, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *tree_line(const struct tree *tree, const char *format, ...) G_GNUC_PRINTF(2, 3);
int64_t tree_number(struct tree *tree, int64_t min, int64_t max, const char *format, ...)
	G_GNUC_PRINTF(4, 5);

#endif /* CMSTORM_SYSFS_TREE_H */
