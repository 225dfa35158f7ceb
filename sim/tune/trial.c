// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A setting holds if the storm loses nothing under any seed, as written and slowed down. */
#include "cm/parameters.h"
#include "result/result.h"
#include "result/verdict.h"
#include "sandbox/cores.h"
#include "tune/tune.h"

const char *tune_knob_name(enum tune_knob knob)
{
	static const enum cm_parameter parameters[TUNE_MODULE_KNOBS] = {
		[TUNE_RESPONSE_TIMEOUT] = PARAM_RESPONSE_TIMEOUT,
		[TUNE_MRA_TIMEOUT] = PARAM_MRA_TIMEOUT,
		[TUNE_RETRIES] = PARAM_MAX_RETRIES,
		[TUNE_MAX_PENDING] = PARAM_MAX_PENDING,
		[TUNE_FAILOVER_TIMEOUT] = PARAM_FAILOVER_TIMEOUT,
	};

	if (knob < TUNE_MODULE_KNOBS)
		return cm_parameters[parameters[knob]].name;
	return knob == TUNE_RING ? "recv_queue_size" : "max_backlog";
}

static char *list_knobs(const struct tune_setting *setting, enum tune_knob end, const char *lead)
{
	GString *text = g_string_new(lead);

	for (enum tune_knob knob = 0; knob < end; knob++)
		if (setting->values[knob])
			g_string_append_printf(text, "%s%s=%u", text->len ? " " : "",
					       tune_knob_name(knob), setting->values[knob]);
	return g_string_free(text, false);
}

char *tune_options(const struct tune_setting *setting)
{
	return list_knobs(setting, TUNE_MODULE_KNOBS, "");
}

/* Makes the hosts slower. Returns whether there was anything to slow down. */
static bool slow_down(struct plan *plan, double factor)
{
	bool slowed = false;

	for (struct storm_dial *dial = plan->dials; dial < plan->dials + plan->n_dials; dial++) {
		dial->accept_ns *= factor;
		slowed |= dial->accept_ns > 0;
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
	return (setting->values[TUNE_RING] || setting->values[TUNE_BACKLOG]) &&
	       (!tuning->diallers_only || tuning->changeable[host]);
}

/* The scenario's own options, and its script's, give way. */
static void install(const struct tuning *tuning, struct plan *plan, const struct tune_setting *setting)
{
	g_autofree char *options = tune_options(setting);
	unsigned int kept = 0;

	for (unsigned int i = 0; i < plan->n_hosts; i++) {
		struct storm_host *host = &plan->hosts[i];
		bool patched = setting->module && tuning->changeable[i];

		host->module = patched ? STORM_PATCHED : STORM_STOCK;
		g_strlcpy(host->options, patched ? options : "", STORM_OPTIONS_SIZE);
		if (!tune_changes(tuning, setting, i))
			continue;
		host->backlog = MAX(host->backlog, setting->values[TUNE_BACKLOG]);
		host->ring_size = MAX(host->ring_size, setting->values[TUNE_RING]);
	}
	for (unsigned int i = 0; i < plan->n_events; i++)
		if (plan->events[i].action != STORM_SET)
			plan->events[kept++] = plan->events[i];
	plan->n_events = kept;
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

void tune_submit(struct tuning *tuning, struct storm *storm, struct trace *trace)
{
	struct storm_options options = tuning->options;

	options.rig = &tuning->rig;
	options.mad = trace ? trace_observe : NULL;
	options.data = trace;
	if (storm)
		storm_submit(storm, &options);
}

bool tune_await(struct tuning *tuning, struct storm *storm)
{
	return storm && !tuning->error && storm_await(storm, &tuning->error);
}

/* The trials are each seed as written, and then each slowed down. NULL if that changes nothing. */
static struct storm *submit_trial(struct tuning *tuning, const struct tune_setting *setting,
				  unsigned int trial)
{
	bool slowed = trial >= tuning->seeds;
	struct storm *storm = tune_prepare(tuning, setting, slowed ? trial - tuning->seeds : trial);

	if (storm && slowed && !slow_down(storm->plan, tuning->margin))
		g_clear_pointer(&storm, storm_free);
	tune_submit(tuning, storm, NULL);
	return storm;
}

static void take_trial(const struct tuning *tuning, struct tune_attempt *attempt,
		       const struct storm *storm, bool slowed)
{
	attempt->lost = result_lost(storm->result);
	attempt->only_slowed = slowed && attempt->lost;
	if (!slowed)
		attempt->time_s += result_number(storm->result, "time_s") / tuning->seeds;
	if (!attempt->result || (attempt->lost && !slowed)) {
		json_decref(attempt->result);
		attempt->result = json_incref(storm->result);
	}
	attempt->cause = verdict_cause(storm->plan, storm->topology, storm->outcome);
}

/* Later trials run ahead on the other cores. Those after the first loss do not count. */
static void run_trials(struct tuning *tuning, struct tune_attempt *attempt)
{
	unsigned int count = tuning->seeds * (tuning->margin > 1 ? 2 : 1), submitted = 0;
	g_autofree struct storm **storms = g_new0(struct storm *, count);

	for (unsigned int i = 0; i < count && !attempt->lost; i++) {
		for (; submitted < MIN(count, i + usable_cores()); submitted++)
			storms[submitted] = submit_trial(tuning, &attempt->setting, submitted);
		if (tune_await(tuning, storms[i]))
			take_trial(tuning, attempt, storms[i], i >= tuning->seeds);
		g_clear_pointer(&storms[i], storm_free);
	}
	for (unsigned int i = 0; i < submitted; i++)
		storm_free(storms[i]);
}

struct tune_attempt *tune_attempt(struct tuning *tuning, struct tune_setting setting)
{
	g_autofree char *label = list_knobs(&setting, TUNE_KNOBS, setting.module ? "patched" : "stock");
	struct tune_attempt *attempt = g_new0(struct tune_attempt, 1);

	attempt->setting = setting;
	g_ptr_array_add(tuning->attempts, attempt);
	run_trials(tuning, attempt);
	if (!tuning->error)
		fprintf(stderr, "%s: %s lost%s\n", label, figure_count(attempt->lost).text,
			attempt->only_slowed ? " on slower hosts" : "");
	return attempt;
}
