// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "result/verdict.h"

#include <math.h>

#include "result/result.h"

/* The kernel's timer wheel alone moves a time by about 4 %. */
#define TIME_TOLERANCE 1.05
#define TIME_TOLERANCE_S 0.1

static const struct {
	const char *key;
	const char *label;
} variants[VARIANTS] = {
	[VARIANT_STOCK] = { "stock", "stock" },
	[VARIANT_LONG_TIMEOUT] = { "long_timeout", "long timeout" },
	[VARIANT_PATCHED] = { "patched", "patched" },
};

static const struct row {
	const char *label;
	const char *path;
	struct figure (*format)(double value);
	bool always;
} rows[] = {
	{ "Connections up", "connections.established", figure_count, true },
	{ "  timed out", "connections.failed", figure_count, true },
	{ "  half-open", "connections.half_open", figure_count, false },
	{ "  rejected", "connections.rejected", figure_count, false },
	{ "Ghost requests", "connections.ghost", figure_count, false },
	{ "Last request ended after", "time_s", figure_seconds, true },
	{ "Median time to connect", "connect_time_s.p50", figure_seconds, false },
	{ "Teardown ended after", "teardown.time_s", figure_seconds, false },
	{ "Teardowns timed out", "teardown.timed_out", figure_count, false },
	{ "MADs sent", "mads.total", figure_count, true },
	{ "  retries", "retries.total", figure_count, true },
	{ "  MRAs", "mads.mra", figure_count, true },
	{ "  dropped", "mads.dropped", figure_count, false },
	{ "Deepest queue", "queues.peak", figure_count, false },
};

const char *variant_key(enum variant variant)
{
	return variants[variant].key;
}

const char *variant_label(enum variant variant)
{
	return variants[variant].label;
}

const char *verdict_key(enum verdict verdict)
{
	static const char *const keys[] = { "better", "same", "worse" };

	return keys[verdict];
}

double result_lost(const json_t *result)
{
	return result_number(result, "connections.requested") -
	       result_number(result, "connections.established");
}

static bool ends_later(const json_t *result, const json_t *other)
{
	double time_s = result_number(result, "time_s");
	double other_s = result_number(other, "time_s");

	return time_s > other_s * TIME_TOLERANCE && time_s > other_s + TIME_TOLERANCE_S;
}

enum verdict verdict_weigh(const json_t *before, const json_t *after)
{
	if (result_lost(after) != result_lost(before))
		return result_lost(after) < result_lost(before) ? VERDICT_BETTER : VERDICT_WORSE;
	if (ends_later(after, before))
		return VERDICT_WORSE;
	return ends_later(before, after) ? VERDICT_BETTER : VERDICT_SAME;
}

static struct figure count_at(const json_t *result, const char *path)
{
	return figure_count(result_number(result, path));
}

static struct figure time_of(const json_t *result)
{
	return figure_seconds(result_number(result, "time_s"));
}

/* "loses 3 of 8 connections", and so on. */
static void say_loss(GString *text, const json_t *result)
{
	double requested = result_number(result, "connections.requested");
	double lost = result_lost(result);

	if (requested == 1)
		g_string_append(text, lost ? "loses the connection" : "keeps the connection");
	else if (requested == 2 && lost != 1)
		g_string_append(text, lost ? "loses both connections" : "keeps both connections");
	else if (!lost || lost == requested)
		g_string_append_printf(text, "%s all %s connections", lost ? "loses" : "keeps",
				       figure_count(requested).text);
	else
		g_string_append_printf(text, "loses %s of %s connections", figure_count(lost).text,
				       figure_count(requested).text);
}

/* What the sentences call a change, and the runs before and after it. */
struct words {
	const char *change;
	const char *before_at_start;
	const char *before;
	const char *after;
};

static void say_outcomes(GString *text, const json_t *before, const json_t *after,
			 const struct words *words)
{
	static const char *const timing[] = { "faster", "as fast", "slower" };
	enum verdict verdict = verdict_weigh(before, after);
	bool same_loss = result_lost(before) == result_lost(after);

	if (!same_loss)
		g_string_append_printf(text, "The %s %s", words->change,
				       verdict == VERDICT_WORSE ? "does harm here" :
				       result_lost(after) ? "helps, but not enough" :
							    "fixes this storm");
	else if (result_lost(before))
		g_string_append_printf(text, "The %s saves no connection here", words->change);
	else if (verdict == VERDICT_BETTER)
		g_string_append_printf(text, "The %s saves time here", words->change);
	else
		g_string_append_printf(text, "This storm does not need the %s", words->change);
	g_string_append_printf(text, ". %s ", words->before_at_start);
	say_loss(text, before);

	if (!same_loss) {
		g_string_append_printf(text, "; %s ", words->after);
		say_loss(text, after);
		g_string_append_printf(text, " and is done after %s.", time_of(after).text);
		return;
	}
	g_string_append_printf(text, ", and so does %s, which is %s", words->after, timing[verdict]);
	if (verdict != VERDICT_SAME)
		g_string_append_printf(text, ": %s against %s", time_of(after).text,
				       time_of(before).text);
	g_string_append_c(text, '.');
}

void verdict_say_change(GString *text, const json_t *before, const json_t *after, bool is_module)
{
	static const struct words module = { "module", "Stock", "stock", "patched" };
	static const struct words other = { "change", "The first run", "the first", "the second" };
	const struct words *words = is_module ? &module : &other;
	double old = result_number(before, "mads.total"), new = result_number(after, "mads.total");

	say_outcomes(text, before, after, words);
	if (new == old)
		g_string_append_printf(text, " It sends as many MADs as %s.", words->before);
	else
		g_string_append_printf(text, " It sends %s MADs than %s: %s against %s.",
				       new < old ? "fewer" : "more", words->before,
				       figure_count(new).text, figure_count(old).text);
}

static void say_long_timeout(GString *text, json_t *const results[VARIANTS])
{
	const json_t *result = results[VARIANT_LONG_TIMEOUT];
	double lost = result_lost(result);

	if (!lost && !result_lost(results[VARIANT_STOCK]))
		return;
	g_string_append_printf(text, " Stock with a long timeout (%d) ", OFED_TIMEOUT_EXP);
	say_loss(text, result);
	if (lost)
		g_string_append_c(text, '.');
	else
		g_string_append_printf(text,
				       "%s, with %s MADs, but waits longer for every dead peer.",
				       result_lost(results[VARIANT_PATCHED]) ? "" : " too",
				       count_at(result, "mads.total").text);
}

struct cause verdict_cause(const struct plan *plan, const struct topology *topology,
			   const struct outcome *outcome)
{
	g_autoptr(GArray) causes = cause_find(plan, topology, outcome);

	return causes->len ? g_array_index(causes, struct cause, 0) : (struct cause){};
}

void verdict_say_cause(GString *text, struct cause cause)
{
	if (!cause.connections)
		return;
	g_string_append(text, " The main cause: ");
	if (cause.hosts > 1)
		g_string_append_printf(text, "host %u, like %u more, ", cause.host,
				       cause.hosts - 1);
	else if (cause.hosts)
		g_string_append_printf(text, "host %u ", cause.host);
	g_string_append(text, cause_text(cause.kind));
}

static bool time_may_cure(struct cause cause)
{
	return cause.connections && cause.kind >= CAUSE_RING;
}

char *verdict_text(json_t *const results[VARIANTS], unsigned int patched_hosts, struct cause cause)
{
	GString *text = g_string_new(NULL);

	if (patched_hosts) {
		verdict_say_change(text, results[VARIANT_STOCK], results[VARIANT_PATCHED], true);
	} else {
		g_string_append(text, "No host of this scenario has the module, so the last column "
				      "is stock too. Stock ");
		say_loss(text, results[VARIANT_STOCK]);
		g_string_append_c(text, '.');
	}
	verdict_say_cause(text, cause);
	say_long_timeout(text, results);
	if (time_may_cure(cause))
		g_string_append(text, " \"cmstorm tune\" looks for settings that lose nothing.");
	return g_string_free(text, false);
}

char *verdict_summary(const json_t *result)
{
	GString *text = g_string_new("This run ");

	say_loss(text, result);
	g_string_append_printf(text, " and is done after %s, with %s MADs sent.",
			       time_of(result).text, count_at(result, "mads.total").text);
	return g_string_free(text, false);
}

struct table *verdict_table(json_t *const *results, const char *const *labels, unsigned int count)
{
	struct table *table = table_new(count + 1, 1);

	table_add(table, "%s", "");
	for (unsigned int i = 0; i < count; i++)
		table_add(table, "%s", labels[i]);

	for (const struct row *row = rows; row < rows + G_N_ELEMENTS(rows); row++) {
		bool shown = row->always;

		for (unsigned int i = 0; i < count; i++)
			shown |= result_number(results[i], row->path) > 0;
		if (!shown)
			continue;
		table_add(table, "%s", row->label);
		for (unsigned int i = 0; i < count; i++) {
			double value = result_number(results[i], row->path);

			table_add(table, "%s", isnan(value) ? "-" : row->format(value).text);
		}
	}
	return table;
}
