/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Order, percentiles and units of whole numbers. */
#ifndef CMSTORM_BASE_NUMBERS_H
#define CMSTORM_BASE_NUMBERS_H

#include <glib.h>
#include <stdint.h>

/* -1, 0 or 1, as @a is less than @b, equal or greater. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* A GCompareFunc for int64_t, and for structures that begin with one. */
static inline int by_int64(const void *a, const void *b)
{
	return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

/* Of some int64_t, which it sorts, by nearest rank; 0 of none. @percent is from 1 to 100. */
static inline int64_t percentile_of(GArray *values, unsigned int percent)
{
	g_array_sort(values, by_int64);
	return values->len ?
		g_array_index(values, int64_t, ((uint64_t)values->len * percent + 99) / 100 - 1) : 0;
}

static inline int64_t median_of(GArray *values)
{
	return percentile_of(values, 50);
}

static inline double seconds_of(int64_t us)
{
	return (double)us / G_USEC_PER_SEC;
}

/* The least power of two that is @count or more, and at least 2. */
static inline unsigned int power_of_two_for(unsigned int count)
{
	return 1U << g_bit_storage(count - 1);
}

#endif /* CMSTORM_BASE_NUMBERS_H */
