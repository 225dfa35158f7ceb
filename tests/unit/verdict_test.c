// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The words and figures of a comparison, for results that no one scenario gives on demand. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "base/paragraph.h"
#include "render/comparison.h"

struct figures {
	int established;
	double time_s;
	int mads;
};

static struct result *result_of(struct figures figures)
{
	struct result *result = g_new0(struct result, 1);

	result->connections.requested = 2000;
	result->connections.established = figures.established;
	result->connections.failed = result_lost(result);
	result->time_s = figures.time_s;
	result->mads.total = figures.mads;
	return result;
}

static void verdicts_follow_the_figures(void **state G_GNUC_UNUSED)
{
	static const struct {
		struct figures figures[VARIANTS];
		enum verdict verdict;
		const char *words;
	} cases[] = {
		{ { { 0, 102, 9000 }, { 2000, 200, 8000 }, { 2000, 200, 7000 } },
		  VERDICT_BETTER,
		  "fixes this storm. Stock loses all 2,000 connections; patched keeps all 2,000" },
		{ { { 0, 102, 9000 }, { 2000, 200, 8000 }, { 2000, 200, 7000 } },
		  VERDICT_BETTER,
		  "fewer MADs than stock: 7,000 against 9,000. Stock with a long timeout (22) "
		  "keeps" },
		{ { { 0, 102, 9000 }, { 5, 200, 8000 }, { 1500, 200, 7000 } },
		  VERDICT_BETTER,
		  "not enough. Stock loses all 2,000 connections; patched loses 500 of 2,000" },
		{ { { 2000, 50, 9000 }, { 2000, 50, 8000 }, { 1999, 20, 9001 } },
		  VERDICT_WORSE,
		  "does harm here. Stock keeps all 2,000 connections; patched loses 1 of 2,000" },
		{ { { 2000, 50, 9000 }, { 2000, 50, 8000 }, { 2000, 52.4, 9000 } },
		  VERDICT_SAME,
		  "does not need the module" },
		{ { { 2000, 50, 9000 }, { 2000, 50, 8000 }, { 2000, 53, 9001 } },
		  VERDICT_WORSE,
		  "slower: 53.0 s against 50.0 s. It sends more MADs" },
		{ { { 2000, 53, 9000 }, { 2000, 50, 8000 }, { 2000, 50, 9000 } },
		  VERDICT_BETTER,
		  "saves time here" },
		{ { { 2000, 0.01, 60 }, { 2000, 0.01, 60 }, { 2000, 0.02, 60 } },
		  VERDICT_SAME,
		  "as fast. It sends as many MADs as stock." },
		{ { { 7, 102, 9000 }, { 7, 300, 9000 }, { 7, 1222, 9000 } },
		  VERDICT_WORSE,
		  "saves no connection here. Stock loses 1,993 of 2,000 connections, and so does" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *text = NULL;
		struct result *results[VARIANTS];

		for (enum variant variant = 0; variant < VARIANTS; variant++)
			results[variant] = result_of(cases[i].figures[variant]);
		text = verdict_text(results, 2, (struct loss){});
		if (!strstr(text, cases[i].words))
			fail_msg("\"%s\" is not in \"%s\"", cases[i].words, text);
		assert_int_equal(verdict_judge(results), cases[i].verdict);
		for (enum variant variant = 0; variant < VARIANTS; variant++)
			result_free(results[variant]);
	}
}

static void figures_round_at_their_edges(void **state G_GNUC_UNUSED)
{
	assert_string_equal(figure_count(0).text, "0");
	assert_string_equal(figure_count(999).text, "999");
	assert_string_equal(figure_count(1000).text, "1,000");
	assert_string_equal(figure_count(123456789012).text, "123,456,789,012");
	assert_string_equal(figure_count(NAN).text, "-");
	assert_string_equal(figure_seconds(0).text, "0 s");
	assert_string_equal(figure_seconds(0.00004).text, "0.04 ms");
	assert_string_equal(figure_seconds(0.9994).text, "999 ms");
	assert_string_equal(figure_seconds(0.9996).text, "1.0 s");
	assert_string_equal(figure_seconds(999.94).text, "999.9 s");
	assert_string_equal(figure_seconds(999.96).text, "1,000 s");
	assert_string_equal(figure_seconds(NAN).text, "-");
}

static void columns_align_by_characters(void **state G_GNUC_UNUSED)
{
	static const char *const cells[] = { "", "stock", "nœud", "1", "ab", "22" };
	g_autoptr(GString) out = g_string_new(NULL);
	struct table *table = table_new(2, 1);

	for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
		table_add(table, "%s", cells[i]);
	table_to_text(table, "# ", out);
	assert_string_equal(out->str, "#        stock\n"
				      "# nœud       1\n"
				      "# ab        22\n");
	table_free(table);
}

static void a_long_word_gets_a_line_of_its_own(void **state G_GNUC_UNUSED)
{
	g_autofree char *word = g_strnfill(100, 'x');
	g_autofree char *text = g_strconcat("a ", word, " b", NULL);
	g_autofree char *expected = g_strconcat("# a\n# ", word, "\n# b\n", NULL);
	g_autoptr(GString) out = g_string_new(NULL);

	paragraph_to_text(text, "# ", out);
	assert_string_equal(out->str, expected);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(verdicts_follow_the_figures),
		cmocka_unit_test(figures_round_at_their_edges),
		cmocka_unit_test(columns_align_by_characters),
		cmocka_unit_test(a_long_word_gets_a_line_of_its_own),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
