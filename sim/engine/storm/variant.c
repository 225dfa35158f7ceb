// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "engine/storm/variant.h"
#include "input/scenario/service.h"

/* Beside services, a timeout that is longer already stays so. */
static void lengthen_timeouts(struct scenario *scenario)
{
	const struct section *section;
	struct service_settings own;
	struct settings job;

	planner_settings(scenario, &job);
	if (job.job.response_timeout < OFED_TIMEOUT_EXP || !scenario_service(scenario, 1))
		scenario_set(scenario, "job.response_timeout=" G_STRINGIFY(OFED_TIMEOUT_EXP), NULL);
	for (unsigned int i = 1; (section = scenario_service(scenario, i)); i++) {
		g_autofree char *assignment = g_strdup_printf("service %s.response_timeout=%d",
							      section->label, OFED_TIMEOUT_EXP);

		service_settings(section, &job, &own);
		if (own.service.job.response_timeout < OFED_TIMEOUT_EXP)
			scenario_set(scenario, assignment, NULL);
	}
}

bool variant_adds_long_timeout(const struct plan *plan)
{
	for (unsigned int i = 0; i < plan->n_requests; i++)
		if (plan_role(plan, plan->requests[i].from).job->response_timeout < OFED_TIMEOUT_EXP)
			return true;
	return false;
}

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
		lengthen_timeouts(copy);
	return copy;
}
