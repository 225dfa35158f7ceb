// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "report/brief.h"

#include "advice/fix.h"
#include "advice/storm/delay.h"
#include "base/hostlist.h"
#include "base/text.h"
#include "model/result.h"
#include "render/comparison.h"
#include "report/steps.h"

#define MOST_CAUSES 2
#define LONGEST_HOST_LIST 300
#define ASK_TUNE "\"cmstorm tune\" finds the cheapest fix, which may need no module, and its cost."

static const char module_risk[] =
	"It replaces a kernel module, so each node needs a reboot, and a new build for each kernel. "
	MODULE_COST " "
	"The module can be switched off without a reboot. It has not yet run on InfiniBand hardware.";

/**
 * struct participants - who takes part in a storm
 * @servers: the names of the hosts that get requests for storage or for a service
 * @clients: of those that send them
 * @all: of all hosts
 * @job: some requests are a job's, and not for storage
 * @storage: some are for a failover service
 */
struct participants {
	GPtrArray *servers, *clients, *all;
	bool job, storage;
};

static struct participants participants_of(const struct storm *storm)
{
	const struct plan *plan = storm->plan;
	g_autofree bool *serves = g_new0(bool, plan->n_hosts);
	g_autofree bool *asks = g_new0(bool, plan->n_hosts);
	struct participants who = {
		g_ptr_array_new(), g_ptr_array_new(), .all = g_ptr_array_new_with_free_func(g_free),
	};

	plan_for_each_request(request, plan) {
		unsigned int server = request->to / plan->job.ranks_per_host;
		bool storage = plan_fails_over(plan, server, request);
		bool served = storage || plan_role(plan, request->to).service;

		who.storage |= storage;
		who.job |= !served;
		serves[server] |= served;
		asks[request->from / plan->job.ranks_per_host] |= served;
	}
	for (unsigned int i = 0; i < plan->n_hosts; i++) {
		char *name = host_short_name(topology_host_name(storm->topology, i));

		g_ptr_array_add(who.all, name);
		if (serves[i])
			g_ptr_array_add(who.servers, name);
		if (asks[i])
			g_ptr_array_add(who.clients, name);
	}
	return who;
}

static void participants_clear(struct participants *who)
{
	g_ptr_array_unref(who->servers);
	g_ptr_array_unref(who->clients);
	g_ptr_array_unref(who->all);
}

static void say_hosts(GString *text, const char *lead, GPtrArray *names)
{
	g_autofree char *list = hostlist_fold(names);
	g_autofree char *shown = label_shorten(list, LONGEST_HOST_LIST);

	g_string_append_printf(text, "%s%s%s.", text->len ? " " : "", lead, shown);
}

static char *say_participants(const struct participants *who)
{
	GString *text = g_string_new(NULL);

	if (who->job)
		say_hosts(text, who->servers->len ? "The job: " : "", who->all);
	if (who->servers->len) {
		say_hosts(text, "Servers: ", who->servers);
		say_hosts(text, "Clients: ", who->clients);
	}
	return g_string_free(text, false);
}

static void say_services(GString *text, const struct plan *plan, const struct participants *who)
{
	g_string_append_printf(text, "%s client%s connect%s to %s %sserver%s",
			       figure_count(who->clients->len).text, plural(who->clients->len),
			       who->clients->len == 1 ? "s" : "", figure_count(who->servers->len).text,
			       who->storage ? "storage " : "", plural(who->servers->len));
	for (unsigned int i = 0; i < plan->n_services; i++)
		g_string_append_printf(text, "%s%s", i ? ", " : " (", plan->services[i].name);
	g_string_append_printf(text, "%s%s. That takes %s network connection%s.", plan->n_services ? ")" : "",
			       who->job ? ", while a job starts" : ", as after a power failure or a server's restart",
			       figure_count(plan->n_requests).text, plural(plan->n_requests));
}

static char *say_outcome(const struct storm *storm, const struct participants *who, const char *setting)
{
	double time_s = storm->result->time_s, lost = result_lost(storm->result);
	GString *text = g_string_new(NULL);

	if (who->servers->len)
		say_services(text, storm->plan, who);
	else
		g_string_printf(text, "A job on %s hosts asks for %s network connection%s as it starts.",
				figure_count(storm->plan->n_hosts).text,
				figure_count(storm->plan->n_requests).text,
				plural(storm->plan->n_requests));
	g_string_append_printf(text, " %s, %s ", setting, who->servers->len ? "the cluster" : "it");
	if (lost)
		g_string_append_printf(text, "loses %s of them. One lost connection can %s.",
				       figure_count(lost).text,
				       who->storage ? "leave a client without its file system or disk" :
						       "stall or end a job");
	else
		g_string_append_printf(text, "loses none, and is connected after %s.",
				       figure_seconds(time_s).text);
	for (unsigned int i = 0; i < storm->result->n_services; i++) {
		const struct result *service = &storm->result->services[i];

		g_string_append_printf(text, " %s: %s lost, %s.", service->name,
				       figure_count(result_lost(service)).text,
				       figure_seconds(service->time_s).text);
	}
	return g_string_free(text, false);
}

static char *say_causes(const struct storm *storm)
{
	g_autoptr(GArray) losses = losses_find(storm->plan, storm->topology, storm->raw);
	g_auto(GStrv) delays = delay_explain(storm->plan, storm->topology, storm->raw,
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
	struct participants who = participants_of(storm);
	g_autofree char *outcome = say_outcome(storm, &who, setting);
	g_autofree char *hosts = say_participants(&who);
	g_autofree char *reasons = say_causes(storm);
	const struct page_term items[] = {
		{ "What happens", outcome }, { "Hosts", hosts }, { "Why", *reasons ? reasons : NULL },
		{ "What to do", action }, { "What that risks", risk },
	};

	page_terms(page, items, G_N_ELEMENTS(items), true);
	participants_clear(&who);
}

static bool has_trouble(const struct storm *storm)
{
	g_autofree char *reasons = say_causes(storm);

	return *reasons;
}

void brief_of_run(struct page *page, const struct storm *storm)
{
	bool module = storm->result->modules[STORM_PATCHED].hosts;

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
		action = g_strdup_printf("Install the patched module. Then no connection is lost, and all are up after %s. " ASK_TUNE,
					 figure_seconds(patched->result->time_s).text);
	else if (better)
		action = g_strdup_printf("The patched module helps, but still loses %s. " ASK_TUNE,
					 figure_count(lost).text);
	else if (has_trouble(stock))
		action = g_strdup("The patched module, as it is set here, does not help. " ASK_TUNE);
	brief_add(page, stock, "With today's kernel", action ?: "Nothing. This cluster needs no change.",
		  better ? module_risk : NULL);
	if (better)
		steps_of_plan(page, patched);
}
