/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Turns a scenario into each of the three that a comparison runs. */
#ifndef CMSTORM_VARIANT_H
#define CMSTORM_VARIANT_H

#include "render/comparison.h"
#include "input/scenario/scenario.h"

/* A changed copy of @scenario, for scenario_free(). Only VARIANT_PATCHED keeps [expect]. */
struct scenario *variant_scenario(const struct scenario *scenario, enum variant variant);

/* Whether some client of @plan has less than the long timeout, so that it is worth a run. */
bool variant_adds_long_timeout(const struct plan *plan);

#endif /* CMSTORM_VARIANT_H */
