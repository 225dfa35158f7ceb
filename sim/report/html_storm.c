// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * What a page shows of a storm. Each curve has a fixed number of points, so the
 * page of a million connections is no larger than that of a thousand.
 */
#include <math.h>

#include "report/brief.h"
#include "report/ladder.h"
#include "report/steps.h"
#include "model/result.h"
#include "render/comparison.h"

#define TIME_BINS 300
#define HISTOGRAM_BINS 12
#define WORST_HOSTS 5

/* The end of the time axis: the last request's end, or the last change of a queue, in any run. */
static double span_ns(const struct page_run *runs, unsigned int count, bool of_queues)
{
	double span = 0;

	for (const struct page_run *run = runs; run < runs + count; run++) {
		const struct raw_result *raw = run->storm->raw;
		const GArray *samples = raw->samples;

		for (unsigned int i = 0; i < run->storm->plan->n_requests; i++)
			span = MAX(span,
				   MAX(raw->outcomes[i].up_ns, raw->outcomes[i].answered_ns));
		if (of_queues && samples->len)
			span = MAX(span, g_array_index(samples, struct storm_sample,
						       samples->len - 1).at_ns);
	}
	return span ? span : 1e9;
}

/* The first point of a curve that is not before @at_ns. */
static unsigned int time_bin(double at_ns, double span)
{
	return MIN(TIME_BINS, (unsigned int)ceil(at_ns / span * TIME_BINS));
}

static double bin_time_s(unsigned int bin, double span)
{
	return span / 1e9 * bin / TIME_BINS;
}

static bool is_up(const struct storm_outcome *outcome)
{
	return outcome->status == STORM_ESTABLISHED && outcome->up_ns != STORM_NEVER;
}

static long long up_ns(const struct storm_outcome *outcome)
{
	return is_up(outcome) ? outcome->up_ns : STORM_NEVER;
}

static long long accepted_ns(const struct storm_outcome *outcome)
{
	return is_up(outcome) ? outcome->answered_ns : STORM_NEVER;
}

/* The share of the connections whose @event has come. */
static struct plot *plot_progress(const struct page_run *runs, unsigned int count,
				  long long (*event_ns)(const struct storm_outcome *outcome))
{
	struct plot *plot = plot_new(PLOT_STEPS, "seconds",
				     (struct plot_axis){ .label = "% of those requested",
							 .max = 104 });
	double span = span_ns(runs, count, false);

	for (const struct page_run *run = runs; run < runs + count; run++) {
		const struct storm_outcome *outcomes = run->storm->raw->outcomes;
		unsigned int requests = run->storm->plan->n_requests;
		unsigned int bins[TIME_BINS + 1] = {}, sum = 0;

		for (unsigned int i = 0; i < requests; i++)
			if (event_ns(&outcomes[i]) != STORM_NEVER)
				bins[time_bin(event_ns(&outcomes[i]), span)]++;
		plot_series(plot, run->label, run->colour);
		plot_point(plot, 0, 0);
		for (unsigned int bin = 0; bin <= TIME_BINS; bin++) {
			sum += bins[bin];
			if (bins[bin])
				plot_point(plot, bin_time_s(bin, span), 100.0 * sum / requests);
		}
		plot_point(plot, span * 1.03e-9, 100.0 * sum / requests);
	}
	return plot;
}

/* Whether the two curves differ, as they do where RTUs wait behind requests. */
static bool listeners_lag(const struct page_run *runs, unsigned int count)
{
	double bin_ns = span_ns(runs, count, false) / TIME_BINS;

	for (const struct page_run *run = runs; run < runs + count; run++) {
		const struct storm_outcome *outcomes = run->storm->raw->outcomes;

		for (unsigned int i = 0; i < run->storm->plan->n_requests; i++)
			if (up_ns(&outcomes[i]) - accepted_ns(&outcomes[i]) > bin_ns)
				return true;
	}
	return false;
}

static struct plot *plot_mads(const struct page_run *runs, unsigned int count)
{
	struct plot *plot = plot_new(PLOT_BARS, "",
				     (struct plot_axis){ .label = "MADs sent", .whole = true });
	enum cm_message shown[CM_MESSAGES];
	unsigned int n_shown = 0;

	for (enum cm_message kind = 0; kind < CM_MESSAGES; kind++) {
		bool sent = kind <= CM_RTU;

		for (unsigned int i = 0; i < count; i++)
			sent |= runs[i].storm->raw->mads[kind] > 0;
		if (sent) {
			plot_category(plot, cm_message_labels[kind]);
			shown[n_shown++] = kind;
		}
	}
	for (const struct page_run *run = runs; run < runs + count; run++) {
		plot_series(plot, run->label, run->colour);
		for (unsigned int i = 0; i < n_shown; i++)
			plot_point(plot, i, run->storm->raw->mads[shown[i]]);
	}
	return plot;
}

/* The least of 1, 2 and 5 times a power of ten that is not under @value. */
static double round_up(double value)
{
	double power = pow(10, floor(log10(value)));

	return power * (value <= power ? 1 : value <= 2 * power ? 2 : value <= 5 * power ? 5 : 10);
}

static struct plot *plot_connect_times(const struct page_run *runs, unsigned int count)
{
	struct plot *plot = plot_new(PLOT_BARS, "connected within, seconds",
				     (struct plot_axis){ .label = "connections", .whole = true });
	double longest_s = 0, width_s;
	unsigned int n_bins;

	for (unsigned int i = 0; i < count; i++)
		longest_s = fmax(longest_s,
				 runs[i].storm->result->connect_time_s.max);
	width_s = longest_s ? round_up(longest_s / HISTOGRAM_BINS) : 0.001;
	n_bins = CLAMP(ceil(longest_s / width_s), 5, HISTOGRAM_BINS);
	for (unsigned int bin = 0; bin < n_bins; bin++) {
		g_autofree char *label = g_strdup_printf("%g", (bin + 1) * width_s);

		plot_category(plot, label);
	}

	for (const struct page_run *run = runs; run < runs + count; run++) {
		const struct storm_outcome *outcomes = run->storm->raw->outcomes;
		unsigned int bins[HISTOGRAM_BINS] = {};

		for (unsigned int i = 0; i < run->storm->plan->n_requests; i++) {
			double bin = ceil((outcomes[i].up_ns - outcomes[i].begun_ns) / 1e9 / width_s);

			if (is_up(&outcomes[i]))
				bins[(unsigned int)CLAMP(bin, 1, n_bins) - 1]++;
		}
		plot_series(plot, run->label, run->colour);
		for (unsigned int bin = 0; bin < n_bins; bin++)
			plot_point(plot, bin, bins[bin]);
	}
	return plot;
}

/* Fills @hosts with those that had a queue, deepest first, and returns how many. */
static unsigned int deepest_hosts(const struct storm *storm, unsigned int *hosts, unsigned int max)
{
	const struct storm_host_stats *stats = storm->raw->hosts;
	unsigned int count = 0;

	for (unsigned int host = 0; host < storm->plan->n_hosts; host++) {
		unsigned int place = count;

		if (!stats[host].peak_queue)
			continue;
		for (; place && stats[hosts[place - 1]].peak_queue < stats[host].peak_queue;
		     place--)
			if (place < max)
				hosts[place] = hosts[place - 1];
		if (place < max)
			hosts[place] = host;
		count = MIN(count + 1, max);
	}
	return count;
}

/* Each bin shows the most that the queue held within it, so that no peak is lost. */
static void plot_queue(struct plot *plot, const GArray *samples, unsigned int host, double span)
{
	unsigned int bin = 0, depth = 0, peak = 0;

	for (unsigned int i = 0; i < samples->len; i++) {
		const struct storm_sample *sample = &g_array_index(samples, struct storm_sample, i);
		unsigned int its_bin = sample->at_ns / span * TIME_BINS;

		if (sample->host != host)
			continue;
		if (its_bin != bin) {
			plot_point(plot, bin_time_s(bin, span), peak);
			if (its_bin > bin + 1)
				plot_point(plot, bin_time_s(bin + 1, span), depth);
			bin = its_bin;
			peak = 0;
		}
		depth = sample->depth;
		peak = MAX(peak, depth);
	}
	plot_point(plot, bin_time_s(bin, span), peak);
	plot_point(plot, bin_time_s(bin + 1, span), depth);
	plot_point(plot, span * 1.03e-9, depth);
}

static struct plot *plot_queues(const struct page_run *runs, unsigned int count)
{
	struct plot *plot = plot_new(PLOT_STEPS, "seconds",
				     (struct plot_axis){ .label = "messages waiting",
							 .whole = true });
	double span = span_ns(runs, count, true);

	for (const struct page_run *run = runs; run < runs + count; run++) {
		unsigned int hosts[WORST_HOSTS];
		unsigned int n_hosts =
			deepest_hosts(run->storm, hosts, count > 1 ? 1 : WORST_HOSTS);

		for (unsigned int i = 0; i < n_hosts; i++) {
			const char *name = topology_host_name(run->storm->topology, hosts[i]);
			g_autofree char *label = g_strconcat(run->label, ": ", name, NULL);

			plot_series(plot, count > 1 ? label : name, run->colour + i);
			plot_queue(plot, run->storm->raw->samples, hosts[i], span);
		}
	}
	return plot;
}

static void add_worst_hosts(struct page *page, const struct page_run *runs, unsigned int count)
{
	bool labelled = count > 1;
	struct table *table = table_new(6 + labelled, 2 + labelled);

	if (labelled)
		table_add(table, "Run");
	table_add_texts(table, "Host", "Module", "Number", "Deepest queue", "Refused", "Ring overflows", NULL);
	for (const struct page_run *run = runs; run < runs + count; run++) {
		const struct storm *storm = run->storm;
		unsigned int hosts[WORST_HOSTS];
		unsigned int n_hosts = deepest_hosts(storm, hosts, labelled ? 3 : WORST_HOSTS);

		for (const unsigned int *host = hosts; host < hosts + n_hosts; host++) {
			const struct storm_host_stats *stats = &storm->raw->hosts[*host];

			if (labelled)
				table_add(table, "%s", run->label);
			table_add(table, "%s", topology_host_name(storm->topology, *host));
			table_add(table, "%s", plan_module_name(storm->plan, *host));
			table_add(table, "%u", *host);
			table_add(table, "%s", figure_count(stats->peak_queue).text);
			table_add(table, "%s", figure_count(stats->refused).text);
			table_add(table, "%s", figure_count(stats->ring_drops).text);
		}
	}
	page_heading(page, "The worst hosts");
	if (table_rows(table) > 1)
		page_table(page, table);
	else
		page_paragraph(page, "No message had to wait on any host.");
	table_free(table);
}

/* From the request until both sides were up, or until the client had its answer or gave up. */
static long long duration_ns(const struct storm_outcome *outcome)
{
	long long end_ns = is_up(outcome) ? outcome->up_ns : outcome->answered_ns;

	return end_ns == STORM_NEVER || outcome->begun_ns == STORM_NEVER ? -1 :
									  end_ns - outcome->begun_ns;
}

/* RTUs that wait in one queue all come up at its end; then the latest answer is the slowest. */
static bool is_worse(const struct storm_outcome *outcome, const struct storm_outcome *other)
{
	if (is_up(outcome) != is_up(other) && duration_ns(outcome) >= 0 && duration_ns(other) >= 0)
		return is_up(other);
	if (duration_ns(outcome) != duration_ns(other))
		return duration_ns(outcome) > duration_ns(other);
	return outcome->answered_ns > other->answered_ns;
}

static void add_ladder(struct page *page, const struct page_run *run, bool labelled)
{
	static const char *const ends[] = {
		[STORM_FAILED] = "given up",
		[STORM_ESTABLISHED] = "up",
		[STORM_HALF_OPEN] = "half-open, its request ended",
		[STORM_REJECTED] = "rejected",
	};
	const struct storm_outcome *outcomes = run->storm->raw->outcomes;
	const struct plan *plan = run->storm->plan;
	g_autoptr(GString) svg = g_string_new(NULL);
	g_autofree char *caption = NULL;
	unsigned int slowest = 0;
	GError *error = NULL;

	for (unsigned int i = 1; i < plan->n_requests; i++)
		if (is_worse(&outcomes[i], &outcomes[slowest]))
			slowest = i;
	if (!plan->n_requests || duration_ns(&outcomes[slowest]) < 0)
		return;
	if (!ladder_draw(run->storm, slowest, svg, &error))
		page_fail(page, error);
	caption = g_strdup_printf("%s%sRank %u to rank %u, %s after %s", labelled ? run->label : "",
				  labelled ? "\n" : "", plan->requests[slowest].from,
				  plan->requests[slowest].to, ends[outcomes[slowest].status],
				  figure_seconds(duration_ns(&outcomes[slowest]) / 1e9).text);
	page_figure(page, caption, svg->str);
}

void page_storms(struct page *page, const struct page_run *runs, unsigned int count)
{
	page_heading(page, "The storm");
	page_plot(page, "Connections up over time", plot_progress(runs, count, up_ns));
	if (listeners_lag(runs, count))
		page_plot(page, "The same connections, as their clients saw them come up",
			  plot_progress(runs, count, accepted_ns));
	page_plot(page, "MADs by kind", plot_mads(runs, count));
	page_plot(page, "Time to connect", plot_connect_times(runs, count));
	page_plot(page, "Queue depth of the worst hosts", plot_queues(runs, count));
	add_worst_hosts(page, runs, count);
	page_heading(page, "The worst connection");
	for (unsigned int i = 0; i < count; i++)
		add_ladder(page, &runs[i], count > 1);
}

void page_storm(struct page *page, const struct storm *storm)
{
	const struct page_run run = { "", VARIANT_PATCHED, storm };
	struct table *table = verdict_table(&storm->result, (const char *[]){ "this run" }, 1);
	g_autofree char *summary = verdict_summary(storm->result);

	if (!storm->plan->n_variants)
		brief_of_run(page, storm);
	page_paragraph(page, summary);
	page_table(page, table);
	table_free(table);
	steps_of_plan(page, storm);
	page_storms(page, &run, 1);
}
