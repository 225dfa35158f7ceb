// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "advice/storm/delay.h"
#include "render/comparison.h"

#include <math.h>

/* The kernel's timer wheel alone moves a time by about 4 %. */
#define TIME_TOLERANCE 1.05
#define TIME_TOLERANCE_S 0.1

const char *const variant_keys[VARIANTS] = { "stock", "long_timeout", "patched" };
const char *const variant_labels[VARIANTS] = { "stock", "long timeout", "patched" };
const char *const verdict_keys[] = { "better", "same", "worse" };

#define AT(member) offsetof(struct result, member)

static const struct row {
	const char *label;
	size_t offset;
	struct figure (*format)(double value);
	bool always;
} rows[] = {
	{ "Connections up", AT(connections.established), figure_count, true },
	{ "  timed out", AT(connections.failed), figure_count, true },
	{ "  half-open", AT(connections.half_open), figure_count, false },
	{ "  rejected", AT(connections.rejected), figure_count, false },
	{ "Ghost requests", AT(connections.ghost), figure_count, false },
	{ "Last request ended after", AT(time_s), figure_seconds, true },
	{ "Median time to connect", AT(connect_time_s.p50), figure_seconds, false },
	{ "Teardown ended after", AT(teardown.time_s), figure_seconds, false },
	{ "Teardowns timed out", AT(teardown.timed_out), figure_count, false },
	{ "MADs sent", AT(mads.total), figure_count, true },
	{ "  retries", AT(retries.total), figure_count, true },
	{ "  MRAs", AT(mads.by_kind[CM_MRA]), figure_count, true },
	{ "  dropped", AT(mads.dropped), figure_count, false },
	{ "Deepest queue", AT(queues.peak), figure_count, false },
};

static bool ends_later(const struct result *result, const struct result *other)
{
	double time_s = result->time_s;
	double other_s = other->time_s;

	return time_s > other_s * TIME_TOLERANCE && time_s > other_s + TIME_TOLERANCE_S;
}

static enum verdict weigh_losses(const struct result *before, const struct result *after)
{
	if (result_lost(after) == result_lost(before))
		return VERDICT_SAME;
	return result_lost(after) < result_lost(before) ? VERDICT_BETTER : VERDICT_WORSE;
}

static enum verdict weigh_times(const struct result *before, const struct result *after)
{
	if (ends_later(after, before))
		return VERDICT_WORSE;
	return ends_later(before, after) ? VERDICT_BETTER : VERDICT_SAME;
}

/* Of the whole storm and of each service. One that is worse outweighs all that are better. */
static enum verdict weigh_parts(const struct result *before, const struct result *after,
				enum verdict (*weigh)(const struct result *before,
						      const struct result *after))
{
	enum verdict verdict = weigh(before, after);

	for (unsigned int i = 0; verdict != VERDICT_WORSE && i < after->n_services; i++) {
		const struct result *earlier = result_service(before, after->services[i].name);

		if (earlier && weigh(earlier, &after->services[i]) != VERDICT_SAME)
			verdict = weigh(earlier, &after->services[i]);
	}
	return verdict;
}

enum verdict verdict_weigh(const struct result *before, const struct result *after)
{
	enum verdict verdict = weigh_parts(before, after, weigh_losses);

	return verdict == VERDICT_SAME ? weigh_parts(before, after, weigh_times) : verdict;
}

static struct figure time_of(const struct result *result)
{
	return figure_seconds(result->time_s);
}

/* "loses 3 of 8 connections", and so on. */
static void say_loss(GString *text, const struct result *result)
{
	double requested = result->connections.requested;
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

static void say_headline(GString *text, const struct result *before, const struct result *after,
			 const char *change)
{
	enum verdict losses = weigh_parts(before, after, weigh_losses);
	enum verdict times = weigh_parts(before, after, weigh_times);

	if (losses != VERDICT_SAME)
		g_string_append_printf(text, "The %s %s", change,
				       losses == VERDICT_WORSE ? "does harm here" :
				       result_lost(after) ? "helps, but not enough" :
							    "fixes this storm");
	else if (result_lost(before))
		g_string_append_printf(text, "The %s saves no connection here", change);
	else if (times == VERDICT_BETTER)
		g_string_append_printf(text, "The %s saves time here", change);
	else if (times == VERDICT_WORSE && after->n_services)
		g_string_append_printf(text, "The %s costs time here", change);
	else
		g_string_append_printf(text, "This storm does not need the %s", change);
}

static void say_outcomes(GString *text, const struct result *before, const struct result *after,
			 const struct words *words)
{
	static const char *const timing[] = { "faster", "as fast", "slower" };
	enum verdict verdict = weigh_times(before, after);

	g_string_append_printf(text, ". %s ", words->before_at_start);
	say_loss(text, before);

	if (result_lost(before) != result_lost(after)) {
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

/* Those that fare differently. */
static void say_services(GString *text, const struct result *before, const struct result *after,
			 const struct words *words)
{
	for (unsigned int i = 0; i < after->n_services; i++) {
		const struct result *new = &after->services[i], *old = result_service(before, new->name);

		if (old && weigh_losses(old, new) != VERDICT_SAME)
			g_string_append_printf(text, " Of %s, %s loses %s and %s %s.", new->name,
					       words->before, figure_count(result_lost(old)).text,
					       words->after, figure_count(result_lost(new)).text);
		else if (old && weigh_times(old, new) != VERDICT_SAME)
			g_string_append_printf(text, " For %s, %s takes %s and %s %s.", new->name,
					       words->before, time_of(old).text, words->after,
					       time_of(new).text);
	}
}

const char *verdict_label(const struct result *result)
{
	const char *label = NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(result->modules); i++)
		if (i != STORM_STOCK && result->modules[i].hosts)
			label = label ? "the mix" : result->modules[i].name;
	return label ?: variant_labels[VARIANT_PATCHED];
}

void verdict_say_change(GString *text, const struct result *before, const struct result *after, bool is_module)
{
	const struct words module = { "module", "Stock", "stock", verdict_label(after) };
	static const struct words other = { "change", "The first run", "the first", "the second" };
	const struct words *words = is_module ? &module : &other;
	double old = before->mads.total, new = after->mads.total;

	say_headline(text, before, after, words->change);
	say_outcomes(text, before, after, words);
	if (new == old)
		g_string_append_printf(text, " It sends as many MADs as %s.", words->before);
	else
		g_string_append_printf(text, " It sends %s MADs than %s: %s against %s.",
				       new < old ? "fewer" : "more", words->before,
				       figure_count(new).text, figure_count(old).text);
	say_services(text, before, after, words);
}

static void say_long_timeout(GString *text, struct result *const results[VARIANTS])
{
	const struct result *result = results[VARIANT_LONG_TIMEOUT];
	double lost = result ? result_lost(result) : 0;

	if (!result || (!lost && !result_lost(results[VARIANT_STOCK])))
		return;
	g_string_append_printf(text, " Stock with a long timeout (%d) ", OFED_TIMEOUT_EXP);
	say_loss(text, result);
	if (lost)
		g_string_append_c(text, '.');
	else
		g_string_append_printf(text,
				       "%s, with %s MADs, but waits longer for every dead peer.",
				       result_lost(results[VARIANT_PATCHED]) ? "" : " too",
				       figure_count(result->mads.total).text);
}

void verdict_say_cause(GString *text, struct loss loss)
{
	g_autofree char *host = g_strdup_printf("host %u", loss.host);

	if (loss.connections)
		loss_say(g_string_append(text, " The main cause: "), loss, host);
}

char *verdict_text(struct result *const results[VARIANTS], unsigned int patched_hosts, struct loss loss)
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
	verdict_say_cause(text, loss);
	say_long_timeout(text, results);
	delay_say_accepts(text, results[VARIANT_PATCHED]);
	if (loss.timed_out && !results[VARIANT_PATCHED]->modules[STORM_VARIANT].hosts)
		g_string_append(text, " \"cmstorm tune\" looks for settings that lose nothing.");
	return g_string_free(text, false);
}

char *verdict_summary(const struct result *result)
{
	GString *text = g_string_new("This run ");

	say_loss(text, result);
	g_string_append_printf(text, " and is done after %s, with %s MADs sent.",
			       time_of(result).text, figure_count(result->mads.total).text);
	return g_string_free(text, false);
}

static void add_service(struct table *table, struct result *const *results, unsigned int count,
			const char *name)
{
	table_add(table, "%s: connections up", name);
	for (unsigned int i = 0; i < count; i++) {
		const struct result *service = result_service(results[i], name);

		table_add(table, "%s", figure_count(service ? service->connections.established : NAN).text);
	}
	table_add(table, "  last request ended after");
	for (unsigned int i = 0; i < count; i++) {
		const struct result *service = result_service(results[i], name);

		table_add(table, "%s", figure_seconds(service ? service->time_s : NAN).text);
	}
}

struct table *verdict_table(struct result *const *results, const char *const *labels, unsigned int count)
{
	struct table *table = table_new(count + 1, 1);

	table_add(table, "%s", "");
	for (unsigned int i = 0; i < count; i++)
		table_add(table, "%s", labels[i]);

	for (const struct row *row = rows; row < rows + G_N_ELEMENTS(rows); row++) {
		bool shown = row->always;

		for (unsigned int i = 0; i < count; i++)
			shown |= G_STRUCT_MEMBER(double, results[i], row->offset) > 0;
		if (!shown)
			continue;
		table_add(table, "%s", row->label);
		for (unsigned int i = 0; i < count; i++) {
			double value = G_STRUCT_MEMBER(double, results[i], row->offset);

			table_add(table, "%s", isnan(value) ? "-" : row->format(value).text);
		}
	}
	for (unsigned int i = 0; i < results[count - 1]->n_services; i++)
		add_service(table, results, count, results[count - 1]->services[i].name);
	return table;
}
