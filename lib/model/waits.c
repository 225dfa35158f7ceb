// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "model/waits.h"

static int by_start(const void *a, const void *b)
{
	const struct wait *x = a, *y = b;

	return (x->from_s > y->from_s) - (x->from_s < y->from_s);
}

struct waits waits_sum_up(GArray *waits)
{
	struct waits sum = {};
	double until_s = 0;

	g_array_sort(waits, by_start);
	for (guint i = 0; i < waits->len; i++) {
		const struct wait *wait = &g_array_index(waits, struct wait, i);

		sum.busy_s += MAX(wait->to_s - MAX(wait->from_s, until_s), 0);
		sum.mean_s += MAX(wait->to_s - wait->from_s, 0) / waits->len;
		until_s = MAX(until_s, wait->to_s);
	}
	return sum;
}
