// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A sweep's results as CSV, as JSON and as a web page. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "engine/storm/runner.h"
#include "input/scenario/expect.h"
#include "input/scenario/section.h"
#include "model/result_fields.h"
#include "render/comparison.h"
#include "sweep/sweep.h"

#define PAGE_ROWS 500
#define PAGE_X_LABELS 16

const char *sweep_expectation(const struct sweep_run *run)
{
	if (!run->job->result || !expect_count(run->scenario))
		return NULL;
	return expect_check(run->scenario, run->job->result, NULL) ? "failed" : "held";
}

/* A field as RFC 4180 has it, and then @end. */
static void csv_field(GString *csv, const char *text, char end)
{
	g_autoptr(GString) field = g_string_new(text);
	const char *quote = strpbrk(field->str, ",\"\r\n") ? "\"" : "";

	g_string_replace(field, "\"", "\"\"", 0);
	g_string_append_printf(csv, "%s%s%s%c", quote, field->str, quote, end);
}

/* A spreadsheet must not take a host's or a file's name for a formula. */
static void csv_text(GString *csv, const char *text)
{
	g_autofree char *marked = g_strconcat("'", text, NULL);
	bool formula = strspn(text, "=+-@\t\r") && !g_regex_match_simple("^[-+][0-9.]+$", text, 0, 0);

	csv_field(csv, formula ? marked : text, ',');
}

static void csv_value(GString *csv, const struct result *result, const struct result_field *field)
{
	json_auto_t *value = result ? result_field_json(result, field) : NULL;
	g_autofree char *text = json_is_number(value) ? json_dumps(value, JSON_PRINT_FLAGS) : NULL;

	csv_text(csv, text ?: json_string_value(value) ?: "");
}

/* A key such as fabric.hosts is a path of the result too, and gets one column. */
static bool has_column(const struct sweep *sweep, const struct result_field *field)
{
	for (unsigned int axis = 0; axis < sweep->n_axes; axis++)
		if (!strcmp(sweep->axes[axis].key, field->path))
			return false;
	return field->worst <= 1;
}

/* The cells of @job, or without one the headings. They have the names that [expect] uses. */
static void csv_services(GString *csv, const struct sweep *sweep, const struct sweep_job *job)
{
	const struct section *service;

	for (unsigned int i = 1; (service = scenario_service(sweep->runs->scenario, i)); i++) {
		const struct result *result =
			job && job->result ? result_service(job->result, service->label) : NULL;

		for_each_result_field(field) {
			if (field->of_service && job)
				csv_value(csv, result, field);
			else if (field->of_service)
				g_string_append_printf(csv, "services.%s.%s,", service->label, field->path);
		}
	}
}

char *sweep_to_csv(const struct sweep *sweep)
{
	GString *csv = g_string_new(NULL);

	for (unsigned int axis = 0; axis < sweep->n_axes; axis++)
		csv_field(csv, sweep->axes[axis].key, ',');
	for_each_result_field(field)
		if (has_column(sweep, field))
			csv_field(csv, field->path, ',');
	csv_services(csv, sweep, NULL);
	g_string_append(csv, "expect,id\n");

	for (unsigned int i = 0; i < sweep->n_runs; i++) {
		const struct sweep_job *job = sweep->runs[i].job;

		for (unsigned int axis = 0; axis < sweep->n_axes; axis++)
			csv_text(csv, sweep_value(sweep, i, axis));
		for_each_result_field(field)
			if (has_column(sweep, field))
				csv_value(csv, job->result, field);
		csv_services(csv, sweep, job);
		csv_field(csv, sweep_expectation(&sweep->runs[i]), ',');
		csv_field(csv, job->id, '\n');
	}
	return g_string_free(csv, false);
}

char *sweep_to_json(const struct sweep *sweep)
{
	json_t *runs = json_array();
	json_auto_t *root = json_pack("{si so}", "version", SWEEP_VERSION, "runs", runs);
	g_autofree char *text = NULL;

	for (unsigned int i = 0; i < sweep->n_runs; i++) {
		const struct sweep_run *run = &sweep->runs[i];
		const struct result *result = run->job->result;
		json_t *settings = json_object();

		for (unsigned int axis = 0; axis < sweep->n_axes; axis++)
			json_object_set_new(settings, sweep->axes[axis].key,
					    json_string(sweep_value(sweep, i, axis)));
		json_array_append_new(runs, json_pack("{ss so ss? so?}", "id", run->job->id,
						      "settings", settings,
						      "expect", sweep_expectation(run),
						      "result", result ? result_json(result) : NULL));
	}
	text = json_dumps(root, JSON_INDENT(2) | JSON_PRINT_FLAGS);
	return g_strconcat(text, "\n", NULL);
}

static double lost_percent(const struct result *result)
{
	return 100 * result_lost(result) / result->connections.requested;
}

static double time_s(const struct result *result)
{
	return result->time_s;
}

static double mads(const struct result *result)
{
	return result->mads.total;
}

static double measure_run(const struct sweep *sweep, unsigned int run,
			  double (*measure)(const struct result *result))
{
	const struct result *result = sweep->runs[run].job->result;

	return result ? measure(result) : NAN;
}

/* The values alone, as the keys would leave no room for them. */
static char *series_label(const struct sweep *sweep, unsigned int run)
{
	GString *label = g_string_new(NULL);

	for (unsigned int axis = 1; axis < sweep->n_axes; axis++)
		g_string_append_printf(label, "%s%s", axis > 1 ? ", " : "",
				       sweep_value(sweep, run, axis));
	return g_string_free(label, false);
}

/* The first key runs along the x axis, and each choice of the others is a line. */
static struct plot *plot_runs(const struct sweep *sweep, const char *unit,
			      double (*measure)(const struct result *result))
{
	const struct sweep_axis *x = &sweep->axes[0];
	unsigned int lines = sweep->n_runs / x->count;
	unsigned int label_step = (x->count + PAGE_X_LABELS - 1) / PAGE_X_LABELS;
	double least = INFINITY, most = 0;
	struct plot *plot;

	for (unsigned int run = 0; run < sweep->n_runs; run++) {
		least = fmin(least, measure_run(sweep, run, measure));
		most = fmax(most, measure_run(sweep, run, measure));
	}
	plot = plot_new(PLOT_POINTS, x->key,
			(struct plot_axis){ .label = unit,
					    .log = least > 0 && most > 100 * least });
	for (unsigned int i = 0; i < x->count; i++)
		plot_category(plot, i % label_step ? "" : x->values[i]);
	for (unsigned int line = 0; line < MIN(lines, PLOT_COLOURS); line++) {
		g_autofree char *label = series_label(sweep, line);

		plot_series(plot, label, lines == 1 ? VARIANT_PATCHED : line);
		for (unsigned int i = 0; i < x->count; i++)
			plot_point(plot, i, measure_run(sweep, i * lines + line, measure));
	}
	return plot;
}

static void add_plots(const struct sweep *sweep, struct page *page)
{
	g_autoptr(GString) key = g_string_new("There is a line for each ");

	for (unsigned int axis = 1; axis < sweep->n_axes; axis++)
		g_string_append_printf(key, "%s%s", axis > 1 ? " and " : "", sweep->axes[axis].key);
	if (sweep->n_runs / sweep->axes[0].count > PLOT_COLOURS)
		g_string_append_printf(key, ", up to %d lines", PLOT_COLOURS);
	g_string_append_c(key, '.');
	if (sweep->n_axes > 1)
		page_paragraph(page, key->str);
	page_plot(page, "Connections lost", plot_runs(sweep, "% of those requested", lost_percent));
	page_plot(page, "End of the last request", plot_runs(sweep, "seconds", time_s));
	page_plot(page, "MADs sent", plot_runs(sweep, "MADs", mads));
}

static void add_table(const struct sweep *sweep, struct page *page)
{
	struct table *table = table_new(sweep->n_axes + 4, sweep->n_axes);

	for (unsigned int axis = 0; axis < sweep->n_axes; axis++)
		table_add(table, "%s", sweep->axes[axis].key);
	table_add_texts(table, "Lost", "Time", "MADs", "[expect]", NULL);
	for (unsigned int run = 0; run < MIN(sweep->n_runs, PAGE_ROWS); run++) {
		for (unsigned int axis = 0; axis < sweep->n_axes; axis++)
			table_add(table, "%s", sweep_value(sweep, run, axis));
		table_add(table, "%s", figure_count(measure_run(sweep, run, result_lost)).text);
		table_add(table, "%s", figure_seconds(measure_run(sweep, run, time_s)).text);
		table_add(table, "%s", figure_count(measure_run(sweep, run, mads)).text);
		table_add(table, "%s", sweep_expectation(&sweep->runs[run]) ?: "-");
	}
	page_heading(page, "The runs");
	page_table(page, table);
	if (sweep->n_runs > PAGE_ROWS)
		page_paragraph(page, "The rest are in the sweep's results.csv.");
	table_free(table);
}

static bool is_worse(const struct result *result, const struct result *other)
{
	if (result_lost(result) != result_lost(other))
		return result_lost(result) > result_lost(other);
	return result->time_s > other->time_s;
}

/* The job that lost most, and of those the slowest; NULL if none has finished. */
static const struct sweep_job *worst_job(const struct sweep *sweep)
{
	const struct sweep_job *worst = NULL;

	for (unsigned int i = 0; i < sweep->jobs->len; i++) {
		const struct sweep_job *job = sweep->jobs->pdata[i];

		if (job->result && (!worst || is_worse(job->result, worst->result)))
			worst = job;
	}
	return worst;
}

/* Runs repeat exactly, so no job has to keep its MADs in case it turns out the worst. */
static void add_job(const struct sweep_job *job, struct page *page)
{
	g_autofree char *heading = g_strconcat("The worst run: ", job->label, NULL);
	GError *error = NULL;
	const struct storm_options options = { .seed = job->seed, .log_mads = true, .progress = "report" };
	struct storm *storm = storm_run(job->scenario, &options, &error);

	page_heading(page, heading);
	if (storm)
		page_storm(page, storm);
	else
		page_fail(page, error);
	storm_free(storm);
}

void sweep_to_page(const struct sweep *sweep, struct page *page)
{
	const struct sweep_job *worst = worst_job(sweep);
	g_autofree char *summary = NULL;
	unsigned int clean = 0, lossy = 0;

	for (unsigned int run = 0; run < sweep->n_runs; run++) {
		clean += measure_run(sweep, run, result_lost) == 0;
		lossy += measure_run(sweep, run, result_lost) > 0;
	}
	summary = g_strdup_printf(
		"Runs that keep every connection: %u of %u.%s", clean, sweep->n_runs,
		clean + lossy < sweep->n_runs ? " Some runs gave no result." : "");
	page_verdict(page, summary);
	add_plots(sweep, page);
	add_table(sweep, page);
	if (worst)
		add_job(worst, page);
}
