// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <math.h>

#include "input/scenario/chance.h"

/* The standard normal distribution's 99th percentile. */
#define NORMAL_P99 2.3263478740408408

/* SplitMix64's next number. GRand has no way to reach its nth. */
static uint64_t split_mix(uint64_t state)
{
	return chance_mix(state + 0x9e3779b97f4a7c15ULL);
}

double chance_draw(uint64_t seed, enum chance_purpose purpose, uint64_t index)
{
	uint64_t bits = split_mix(split_mix(split_mix(seed) + purpose) + index);

	return ((double)(bits >> 12) + 0.5) * 0x1p-52;
}

long long chance_duration(uint64_t seed, enum chance_purpose purpose, uint64_t index,
			  const struct spread *spread)
{
	double first = (double)spread->first_ns, second = (double)spread->second_ns;
	double draw = chance_draw(seed, purpose, index);
	double normal, ns;

	switch (spread->shape) {
	case SPREAD_UNIFORM:
		ns = first + draw * (second - first);
		break;
	case SPREAD_EXPONENTIAL:
		ns = -first * log(draw);
		break;
	case SPREAD_LOGNORMAL:
		/* Box and Muller's transform, which takes a second draw. */
		normal = sqrt(-2 * log(draw)) * cos(2 * G_PI * chance_draw(seed, purpose, ~index));
		ns = first * pow(second / first, normal / NORMAL_P99);
		break;
	default:
		return spread->first_ns;
	}
	return llround(fmin(ns, VALUE_MAX_NS));
}
