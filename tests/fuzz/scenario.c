// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Any bytes are either refused with a message, or give a scenario that reads
 * the same when written out, and whose plan stays among its hosts and cables.
 */
#include <string.h>
#include "topology/cabling.h"

#include "fuzz.h"
#include "input/scenario/planner.h"

/* Larger storms only take longer. */
#define MAX_HOSTS 100
#define MAX_RANKS_PER_HOST 16
#define MAX_REQUESTS 2000

static bool admit(void *data G_GNUC_UNUSED, const struct plan *outline G_GNUC_UNUSED,
		  uint64_t requests, GError **error)
{
	if (requests > MAX_REQUESTS)
		g_set_error(error, STORM_ERROR, STORM_EXIT_INPUT, "too large");
	return requests <= MAX_REQUESTS;
}

static void check_bounds(const struct plan *plan, const struct topology *topology)
{
	unsigned int per_host = plan->job.ranks_per_host;

	g_assert(plan->n_hosts <= topology_hosts(topology));
	for (unsigned int i = 0; i < plan->n_requests; i++) {
		const struct storm_request *request = &plan->requests[i];

		g_assert(MAX(request->from, request->to) / per_host < plan->n_hosts);
		g_assert(request->from / per_host != request->to / per_host);
		g_assert(request->start_ns >= 0 && request->accept_ns >= 0);
	}
	for (unsigned int i = 0; i < plan->n_events; i++) {
		const struct storm_event *event = &plan->events[i];
		bool on_cable = event->action == STORM_UNLINK || event->action == STORM_RELINK;

		g_assert(event->host < (on_cable ? topology->cables->len : plan->n_hosts));
		g_assert(event->at_ns >= (i ? event[-1].at_ns : 0));
	}
}

static void check_plan(const struct scenario *scenario)
{
	g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
	struct planner planner = { .scenario = scenario, .notes = notes, .admit = admit };
	GError *error = NULL;
	struct topology *topology = planner_topology(scenario, &error);
	struct plan *plan;

	planner.topology = topology;
	plan = topology ? planner_plan(&planner, &error) : NULL;
	fuzz_check_outcome(plan, &error);
	if (plan)
		check_bounds(plan, topology);
	plan_free(plan);
	topology_free(topology);
}

static void check_round_trip(const struct scenario *scenario)
{
	g_autofree char *text = scenario_text(scenario);
	GError *error = NULL;
	struct scenario *again = scenario_parse(text, "again.ini", &error);
	g_autofree char *text_again = NULL;

	g_assert_no_error(error);
	text_again = scenario_text(again);
	g_assert_cmpstr(text, ==, text_again);
	scenario_free(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	g_autofree char *text = size ? g_strndup((const char *)bytes, size) : g_strdup("");
	GError *error = NULL;
	struct scenario *scenario = scenario_parse(text, "fuzz.ini", &error);
	struct settings settings;

	fuzz_check_outcome(scenario, &error);
	if (!scenario)
		return 0;
	/* The keys of [expect] are checked by a later stage, so they can still be any text. */
	scenario_clear(scenario, "expect");
	check_round_trip(scenario);
	planner_settings(scenario, &settings);
	/* A made-up path could name any file of this machine, so none is opened. */
	if (!strchr(text, '/') && !strstr(text, ".ko") &&
	    !settings.topology && !settings.pairs && settings.hosts <= MAX_HOSTS &&
	    settings.job.ranks_per_host <= MAX_RANKS_PER_HOST)
		check_plan(scenario);
	scenario_free(scenario);
	return 0;
}
