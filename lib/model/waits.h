/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* How long clients waited. Unlike the end of a storm, that does not change with a stray connection. */
#ifndef MODEL_WAITS_H
#define MODEL_WAITS_H

#include <glib.h>

struct wait {
	double from_s, to_s;
};

/**
 * struct waits - the waits of a storm's requests
 * @busy_s: the time for which at least one waited
 * @mean_s: of a request
 */
struct waits {
	double busy_s, mean_s;
};

/* Sums up an array of struct wait, which it sorts. */
struct waits waits_sum_up(GArray *waits);

#endif
