// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "report/brief.h"

#include "advice/fix.h"
#include "advice/storm/delay.h"
#include "model/result.h"
#include "render/comparison.h"

#define MOST_CAUSES 2
#define ASK_TUNE "\"cmstorm tune\" finds the cheapest fix, which may need no module, and its cost."

static const char module_risk[] =
	"It replaces a kernel module, so each node needs a reboot, and a new build for each kernel. "
	MODULE_COST " "
	"The module can be switched off without a reboot. It has not yet run on InfiniBand hardware.";

static char *say_outcome(const struct storm *storm, const char *setting)
{
	double time_s = storm->result->time_s, lost = result_lost(storm->result);
	GString *text = g_string_new(NULL);

	g_string_printf(text, "A job on %s hosts asks for %s network connection%s as it starts. %s, ",
			figure_count(storm->plan->n_hosts).text,
			figure_count(storm->plan->n_dials).text, storm->plan->n_dials == 1 ? "" : "s",
			setting);
	if (lost)
		g_string_append_printf(text,
				       "it loses %s of them. One lost connection can stall or end a job.",
				       figure_count(lost).text);
	else
		g_string_append_printf(text, "it loses none, and is connected after %s.",
				       figure_seconds(time_s).text);
	return g_string_free(text, false);
}

static char *say_causes(const struct storm *storm)
{
	g_autoptr(GArray) losses = losses_find(storm->plan, storm->topology, storm->outcome);
	g_auto(GStrv) delays = delay_explain(storm->plan, storm->topology, storm->outcome,
					     storm->result);
	GString *text = g_string_new(NULL);

	for (unsigned int i = 0; i < MIN(losses->len, MOST_CAUSES); i++) {
		struct loss loss = g_array_index(losses, struct loss, i);

		g_string_append_printf(text, "%s lost: ", figure_count(loss.connections).text);
		loss_say(text, loss, topology_host_name(storm->topology, loss.host));
		g_string_append_c(text, ' ');
	}
	for (char **delay = delays; *delay; delay++)
		g_string_append_printf(text, "%s ", *delay);
	if (!losses->len)
		delay_say_accepts(text, storm->result);
	return g_strchomp(g_string_free(text, false));
}

void brief_add(struct page *page, const struct storm *storm, const char *setting, const char *action,
	       const char *risk)
{
	g_autofree char *outcome = say_outcome(storm, setting);
	g_autofree char *reasons = say_causes(storm);
	const struct page_term items[] = {
		{ "What happens", outcome }, { "Why", *reasons ? reasons : NULL },
		{ "What to do", action }, { "What that risks", risk },
	};

	page_terms(page, items, G_N_ELEMENTS(items), true);
}

static bool has_trouble(const struct storm *storm)
{
	g_autofree char *reasons = say_causes(storm);

	return *reasons;
}

static bool has_module(const struct plan *plan)
{
	for (unsigned int i = 0; i < plan->n_hosts; i++)
		if (plan->hosts[i].module == STORM_PATCHED)
			return true;
	return false;
}

void brief_of_run(struct page *page, const struct storm *storm)
{
	bool module = has_module(storm->plan);

	brief_add(page, storm, module ? "With the patched module" : "With today's kernel",
		  has_trouble(storm) ? ASK_TUNE :
		  module ? "Nothing more. \"cmstorm compare\" shows whether the module is needed." :
			   "Nothing.",
		  module ? module_risk : NULL);
}

void brief_of_comparison(struct page *page, const struct storm *stock, const struct storm *patched)
{
	bool better = verdict_weigh(stock->result, patched->result) == VERDICT_BETTER;
	double lost = result_lost(patched->result);
	g_autofree char *action = NULL;

	if (better && !lost)
		action = g_strdup_printf("Install the patched module. The job then loses no connection, and is connected after %s. " ASK_TUNE,
					 figure_seconds(patched->result->time_s).text);
	else if (better)
		action = g_strdup_printf("The patched module helps, but the job still loses %s. " ASK_TUNE,
					 figure_count(lost).text);
	else if (has_trouble(stock))
		action = g_strdup("The patched module, as it is set here, does not help. " ASK_TUNE);
	brief_add(page, stock, "With today's kernel", action ?: "Nothing. This job needs no change.",
		  better ? module_risk : NULL);
}
