// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A setting holds if the storm loses nothing under any seed, as written and slowed down. */
#include <rdma/cm_params.h>

#include "base/value.h"
#include "model/result.h"
#include "render/comparison.h"
#include "tune/tuning.h"

static char *list_knobs(const struct tune_setting *setting, enum fix end, const char *lead)
{
	GString *text = g_string_new(lead);

	for (enum fix knob = 0; knob < end; knob++)
		if (setting->values[knob])
			g_string_append_printf(text, "%s%s=%u", text->len ? " " : "",
					       fix_name(knob), setting->values[knob]);
	return g_string_free(text, false);
}

char *tune_options(const struct tuning *tuning, const struct tune_setting *setting)
{
	return list_knobs(setting, FIX_PARAMETERS, tuning->services);
}

/* Makes the hosts slower. Returns whether there was anything to slow down. */
static bool slow_down(struct plan *plan, double factor)
{
	bool slowed = false;

	for (struct storm_request *request = plan->requests;
	     request < plan->requests + plan->n_requests; request++) {
		request->accept_ns *= factor;
		slowed |= request->accept_ns > 0;
	}
	for (struct storm_host *host = plan->hosts; host < plan->hosts + plan->n_hosts; host++) {
		host->rtu_ns *= factor;
		if (host->mad_rate)
			host->mad_rate = MAX(1, host->mad_rate / factor);
		slowed |= host->rtu_ns || host->mad_rate;
	}
	for (unsigned int i = 0; i < plan->n_events; i++) {
		if (plan->events[i].action == STORM_STALL) {
			plan->events[i].duration_ns *= factor;
			slowed = true;
		}
	}
	return slowed;
}

bool tune_changes(const struct tuning *tuning, const struct tune_setting *setting, unsigned int host)
{
	return (setting->values[FIX_RING] || setting->values[FIX_BACKLOG]) &&
	       (!tuning->clients_only || tuning->changeable[host]);
}

/* A service that names its backlog has one for all of its servers, so it rises on all or on none. */
static void raise_backlogs(const struct tuning *tuning, struct plan *plan, const struct tune_setting *setting)
{
	bool kept[TUNE_PARTS] = {};

	plan_for_each_request(request, plan)
		kept[plan_role(plan, request->to).service] |=
			!tune_changes(tuning, setting, request->to / plan->job.ranks_per_host);
	for (unsigned int i = 0; i < plan->n_services; i++)
		if (!kept[i + 1] && plan->services[i].backlog != STORM_AS_HOST)
			plan->services[i].backlog = MAX(plan->services[i].backlog,
							(int)setting->values[FIX_BACKLOG]);
}

/* Applies @setting to the hosts, in the place of the modules and options that the scenario gives. */
static void install(const struct tuning *tuning, struct plan *plan, const struct tune_setting *setting)
{
	g_autofree char *options = tune_options(tuning, setting);

	plan_set_modules(plan, NULL);
	for (unsigned int i = 0; i < plan->n_hosts; i++) {
		struct storm_host *host = &plan->hosts[i];

		plan_set_module(host, setting->module && tuning->changeable[i] ? options : NULL);
		if (!tune_changes(tuning, setting, i))
			continue;
		host->backlog = MAX(host->backlog, setting->values[FIX_BACKLOG]);
		host->ring_size = MAX(host->ring_size, setting->values[FIX_RING]);
	}
	if (plan->n_services)
		raise_backlogs(tuning, plan, setting);
}

struct storm *tune_prepare(struct tuning *tuning, const struct tune_setting *setting,
			   unsigned int nth_seed)
{
	struct storm_options options = tuning->options;
	struct storm *storm = NULL;

	options.seed += nth_seed;
	if (!tuning->error)
		storm = storm_prepare(tuning->scenario, &options, &tuning->error);
	if (storm)
		install(tuning, storm->plan, setting);
	return storm;
}

/* Each seed runs as written, and then slowed down. NULL for a slowed trial with nothing to slow down. */
static struct storm *prepare_trial(struct tuning *tuning, const struct tune_setting *setting,
				   unsigned int trial)
{
	bool slowed = trial >= tuning->seeds;
	struct storm *storm = tune_prepare(tuning, setting, slowed ? trial - tuning->seeds : trial);

	if (storm && slowed && !slow_down(storm->plan, tuning->margin))
		g_clear_pointer(&storm, storm_free);
	return storm;
}

static void time_parts(const struct tuning *tuning, struct tune_attempt *attempt, const struct storm *storm)
{
	long long end_ns[TUNE_PARTS] = {};

	for (unsigned int i = 0; i < storm->plan->n_requests; i++) {
		long long *own_ns = &end_ns[plan_role(storm->plan, storm->plan->requests[i].to).service];

		*own_ns = MAX(*own_ns, storm->raw->outcomes[i].answered_ns);
	}
	for (int part = 0; part < TUNE_PARTS; part++)
		attempt->part_s[part] += (double)end_ns[part] / NS_PER_S / tuning->seeds;
}

static void take_trial(const struct tuning *tuning, struct tune_attempt *attempt,
		       struct storm *storm, bool slowed)
{
	attempt->lost = result_lost(storm->result);
	attempt->only_slowed = slowed && attempt->lost;
	if (!slowed) {
		attempt->time_s += storm->result->time_s / tuning->seeds;
		attempt->busy_s += storm->result->waits.busy_s / tuning->seeds;
		attempt->longest_s = MAX(attempt->longest_s, storm->result->time_s);
		if (tuning->several)
			time_parts(tuning, attempt, storm);
	}
	if (!attempt->result || (attempt->lost && !slowed)) {
		result_free(attempt->result);
		attempt->result = g_steal_pointer(&storm->result);
	}
	attempt->loss = loss_main(storm->plan, storm->topology, storm->raw);
}

static bool loses(const struct storm *storm)
{
	return result_lost(storm->result) > 0;
}

/* Later trials run ahead on the other cores. Those after the first loss do not count. */
static void run_trials(struct tuning *tuning, struct tune_attempt *attempt)
{
	unsigned int count = tuning->seeds * (tuning->margin > 1 ? 2 : 1);
	g_autofree struct storm **storms = g_new(struct storm *, count);

	for (unsigned int i = 0; i < count; i++)
		storms[i] = prepare_trial(tuning, &attempt->setting, i);
	if (!tuning->error)
		runner_run(tuning->runner, storms, count, loses, &tuning->error);
	for (unsigned int i = 0; i < count; i++) {
		if (storms[i] && !tuning->error && !attempt->lost)
			take_trial(tuning, attempt, storms[i], i >= tuning->seeds);
		storm_free(storms[i]);
	}
	if (!attempt->result)
		attempt->result = g_new0(struct result, 1);
}

struct tune_attempt *tune_attempt(struct tuning *tuning, struct tune_setting setting)
{
	g_autofree char *label = list_knobs(&setting, FIXES, setting.module ? "patched" : "stock");
	struct tune_attempt *attempt = g_new0(struct tune_attempt, 1);

	attempt->setting = setting;
	g_ptr_array_add(tuning->attempts, attempt);
	run_trials(tuning, attempt);
	if (!tuning->error)
		fprintf(stderr, "%s: %s lost%s\n", label, figure_count(attempt->lost).text,
			attempt->only_slowed ? " on slower hosts" : "");
	return attempt;
}
