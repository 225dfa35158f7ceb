// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "engine/storm/variant.h"

struct scenario *variant_scenario(const struct scenario *scenario, enum variant variant)
{
	struct scenario *copy = scenario_copy(scenario);

	if (variant == VARIANT_PATCHED)
		return copy;

	/* These values are valid in every scenario. */
	scenario_clear(copy, "expect");
	scenario_force(copy, "module", "stock", NULL);
	scenario_force(copy, "options", "", NULL);
	if (variant == VARIANT_LONG_TIMEOUT)
		scenario_set(copy, "job.response_timeout=" G_STRINGIFY(OFED_TIMEOUT_EXP), NULL);
	return copy;
}
