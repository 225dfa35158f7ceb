// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "progress/progress.h"
#include "result/expect.h"
#include "result/result.h"
#include "sandbox/memory.h"
#include "scenario/planner.h"
#include "storm/storm.h"

/* Past this many connections, carriage = auto takes the tables. */
#define AUTO_IBSIM_DIALS 5000

/* The plan, the outcome, and what the result sorts. */
#define BYTES_PER_DIAL (sizeof(struct storm_dial) + sizeof(struct storm_fate) + sizeof(long long))
#define GIB (1024.0 * 1024 * 1024)

/* What the planner's call comes back to. */
struct watch {
	struct storm *storm;
	const struct storm_options *options;
};

struct storm_pending {
	struct storm_options options;
	struct rig_job job;
	bool awaited;
};

static bool fits(const struct plan *plan, uint64_t dials, double bytes, GError **error)
{
	double limit = (double)memory_limit();

	return bytes <= limit ||
	       error_refuse(error,
			    "%u hosts with %llu connections need about %.1f GiB of memory, and %.1f GiB is the limit here; use fewer hosts or ranks, or a sparser pattern",
			    plan->n_hosts, (unsigned long long)dials, bytes / GIB, limit / GIB);
}

static bool admit(void *data, const struct plan *outline, uint64_t dials, GError **error)
{
	const struct watch *watch = data;
	double fabric_bytes = (double)fabric_memory_estimate(watch->storm->topology), bytes;
	struct plan sized = *outline;

	sized.n_dials = CLAMP(dials, 1, G_MAXINT);
	bytes = (double)guest_memory_estimate(&sized, watch->options->debug_guest) +
		(double)(sized.n_dials * BYTES_PER_DIAL);
	bytes *= MAX((double)dials / sized.n_dials, 1);
	if (!fits(outline, dials, MAX(bytes, fabric_bytes), error))
		return false;
	watch->storm->memory = (uint64_t)(bytes + fabric_bytes);
	return true;
}

struct storm *storm_prepare(const struct scenario *scenario, const struct storm_options *options,
			    GError **error)
{
	struct storm *storm = g_new0(struct storm, 1);
	struct watch watch = { .storm = storm, .options = options };
	struct planner planner = {
		.scenario = scenario, .seed = options->seed, .admit = admit, .data = &watch
	};
	struct settings settings;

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

	storm->most_memory = guest_memory_limit(storm->plan, options->debug_guest) + storm->memory -
			     guest_memory_estimate(storm->plan, options->debug_guest);
	planner_settings(scenario, &settings);
	storm->routing = fabric_routing_engines[settings.routing];
	if (settings.carriage == CARRIAGE_AUTO)
		settings.carriage = storm->plan->n_dials > AUTO_IBSIM_DIALS ? CARRIAGE_TABLES :
									      CARRIAGE_IBSIM;
	storm->carriage = settings.carriage == CARRIAGE_TABLES ? FABRIC_TABLES : FABRIC_IBSIM;
	if (rig_needs_live_fabric(storm->carriage, storm->plan) &&
	    !fits(storm->plan, storm->plan->n_dials, (double)storm->memory, error)) {
		g_prefix_error(error, "%s: ", scenario_path(scenario));
		g_clear_pointer(&storm, storm_free);
	}
	return storm;
}

static void on_mad(void *data, const struct mad_record *record)
{
	const struct storm_pending *pending = data;

	pending->options.mad(pending->options.data, record);
}

static void on_host(void *data, unsigned int index, bool after, struct cm_host *host)
{
	const struct storm_pending *pending = data;

	pending->options.host(pending->options.data, index, after, host);
}

static void on_progress(void *data, unsigned int loaded, unsigned int answered, long long now_ns)
{
	const struct storm_pending *pending = data;
	const struct plan *plan = pending->job.plan;

	if (!pending->awaited)
		return;
	if (loaded < plan->n_hosts)
		progress_show(loaded, plan->n_hosts, "hosts loaded");
	else
		progress_show(answered, plan->n_dials, "answered after %.0f s",
			      (double)now_ns / NS_PER_S);
}

struct rig storm_rig(const struct storm *storm)
{
	return (struct rig){ storm->topology, storm->routing, FABRIC_TABLES, .reuse = true };
}

void storm_submit(struct storm *storm, const struct storm_options *options)
{
	struct storm_pending *pending = g_new0(struct storm_pending, 1);

	pending->options = *options;
	pending->job.plan = storm->plan;
	pending->job.debug = options->debug_guest;
	pending->job.observer = (struct guest_observer){
		.mad = options->mad ? on_mad : NULL,
		.progress = on_progress,
		.host = options->host ? on_host : NULL,
		.data = pending,
	};
	storm->pending = pending;
	rig_submit(options->rig, &pending->job);
}

bool storm_await(struct storm *storm, GError **error)
{
	g_autofree struct storm_pending *pending = g_steal_pointer(&storm->pending);
	struct rig *rig = pending->options.rig;

	pending->awaited = true;
	progress_start(pending->options.progress);
	storm->outcome = rig_await(rig, &pending->job, error);
	if (storm->outcome) {
		const struct result_fabric facts = {
			storm->topology, rig->carriage, pending->job.routing_used,
		};

		storm->result = result_new(storm->plan, storm->outcome, &facts);
	}
	progress_end();
	return storm->outcome;
}

bool storm_execute(struct storm *storm, const struct storm_options *options, GError **error)
{
	struct rig own = { storm->topology, storm->routing, storm->carriage, .reuse = false };
	struct storm_options placed = *options;
	bool ran;

	placed.rig = options->rig ?: &own;
	storm_submit(storm, &placed);
	ran = storm_await(storm, error);
	rig_stop(&own);
	return ran;
}

struct storm *storm_run(const struct scenario *scenario, const struct storm_options *options,
			GError **error)
{
	struct storm *storm = storm_prepare(scenario, options, error);

	if (storm && !storm_execute(storm, options, error))
		g_clear_pointer(&storm, storm_free);
	return storm;
}

void storm_print_notes(const struct storm *storm)
{
	planner_print_notes(storm->notes);
}

void storm_free(struct storm *storm)
{
	if (!storm)
		return;
	if (storm->pending)
		rig_cancel(storm->pending->options.rig, &storm->pending->job);
	g_free(storm->pending);
	json_decref(storm->result);
	outcome_free(storm->outcome);
	plan_free(storm->plan);
	g_clear_pointer(&storm->topology, topology_free);
	g_ptr_array_unref(storm->notes);
	g_free(storm);
}
