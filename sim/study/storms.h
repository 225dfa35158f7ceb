/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The random storms that the study searches. */
#ifndef CMSTORM_STUDY_STORMS_H
#define CMSTORM_STUDY_STORMS_H

#include "engine/storm/runner.h"
#include "input/scenario/generator.h"

/* A number always gives the same storm. @harsh adds stock hosts, storage, and more faults. */
struct generator *storms_draw(unsigned int number, bool harsh);

/* Many storms in the same guests. It begins zeroed, and runs nothing after an @error. */
struct hunt {
	struct runner *runner;
	unsigned int skipped;
	GError *error;
};

/*
 * Runs a storm on stock, and as drawn under @observer, which may be NULL. The caller frees both
 * of @pair. False after an error, or if the lines make no valid scenario. With each seed after
 * 1, the script's events come 1.7 s later, and accepts take 1 % longer.
 */
bool storms_run_pair(struct hunt *hunt, const struct generator *generator, unsigned int seed,
		     const struct guest_observer *observer, struct storm *pair[2]);

/* False, with @error set, if a storm broke or too many of @count were skipped. */
bool storms_end_hunt(struct hunt *hunt, unsigned int count, GError **error);

#endif /* CMSTORM_STUDY_STORMS_H */
