/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* One fabric and one guest for many storms, so that each costs milliseconds. */
#ifndef CMSTORM_STUDY_BENCH_H
#define CMSTORM_STUDY_BENCH_H

#include "storm/storm.h"
#include "storm/variant.h"

/* After an @error, it runs nothing more. */
struct bench {
	struct topology *topology;
	struct fabric *fabric;
	struct guest *guest;
	const struct guest_observer *observer;	/* or NULL */
	GError *error;
};

/* @bench is zeroed. Stop it even if this fails. */
bool bench_start(struct bench *bench);

/* False, with @error set, if anything has broken since the start. */
bool bench_stop(struct bench *bench, GError **error);

/*
 * The storm with its result. NULL if @text is no valid scenario, or with the bench's error set.
 * With each seed after 1, the script's events come 1.7 s later, and accepts take 1 % longer.
 */
struct storm *bench_run(struct bench *bench, const char *text, enum variant variant,
			unsigned int seed);

/* How many connections came up in the first run of a storm, and not in the second. */
unsigned int kept_by_stock_alone(const struct storm *stock, const struct storm *patched);

#endif /* CMSTORM_STUDY_BENCH_H */
