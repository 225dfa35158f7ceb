/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The random storms that cmstorm search runs. */
#ifndef CMSTORM_SEARCH_STORMS_H
#define CMSTORM_SEARCH_STORMS_H

#include "engine/storm/runner.h"
#include "input/scenario/generator.h"

/* A number always gives the same storm. */
struct generator *storms_draw(unsigned int number);

/*
 * Many storms in the same guests. It begins zeroed, and runs nothing after an @error. @module is
 * the value of that key for the hosts that are not drawn as stock.
 */
struct hunt {
	const char *module;
	struct runner *runner;
	unsigned int skipped;
	GError *error;
	char *last;	/* the storm that ran last, for the error */
};

/* A storm as a scenario, with the module; for g_free(). */
char *storms_text(const struct hunt *hunt, const struct generator *generator);

/*
 * Runs a storm on stock, and as drawn, under @observers. The caller frees both
 * of @pair. False after an error, or if the lines make no valid scenario. With each seed after
 * 1, the script's events come 1.7 s later, and accepts take 1 % longer.
 */
bool storms_run_pair(struct hunt *hunt, const struct generator *generator, unsigned int seed,
		     const struct guest_observer observers[2], struct storm *pair[2]);

/* False, with @error set, if a storm broke or too many of @count were skipped. */
bool storms_end_hunt(struct hunt *hunt, unsigned int count, GError **error);

#endif /* CMSTORM_SEARCH_STORMS_H */
