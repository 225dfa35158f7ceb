/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Why a storm took longer than its hosts' pace allows, also where it lost nothing. */
#ifndef CMSTORM_RESULT_DELAY_H
#define CMSTORM_RESULT_DELAY_H

#include "model/outcome.h"

/* The least time for a storm: its last start, or the busiest host's accepts, stalls or MADs. */
double delay_floor_s(const struct plan *plan);

/* Sentences on what cost time and what helps, for g_strfreev(). @time_s is the storm's. */
char **delay_explain(const struct plan *plan, const struct topology *topology,
		     const struct outcome *outcome, double time_s);

#endif /* CMSTORM_RESULT_DELAY_H */
