/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Why a storm took longer than its hosts' pace allows, also where it lost nothing. */
#ifndef CMSTORM_RESULT_DELAY_H
#define CMSTORM_RESULT_DELAY_H

#include "model/result.h"

/* The least time for which a storm waits: the busiest host's accepts, stalls or MADs. */
double delay_floor_s(const struct plan *plan);

/* Sentences on what cost time and what helps, for g_strfreev(). */
char **delay_explain(const struct plan *plan, const struct topology *topology,
		     const struct raw_result *raw, const struct result *result);

/* Appends what would shorten a long launch, if the accepts are its limit. */
void delay_say_accepts(GString *text, const struct result *result);

#endif /* CMSTORM_RESULT_DELAY_H */
