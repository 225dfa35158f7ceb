/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The planner's random numbers. Each is a hash of the seed and of what it is
 * drawn for, so that changing one key of a scenario leaves every other draw alone.
 */
#ifndef CMSTORM_CHANCE_H
#define CMSTORM_CHANCE_H

#include <stdint.h>

#include "base/value.h"

enum chance_purpose {
	CHANCE_SECTION_HOSTS,
	CHANCE_SCRIPT_HOSTS,
	CHANCE_SKEW,
	CHANCE_ACCEPT_TIME,
	CHANCE_ANSWER,
	CHANCE_FOLLOW_UP,
	CHANCE_DECLINE,
	CHANCE_SERVICE_HOSTS,
};

/* SplitMix64's mixer: each bit of the result depends on every bit of @x. */
static inline uint64_t chance_mix(uint64_t x)
{
	x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9ULL;
	x = (x ^ x >> 27) * 0x94d049bb133111ebULL;
	return x ^ x >> 31;
}

/* The draw for item @index of @purpose: uniform, above 0 and below 1. */
double chance_draw(uint64_t seed, enum chance_purpose purpose, uint64_t index);

/* The same draw, as a duration from @spread; at most VALUE_MAX_NS. */
long long chance_duration(uint64_t seed, enum chance_purpose purpose, uint64_t index,
			  const struct spread *spread);

#endif /* CMSTORM_CHANCE_H */
