/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the fuzz targets share. */
#ifndef CMSTORM_FUZZ_H
#define CMSTORM_FUZZ_H

#include <stdint.h>

#include "base/error.h"

/* libFuzzer calls this with each input. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* A reader gives either its @result or an input error that can be printed. Clears @error. */
static inline void fuzz_check_outcome(const void *result, GError **error)
{
	g_assert(!result != !*error);
	if (*error &&
	    ((*error)->code != STORM_EXIT_INPUT || !g_utf8_validate((*error)->message, -1, NULL)))
		g_error("not a proper input error: %s", g_strescape((*error)->message, NULL));
	g_clear_error(error);
}

#endif /* CMSTORM_FUZZ_H */
