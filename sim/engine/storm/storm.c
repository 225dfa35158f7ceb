// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "input/scenario/expect.h"
#include "engine/guest/modules.h"
#include "engine/sandbox/memory.h"
#include "input/scenario/planner.h"
#include "engine/storm/storm.h"

/* Past this many connections, carriage = auto takes the tables. */
#define AUTO_IBSIM_REQUESTS 5000

/* The plan, the outcome, and what the result sorts. */
#define BYTES_PER_REQUEST (sizeof(struct storm_request) + sizeof(struct storm_outcome) + sizeof(long long))
#define GIB (1024.0 * 1024 * 1024)

static bool fits(const struct plan *plan, uint64_t requests, double bytes, GError **error)
{
	double limit = (double)memory_limit();

	return bytes <= limit ||
	       error_refuse(error,
			    "%u hosts with %llu connections need about %.1f GiB of memory, and %.1f GiB is the limit here; use fewer hosts or ranks, or a sparser pattern",
			    plan->n_hosts, (unsigned long long)requests, bytes / GIB, limit / GIB);
}

static bool admit(void *data, const struct plan *outline, uint64_t requests, GError **error)
{
	struct storm *storm = data;
	double fabric_bytes = (double)fabric_memory_estimate(storm->topology), bytes;
	struct plan sized = *outline;

	sized.n_requests = CLAMP(requests, 1, G_MAXINT);
	bytes = (double)guest_memory_estimate(&sized, storm->options.debug_guest) +
		(double)(sized.n_requests * BYTES_PER_REQUEST);
	bytes *= MAX((double)requests / sized.n_requests, 1);
	if (!fits(outline, requests, MAX(bytes, fabric_bytes), error))
		return false;
	storm->memory = (uint64_t)(bytes + fabric_bytes);
	return true;
}

static bool admit_variant(void *data, const struct plan *outline, unsigned int index, GError **error)
{
	const struct storm *storm = data;
	const struct guest_options guest = {
		.kernel = outline->kernel, .debug = storm->options.debug_guest,
	};
	g_autoptr(GBytes) image = guest_variant_image(&guest, &outline->variants[index], error);

	return image;
}

struct storm *storm_prepare(const struct scenario *scenario, const struct storm_options *options,
			    GError **error)
{
	struct storm *storm = g_new0(struct storm, 1);
	struct planner planner = {
		.scenario = scenario, .seed = options->seed, .admit = admit, .data = storm,
		.admit_variant = admit_variant,
	};
	struct settings settings;

	storm->options = *options;
	storm->notes = g_ptr_array_new_with_free_func(g_free);
	if (expect_validate(scenario, error))
		storm->topology = planner_topology(scenario, error);
	planner.topology = storm->topology;
	planner.notes = storm->notes;
	if (storm->topology)
		storm->plan = planner_plan(&planner, error);
	if (storm->plan && options->debug_guest && storm->plan->kernel != PLAN_KERNEL_USUAL) {
		error_refuse(error, "--debug-guest does not go with kernel = %s",
			     plan_kernel_names[storm->plan->kernel]);
		g_clear_pointer(&storm->plan, plan_free);
	}
	if (!storm->plan) {
		storm_free(storm);
		return NULL;
	}

	planner_settings(scenario, &settings);
	storm->routing = fabric_routing_engines[settings.routing];
	if (settings.carriage == CARRIAGE_AUTO)
		settings.carriage = storm->plan->n_requests > AUTO_IBSIM_REQUESTS ? CARRIAGE_TABLES :
									      CARRIAGE_IBSIM;
	storm->carriage = settings.carriage == CARRIAGE_TABLES ? FABRIC_TABLES : FABRIC_IBSIM;
	if (storm_needs_live_fabric(storm, storm->carriage) &&
	    !fits(storm->plan, storm->plan->n_requests, (double)storm->memory, error)) {
		g_prefix_error(error, "%s: ", scenario_path(scenario));
		g_clear_pointer(&storm, storm_free);
	}
	return storm;
}

struct storm *storm_of_text(const char *text, const struct storm_options *options, GError **error)
{
	struct scenario *scenario = scenario_parse(text, "a generated scenario", error);
	struct storm *storm = scenario ? storm_prepare(scenario, options, error) : NULL;

	scenario_free(scenario);
	return storm;
}

bool storm_needs_live_fabric(const struct storm *storm, enum fabric_carriage carriage)
{
	return carriage == FABRIC_IBSIM || storm->plan->job.query_paths ||
	       plan_moves_cables(storm->plan);
}

void storm_print_notes(const struct storm *storm)
{
	planner_print_notes(storm->notes);
}

void storm_free(struct storm *storm)
{
	if (!storm)
		return;
	result_free(storm->result);
	raw_result_free(storm->raw);
	g_clear_pointer(&storm->options.observer.log, fclose);
	plan_free(storm->plan);
	g_clear_pointer(&storm->topology, topology_free);
	g_ptr_array_unref(storm->notes);
	g_free(storm);
}
