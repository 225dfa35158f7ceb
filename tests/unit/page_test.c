// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The parts of a report: plots, the ladder, and the page of a very large storm. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>
#include <sys/resource.h>

#include <cmocka.h>

#include "report/html.h"
#include "report/ladder.h"
#include "model/result.h"
#include "engine/sandbox/sandbox.h"

#define HOSTS 64
#define REQUESTS 200000
#define MADS_PER_REQUEST 20
#define SLOWEST 123456
#define NS_PER_MS 1000000LL

static void assert_has(const char *text, const char *part)
{
	if (!strstr(text, part))
		fail_msg("\"%s\" is missing", part);
}

static void labels_stay_text(void **state G_GNUC_UNUSED)
{
	struct plot *plot = plot_new(PLOT_BARS, "`id` @x Q1Q",
				     (struct plot_axis){ .label = "a_b^c \\1 '\"" });
	g_autofree char *svg = NULL;

	plot_category(plot, "</text>&#x41;");
	plot_series(plot, "'\nsystem 'true", 0);
	plot_point(plot, 0, 0);
	plot_series(plot, "has no point", 1);
	svg = plot_finish(plot, "one", NULL);

	assert_non_null(svg);
	assert_has(svg, ">`id` @x Q1Q<");
	assert_has(svg, ">a_b^c \\1 &apos;&quot;<");
	assert_has(svg, ">&lt;/text&gt;&amp;#x41;<");
	assert_has(svg, ">&apos;\nsystem &apos;true<");
	assert_null(strstr(svg, "has no point"));
}

static void a_plot_of_nothing_is_empty(void **state G_GNUC_UNUSED)
{
	struct plot *plot = plot_new(PLOT_POINTS, "x",
				     (struct plot_axis){ .label = "y", .log = true });
	g_autofree char *svg = NULL;

	plot_series(plot, "zero has no logarithm", 0);
	plot_point(plot, 1, 0);
	svg = plot_finish(plot, "one", NULL);
	assert_string_equal(svg, "");
}

static void log_mad(FILE *log, struct logged_mad mad)
{
	fwrite(&mad, sizeof(mad), 1, log);
}

static void a_long_exchange_keeps_both_ends(void **state G_GNUC_UNUSED)
{
	g_autoptr(GString) svg = g_string_new(NULL);
	struct storm_request requests[3] = { [2].to = 1 };
	struct plan plan = { .job.ranks_per_host = 1, .requests = requests };
	FILE *log = tmpfile();
	struct storm storm = { topology_fat_tree(2, NULL), &plan, .options.observer.log = log };

	topology_rename_host(storm.topology, 0, "<a>");
	for (int i = 0; i < 300; i++)
		log_mad(log, (struct logged_mad){ i / 3 * 1000 * NS_PER_MS, i % 3, .lost = i == 299 });
	assert_true(ladder_draw(&storm, 2, svg, NULL));
	for (int i = 1; i < 100; i++) {
		g_autofree char *time = g_strdup_printf(">%d.0 s<", i);

		assert_int_equal(!!strstr(svg->str, time), i < 12 || i >= 88);
	}
	assert_has(svg->str, ">76 more<");
	assert_has(svg->str, ">REQ, lost<");
	assert_has(svg->str, ">&lt;a&gt;<");
	fclose(log);

	log = fopen("/dev/full", "w+");
	storm.options.observer.log = log;
	log_mad(log, (struct logged_mad){});
	assert_false(ladder_draw(&storm, 0, svg, NULL));
	fclose(log);
	topology_free(storm.topology);
}

/* A connection comes up each millisecond, but for one that takes an hour. */
static void fill_storm(struct plan *plan, struct raw_result *raw)
{
	for (unsigned int i = 0; i < REQUESTS; i++) {
		long long up_ns = (i == SLOWEST ? 3600000 : i) * NS_PER_MS;
		struct storm_sample sample = { i * NS_PER_MS, i % HOSTS, i % 1000 };

		plan->requests[i].from = 1 + i % (HOSTS - 1);
		raw->outcomes[i] = (struct storm_outcome){ .answered_ns = up_ns, .up_ns = up_ns,
							 .status = STORM_ESTABLISHED };
		g_array_append_val(raw->samples, sample);
	}
	for (unsigned int i = 0; i < HOSTS; i++) {
		plan->hosts[i].lanes = 1;
		raw->hosts[i].peak_queue = 5000 + i * 37 % HOSTS;
	}
}

static long peak_kib(void)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_maxrss;
}

static char *page_of(struct storm *storm)
{
	struct scenario *scenario = scenario_parse("", "big.ini", NULL);
	struct sandbox *box = sandbox_new(NULL);
	g_autofree char *path = g_build_filename(sandbox_dir(box), "big.html", NULL);
	struct page *page = page_new(path, "run", scenario, 1, NULL);
	FILE *log = tmpfile();
	char *html = NULL;

	for (int i = 0; i < REQUESTS * MADS_PER_REQUEST; i++)
		log_mad(log, (struct logged_mad){ .at_ns = i, .request = i % REQUESTS });
	storm->options.observer.log = log;
	page_storm(page, storm);
	assert_true(page_save(page, NULL));
	assert_true(g_file_get_contents(path, &html, NULL, NULL));
	fclose(log);
	page_free(page);
	sandbox_free(box);
	scenario_free(scenario);
	return html;
}

static void millions_of_mads_take_little_memory_and_paper(void **state G_GNUC_UNUSED)
{
	g_autofree struct storm_request *requests = g_new0(struct storm_request, REQUESTS);
	g_autofree struct storm_outcome *outcomes = g_new(struct storm_outcome, REQUESTS);
	g_autoptr(GArray) samples = g_array_new(false, false, sizeof(struct storm_sample));
	struct storm_host_stats stats[HOSTS] = {};
	struct storm_host hosts[HOSTS] = {};
	struct plan plan = { .job.ranks_per_host = 1, .hosts = hosts, .n_hosts = HOSTS,
			     .requests = requests, .n_requests = REQUESTS };
	struct raw_result raw = { .outcomes = outcomes, .hosts = stats, .samples = samples };
	struct storm storm = { topology_fat_tree(HOSTS, NULL), &plan, .raw = &raw };
	g_autofree char *html = NULL;
	long before_kib;

	fill_storm(&plan, &raw);
	storm.result = result_new(&plan, &raw, storm.topology, FABRIC_TABLES, "ftree");
	before_kib = peak_kib();
	html = page_of(&storm);

	/* The MADs alone would be 61 MiB. */
	assert_in_range(peak_kib() - before_kib, 0, 16 * 1024);
	assert_in_range(strlen(html), 20000, 150000);
	assert_has(html, "Rank 40 to rank 0, up after 3,600 s");
	assert_has(html, "<td>19</td><td>5,063</td>");
	assert_has(html, "<td>31</td><td>5,059</td>");
	assert_null(strstr(html, "5,058"));
	result_free(storm.result);
	topology_free(storm.topology);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(labels_stay_text),
		cmocka_unit_test(a_plot_of_nothing_is_empty),
		cmocka_unit_test(a_long_exchange_keeps_both_ends),
		cmocka_unit_test(millions_of_mads_take_little_memory_and_paper),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
