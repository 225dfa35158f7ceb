/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A scenario's [service NAME] sections, for the planner. */
#ifndef CMSTORM_SCENARIO_SERVICE_H
#define CMSTORM_SCENARIO_SERVICE_H

#include "input/scenario/planner.h"
#include "input/scenario/section.h"

/**
 * struct service - a section, with its hosts found
 * @section: as it was written
 * @settings: its keys, and those that it takes from [job]
 * @servers: unsigned int, rising
 * @clients: likewise
 * @requests: how many connections it makes
 */
struct service {
	const struct section *section;
	struct service_settings settings;
	GArray *servers;
	GArray *clients;
	uint64_t requests;
};

/* Reads a service's keys alone. What it does not set is as in @job, or STORM_AS_HOST. */
void service_settings(const struct section *section, const struct settings *job,
		      struct service_settings *settings);

/**
 * services_plan - give a plan its services, and each host their ranks
 * @planner: what it is made from
 * @job: the settings of [job]
 * @plan: has its number of hosts, and the job's own ranks_per_host
 * @error: set, with file and line, to bad input
 *
 * Return: an array of struct service, or NULL.
 */
GArray *services_plan(const struct planner *planner, const struct settings *job, struct plan *plan,
		      GError **error);

/* Appends a service's requests to the plan's, with no more than their two ranks. */
void service_list_requests(const struct service *service, struct plan *plan);

/* False, with @error set, if two of the planned listeners of a host have one port. */
bool services_check_ports(const GArray *services, const struct plan *plan, GError **error);

#endif /* CMSTORM_SCENARIO_SERVICE_H */
