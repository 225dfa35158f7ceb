// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A tuning in sentences, and its fixes as lines for files. */
#include "advice/storm/delay.h"
#include "base/hostlist.h"
#include "base/text.h"
#include "model/result.h"
#include "render/comparison.h"
#include "tune/tuning.h"

GArray *tune_lines(const struct tuning *tuning, const struct tune_attempt *fix)
{
	g_autofree char *options = tune_options(tuning, &fix->setting);
	const unsigned int *values = fix->setting.values;
	GArray *lines = fix_lines_new();

	if (fix->setting.module && *options)
		fix_lines_add(lines, IB_CM_CONF, g_strconcat("options ib_cm ", options, NULL));
	if (values[FIX_RING])
		fix_lines_of_setting(lines, FIX_RING, (int)values[FIX_RING]);
	if (values[FIX_BACKLOG] > DEFAULT_BACKLOG)
		fix_lines_of_setting(lines, FIX_BACKLOG, (int)values[FIX_BACKLOG]);
	return lines;
}

char *tune_say_hosts(const struct tuning *tuning, const struct tune_attempt *fix)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);

	for (unsigned int i = 0; i < tuning->storm->plan->n_hosts; i++) {
		const char *name = topology_host_name(tuning->storm->topology, i);

		if ((fix->setting.module && tuning->changeable[i]) ||
		    tune_changes(tuning, &fix->setting, i))
			g_ptr_array_add(names, host_short_name(name));
	}
	return hostlist_fold(names);
}

static void say_where(const struct tuning *tuning, bool of_module, GString *text)
{
	unsigned int n_hosts = tuning->storm->plan->n_hosts;

	if (tuning->n_changeable == n_hosts || (!of_module && !tuning->clients_only))
		g_string_append(text, "on every host");
	else
		g_string_append_printf(text, "on %s of %s hosts (%s)",
				       figure_count(tuning->n_changeable).text,
				       figure_count(n_hosts).text,
				       tuning->clients_only ? "the clients" :
							       "the scenario's patched ones");
}

static void say_margin(const struct tuning *tuning, GString *text)
{
	g_string_append(text, " no connection");
	if (tuning->seeds > 1)
		g_string_append_printf(text, " under %u seeds", tuning->seeds);
	if (tuning->margin > 1)
		g_string_append_printf(text, ", even if the hosts are %g times as slow",
				       tuning->margin);
	g_string_append_c(text, '.');
}

static void say_backlog(const struct tuning *tuning, unsigned int backlog, GString *text)
{
	if (tuning->own_backlog) {
		g_string_append_printf(text,
				       "The program's own listen() backlog of %s is the limit, so no sysctl helps alone: have it ask for %s. ",
				       figure_count(tuning->own_backlog).text,
				       figure_count(backlog).text);
		return;
	}
	g_string_append_printf(text, "Raise max_backlog to %s ", figure_count(backlog).text);
	say_where(tuning, false, text);
	g_string_append(text, "; the program must ask listen() for as much, or for 0. ");
}

char *tune_say_fix(const struct tuning *tuning, const struct tune_attempt *fix)
{
	g_autofree char *options = tune_options(tuning, &fix->setting);
	const unsigned int *values = fix->setting.values;
	bool plain = !*options && !values[FIX_RING] && !values[FIX_BACKLOG];
	GString *text = g_string_new(NULL);

	if (fix->setting.module) {
		g_string_append(text, "Install the module ");
		say_where(tuning, true, text);
		g_string_append_printf(text, *options ? ", with %s. " : ". ", options);
	}
	if (values[FIX_RING]) {
		g_string_append_printf(text, "Raise recv_queue_size to %s ",
				       figure_count(values[FIX_RING]).text);
		say_where(tuning, false, text);
		g_string_append(text, ". ");
	}
	if (values[FIX_BACKLOG])
		say_backlog(tuning, values[FIX_BACKLOG], text);
	g_string_append(text, plain ? "Its defaults are enough: they lose" :
			fix->setting.module ? "That loses" : "That needs no module, and loses");
	say_margin(tuning, text);
	g_string_append_printf(text, " The storm then takes %s.", figure_seconds(fix->time_s).text);
	return g_string_free(text, false);
}

char *tune_say_cost(const struct tuning *tuning, const struct tune_attempt *fix)
{
	const double *stock_s = tune_stock(tuning)->cost_s, *cost_s = fix->cost_s;
	GString *text = g_string_new(NULL);

	if (fix->setting.module)
		g_string_printf(text,
				"A kernel module to install and keep up to date, and a reboot. A program that hangs is noticed after %s, not %s. ",
				figure_seconds(cost_s[TUNE_PEER_HANGS]).text,
				figure_seconds(stock_s[TUNE_PEER_HANGS]).text);
	if (tune_needs_program(tuning, &fix->setting))
		g_string_append(text, "A change to the program. ");
	for (enum fix knob = 0; knob < FIXES; knob++)
		if (fix->setting.values[knob] && fix_cost(knob))
			g_string_append_printf(text, "%s ", fix_cost(knob));
	g_string_append_printf(text, "Storage fails over within %s; it takes %s today.",
			       figure_seconds(tune_failover_s(tuning, fix)).text,
			       figure_seconds(stock_s[TUNE_STORAGE]).text);
	return g_string_free(text, false);
}

static void say_over_limit(const struct tuning *tuning, GString *text)
{
	const double *cost_s = tuning->over_limit->cost_s;

	g_string_append_printf(text,
			       "No setting both fixes the storm and keeps storage's failover within %s. The cheapest that fixes it takes %s, or %s for a stock client; stock takes %s.",
			       figure_seconds(tuning->failover_limit_s).text,
			       figure_seconds(cost_s[TUNE_STORAGE]).text,
			       figure_seconds(cost_s[TUNE_STORAGE_STOCK_CLIENT]).text,
			       figure_seconds(tune_stock(tuning)->cost_s[TUNE_STORAGE]).text);
}

static void say_hopeless(const struct tuning *tuning, GString *text)
{
	const struct result *result = tuning->chosen->result;

	g_string_append_printf(text, "No setting helps%s. The best of %u that were tried still loses %s of %s connections.",
			       tuning->no_module ? " without the module" : "", tuning->attempts->len,
			       figure_count(result_lost(result)).text,
			       figure_count(result->connections.requested).text);
	verdict_say_cause(text, tuning->chosen->loss);
}

static void say_teardown(const struct tuning *tuning, GString *text)
{
	const struct result *stock = tune_stock(tuning)->result, *quick = tuning->quick_teardown->result;

	g_string_append_printf(text,
			       " %s disconnections get no answer, as their peer is gone, and take %s. The module with " QUICK_TEARDOWN " makes that %s. The cost: a request to a slow peer then fails just as quickly, unless the peer sends an MRA; in this storm, %s are then lost.",
			       figure_count(stock->teardown.timed_out).text,
			       figure_seconds(stock->teardown.time_s).text,
			       figure_seconds(quick->teardown.time_s).text,
			       figure_count(result_lost(quick)).text);
}

static void say_out_of_reach(const struct tuning *tuning, GString *text)
{
	const struct plan *plan = tuning->storm->plan;
	const struct tune_load *load = &tuning->load;
	struct storm_role role = plan_role(plan, load->rank);
	g_autofree char *host = host_short_name(topology_host_name(tuning->storm->topology,
								   load->rank / plan->job.ranks_per_host));

	g_string_append_printf(text, "No setting can meet the goal of %s, since the accepts are the limit. On %s, ",
			       figure_seconds(tuning->goal_s).text, host);
	if (role.service)
		g_string_append_printf(text, "%s on port %u", plan->services[role.service - 1].name, role.port);
	else
		g_string_append_printf(text, "rank %u", load->rank);
	g_string_append_printf(text, " needs %s for %s accept%s. For the goal, ",
			       figure_seconds(load->accepts_ns / 1e9).text, figure_count(load->requests).text,
			       plural(load->requests));
	if (tune_most_connections(tuning))
		g_string_append_printf(text, "it may get at most %s connection%s, or ",
				       figure_count(tune_most_connections(tuning)).text,
				       plural(tune_most_connections(tuning)));
	g_string_append_printf(text, "an accept may take at most %s, not %s. Run tune again after that change: stalls, late clients and other listeners count too.",
			       figure_seconds(tune_longest_accept_s(tuning)).text,
			       figure_seconds(load->accepts_ns / 1e9 / load->requests).text);
}

/* Why stock needs a fix although it loses nothing. */
static void say_stock_fault(const struct tuning *tuning, GString *text)
{
	const struct tune_attempt *stock = tune_stock(tuning);
	int part = tuning->goal_s ? -1 : tune_slow_part(stock, tuning->fastest);

	g_string_append(text, "Stock loses no connection, but ");
	if (tuning->over_limit == stock)
		g_string_append_printf(text, "fails over after %s. ",
				       figure_seconds(tune_failover_s(tuning, stock)).text);
	else if (tuning->goal_s)
		g_string_append_printf(text, "misses the goal: it takes %s. ",
				       figure_seconds(stock->longest_s).text);
	else if (part >= 0)
		g_string_append_printf(text, "is slow: %s takes %s, and could take %s. ",
				       part ? tuning->storm->plan->services[part - 1].name : "the job",
				       figure_seconds(stock->part_s[part]).text,
				       figure_seconds(tuning->fastest->part_s[part]).text);
	else
		g_string_append_printf(text, "is slow: %s. ", figure_seconds(stock->busy_s).text);
}

char *tune_summary(const struct tuning *tuning)
{
	GString *text = g_string_new(NULL);

	if (tuning->answer == TUNE_OUT_OF_REACH) {
		say_out_of_reach(tuning, text);
		return g_string_free(text, false);
	}
	if (tuning->fixes->len && !tune_stock(tuning)->lost)
		say_stock_fault(tuning, text);
	if (tuning->fixes->len > 1)
		g_string_append_printf(text, "%u fixes work. The cheapest: ", tuning->fixes->len);
	if (tuning->fixes->len) {
		g_autofree char *words = tune_say_fix(tuning, tuning->fixes->pdata[0]);

		g_string_append(text, words);
	} else if (tuning->answer == TUNE_STOCK) {
		g_string_append(text, tuning->quick_teardown ? "Stock loses" :
				"Nothing needs to be set or installed: stock loses");
		say_margin(tuning, text);
	} else if (tuning->over_limit) {
		say_over_limit(tuning, text);
	} else if (tuning->answer == TUNE_NO_MARGIN) {
		g_string_printf(text,
				"No setting helps if the hosts are %g times as slow. Some keep every connection of the storm as written: try a smaller --margin.",
				tuning->margin);
	} else if (tuning->answer == TUNE_TOO_SLOW) {
		g_string_append_printf(text,
				       "No setting meets the goal of %s%s. The fastest that loses nothing takes %s, of which the accepts need %s. Without --goal, tune prints such a fix.",
				       figure_seconds(tuning->goal_s).text,
				       tuning->no_module ? " without the module" : "",
				       figure_seconds(tuning->chosen->longest_s).text,
				       figure_seconds(tuning->load.accepts_ns / 1e9).text);
	} else {
		say_hopeless(tuning, text);
	}
	if (tuning->goal_s && tuning->answer < TUNE_NO_MARGIN)
		g_string_append_printf(text, " That meets the goal of %s.", figure_seconds(tuning->goal_s).text);
	if (tuning->quick_teardown)
		say_teardown(tuning, text);
	if (tuning->answer < TUNE_NO_MARGIN && !tuning->goal_s)
		delay_say_accepts(text, tuning->chosen->result);
	return g_string_free(text, false);
}
