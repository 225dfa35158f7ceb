// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A tuning as a file for modprobe.d, whose comments give the reasons; as JSON; and as a page. */
#include "base/json.h"
#include "base/paragraph.h"
#include "model/result_fields.h"
#include "model/timeouts.h"
#include "render/comparison.h"
#include "report/brief.h"
#include "report/steps.h"
#include "tune/tuning.h"

#define TUNE_VERSION 1

static const struct {
	const char *key;
	const char *label;
} peers[TUNE_PEERS] = {
	[TUNE_PEER_DEAD] = { "dead_peer_s", "is dead from the start" },
	[TUNE_PEER_DIES] = { "dying_peer_s", "dies while a request waits" },
	[TUNE_PEER_HANGS] = { "hung_listener_s", "lives but never accepts" },
	[TUNE_STORAGE] = { "failover_s", "is a bad storage server" },
	[TUNE_STORAGE_STOCK_CLIENT] = { "stock_client_failover_s", "is a bad storage server, seen by a stock client" },
};

static const struct fix_line *line_at(const GArray *lines, guint index)
{
	return &g_array_index(lines, struct fix_line, index);
}

static struct table *cost_table(const struct tuning *tuning, const struct tune_attempt *fix)
{
	struct table *table = table_new(3, 1);

	table_add_texts(table, "The cost: time to notice a peer that", "tuned", "stock", NULL);
	for (enum tune_peer peer = 0; peer < TUNE_PEERS; peer++) {
		table_add(table, "  %s", peers[peer].label);
		table_add(table, "%s", figure_seconds(fix->cost_s[peer]).text);
		table_add(table, "%s", figure_seconds(tune_stock(tuning)->cost_s[peer]).text);
	}
	return table;
}

static void print_cost(const struct tuning *tuning, const struct tune_attempt *fix, GString *out)
{
	g_autofree char *cost = tune_say_cost(tuning, fix);
	struct table *table = cost_table(tuning, fix);

	if (fix->setting.module) {
		g_string_append(out, "#\n");
		table_to_text(table, "# ", out);
	} else {
		paragraph_hanging(cost, "# The cost: ", "# ", out);
	}
	table_free(table);
}

/* The output is a file for modprobe.d, so every line is a comment except the chosen fix's options. */
static void print_lines(const struct tuning *tuning, const struct tune_attempt *fix, GString *out)
{
	g_autoptr(GArray) lines = tune_lines(tuning, fix);

	for (guint i = 0; i < lines->len; i++) {
		const char *line = line_at(lines, i)->text;

		if (fix == tuning->chosen && g_str_has_prefix(line, "options "))
			g_string_append_printf(out, "%s\n", line);
		else
			g_string_append_printf(out, "# In %s:\n#   %s\n", line_at(lines, i)->where,
					       line);
	}
}

static void print_text(const struct tuning *tuning)
{
	g_autoptr(GString) out = g_string_new(NULL);
	g_autofree char *summary = tune_summary(tuning);

	paragraph_to_text(summary, "# ", out);
	for (guint i = 0; i < tuning->fixes->len; i++) {
		g_autofree char *words = tune_say_fix(tuning, tuning->fixes->pdata[i]);

		if (i) {
			g_string_append(out, "#\n");
			paragraph_hanging(words, "# Or: ", "# ", out);
		}
		print_cost(tuning, tuning->fixes->pdata[i], out);
		print_lines(tuning, tuning->fixes->pdata[i], out);
	}
	fputs(out->str, stdout);
}

static json_t *cost_json(const struct tune_attempt *attempt)
{
	json_t *costs = json_object();

	for (enum tune_peer peer = 0; peer < TUNE_PEERS; peer++)
		json_object_set_new(costs, peers[peer].key, json_real(attempt->cost_s[peer]));
	return costs;
}

static json_t *settings_json(const struct tune_setting *setting, enum fix end)
{
	json_t *settings = json_object();

	for (enum fix knob = 0; knob < end; knob++)
		if (setting->values[knob])
			json_object_set_new(settings, fix_name(knob),
					    json_integer(setting->values[knob]));
	return settings;
}

static json_t *fix_json(const struct tuning *tuning, const struct tune_attempt *fix)
{
	g_autofree char *words = tune_say_fix(tuning, fix);
	g_autofree char *cost = tune_say_cost(tuning, fix);
	g_autofree char *hosts = tune_say_hosts(tuning, fix);
	g_autoptr(GArray) lines = tune_lines(tuning, fix);
	json_t *list = json_array();

	for (guint i = 0; i < lines->len; i++)
		json_array_append_new(list, json_pack("{ss ss}", "line", line_at(lines, i)->text,
						      "where", line_at(lines, i)->where));
	return json_pack("{ss so so ss sb sb sf ss so}", "summary", words,
			 "settings", settings_json(&fix->setting, FIXES),
			 "lines", list, "hosts", hosts,
			 "needs_module", fix->setting.module,
			 "needs_program", tune_needs_program(tuning, &fix->setting),
			 "time_s", fix->time_s, "cost", cost, "price", cost_json(fix));
}

static json_t *goal_json(const struct tuning *tuning)
{
	bool out = tuning->answer == TUNE_OUT_OF_REACH;

	if (!tuning->goal_s)
		return NULL;
	return json_pack("{sf sf so? so?}", "time_s", tuning->goal_s,
			 "accept_limit_s", tuning->load.accepts_ns / 1e9,
			 "max_connections", out ? json_integer(tune_most_connections(tuning)) : NULL,
			 "max_accept_time_s", out ? json_real(tune_longest_accept_s(tuning)) : NULL);
}

static void print_json(const struct tuning *tuning)
{
	static const char *const answers[] = {
		[TUNE_STOCK] = "stock",
		[TUNE_DEFAULTS] = "defaults",
		[TUNE_SETTINGS] = "settings",
		[TUNE_NO_MODULE] = "no_module",
		[TUNE_NO_MARGIN] = "no_margin",
		[TUNE_HOPELESS] = "none",
		[TUNE_TOO_SLOW] = "none",
		[TUNE_OUT_OF_REACH] = "accepts",
	};
	bool module = tuning->answer == TUNE_DEFAULTS || tuning->answer == TUNE_SETTINGS;
	bool stock = tuning->answer == TUNE_STOCK || tuning->answer == TUNE_NO_MODULE || tuning->no_module;
	g_autofree char *summary = tune_summary(tuning);
	const struct tune_attempt *chosen = tuning->chosen;
	g_autoptr(GArray) lines = module ? tune_lines(tuning, chosen) : NULL;
	const char *modprobe = module ? "# ib_cm needs no option" : NULL;
	json_t *fixes = json_array();
	json_auto_t *root = NULL;

	if (module && lines->len && g_str_equal(line_at(lines, 0)->where, IB_CM_CONF))
		modprobe = line_at(lines, 0)->text;
	for (guint i = 0; i < tuning->fixes->len; i++)
		json_array_append_new(fixes, fix_json(tuning, tuning->fixes->pdata[i]));
	root = json_pack("{si ss ss ss? so sf si si so? so? so so? so?}", "version", TUNE_VERSION,
			 "answer", answers[tuning->answer], "summary", summary,
			 "modprobe", modprobe,
			 "settings", module ? settings_json(&chosen->setting, FIX_PARAMETERS) : json_object(),
			 "margin", tuning->margin, "seeds", tuning->seeds,
			 "patched_hosts", stock || !chosen ? 0 : tuning->n_changeable,
			 "price", module ? cost_json(chosen) : NULL,
			 "stock_price", module ? cost_json(tune_stock(tuning)) : NULL,
			 "cures", fixes, "goal", goal_json(tuning),
			 "result", chosen ? result_json(chosen->result) : NULL);
	json_print(stdout, root, false);
}

void tune_print(const struct tuning *tuning, bool as_json)
{
	if (as_json)
		print_json(tuning);
	else
		print_text(tuning);
}

static void add_fix(const struct tuning *tuning, guint index, struct page *page)
{
	const struct tune_attempt *fix = tuning->fixes->pdata[index];
	g_autofree char *heading = g_strdup_printf("Fix %u of %u", index + 1, tuning->fixes->len);
	g_autofree char *words = tune_say_fix(tuning, fix);
	g_autofree char *cost = tune_say_cost(tuning, fix);
	g_autofree char *hosts = tune_say_hosts(tuning, fix);
	struct table *table = cost_table(tuning, fix);
	g_autoptr(GArray) lines = tune_lines(tuning, fix);
	g_autofree char *text = steps_lines(lines);

	page_heading(page, heading);
	page_paragraph(page, words);
	if (*text)
		page_code(page, text);
	page_paragraph(page, cost);
	if (fix->setting.module)
		page_table(page, table);
	table_free(table);
	if (!index)
		steps_add(page, &(struct change){
			hosts, lines, fix->setting.module, fix->setting.values[FIX_RING],
			tune_needs_program(tuning, &fix->setting), tuning->storage->len,
		});
}

static void fill_page(const struct tuning *tuning, const struct page_run *runs, unsigned int count,
		      struct page *page)
{
	struct result *const results[] = { runs[0].storm->result, runs[count - 1].storm->result };
	struct table *table = verdict_table(results, (const char *[]){ runs[0].label, runs[1].label },
					    count);
	g_autofree char *summary = tune_summary(tuning);
	g_autofree char *cost = tuning->fixes->len ? tune_say_cost(tuning, tuning->fixes->pdata[0]) :
						     NULL;

	brief_add(page, runs[0].storm, "With today's kernel and settings", summary, cost);
	page_table(page, table);
	table_free(table);
	for (guint i = 0; i < tuning->fixes->len; i++)
		add_fix(tuning, i, page);
	page_storms(page, runs, count);
}

/* Stock is shown under the seed with which it fails. */
bool tune_report(struct tuning *tuning, struct page *page, GError **error)
{
	const struct tune_attempt *shown[] = {
		tuning->attempts->len ? tune_stock(tuning) : tune_attempt(tuning, (struct tune_setting){}),
		tuning->fixes->len ? tuning->fixes->pdata[0] : NULL,
	};
	uint64_t seed = (uint64_t)shown[0]->result->seed;
	struct page_run runs[] = {
		{ .label = "stock", .colour = VARIANT_STOCK },
		{ .label = "fixed", .colour = VARIANT_PATCHED },
	};
	unsigned int count = shown[1] ? 2 : 1;
	struct storm *storms[2] = {};

	for (unsigned int i = 0; i < count && !tuning->error; i++) {
		storms[i] = tune_prepare(tuning, &shown[i]->setting, seed - tuning->options.seed);
		runs[i].storm = storms[i];
		if (storms[i])
			storms[i]->options.log_mads = true;
	}
	if (!storms[0] || !storms[count - 1] || tuning->error ||
	    !runner_run(tuning->runner, storms, count, NULL, &tuning->error))
		page_fail(page, g_steal_pointer(&tuning->error));
	else
		fill_page(tuning, runs, count, page);
	for (unsigned int i = 0; i < count; i++)
		storm_free(storms[i]);
	return page_save(page, error);
}
