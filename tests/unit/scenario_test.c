// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The scenario reader: what it takes, what it refuses, and how --set changes it. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/value.h"
#include "input/scenario/scenario.h"

#define TEST(name) static void name(G_GNUC_UNUSED void **state)

static const char clean[] =
	"[fabric]\nhosts = 8\nloss = 5%\n"
	"[job]\npattern = client-server\n"
	"[hosts 0-3,7]\naccept_time = 1.5s\noptions = auto_mra=N max_timeout=17s\n"
	"[script]\nat 10s = crash hosts 0\n"
	"[expect]\nmads.total = <= 8000\n";

static struct scenario *parse(const char *text)
{
	g_autoptr(GError) error = NULL;
	struct scenario *scenario = scenario_parse(text, "s.ini", &error);

	if (!scenario)
		fail_msg("%s", error->message);
	return scenario;
}

static bool has_text(const struct scenario *scenario, const char *part)
{
	g_autofree char *text = scenario_text(scenario);

	return strstr(text, part);
}

static char *digest(const char *text)
{
	struct scenario *scenario = parse(text);
	char *sum = scenario_digest(scenario);

	scenario_free(scenario);
	return sum;
}

static bool same_storm(const char *a, const char *b)
{
	g_autofree char *x = digest(a);
	g_autofree char *y = digest(b);

	return !strcmp(x, y);
}

TEST(durations_keep_their_nanoseconds)
{
	static const struct {
		const char *text;
		long long ns;
	} cases[] = {
		{ "0", 0 },
		{ "0s", 0 },
		{ "40us", 40000 },
		{ "0.5us", 500 },
		{ "200 ms", 200000000 },
		{ "1.1S", 1100000000 },
		{ "600min", 36000 * NS_PER_S },
	};
	static const char *const bad[] = {
		"", "5", "-1s", "1e3s", "0x10s", "1,5s", "5 sec", "s", "nans", "10001min", "1.2.3s",
	};
	long long ns;

	for (unsigned int i = 0; i < G_N_ELEMENTS(cases); i++) {
		assert_true(value_duration(cases[i].text, &ns, NULL));
		assert_int_equal(ns, cases[i].ns);
	}
	for (unsigned int i = 0; i < G_N_ELEMENTS(bad); i++)
		assert_false(value_duration(bad[i], &ns, NULL));
}

TEST(a_share_needs_its_percent_sign)
{
	unsigned int ppm;

	assert_true(value_share("2.5 %", &ppm, NULL));
	assert_int_equal(ppm, 25000);
	assert_true(value_share("0", &ppm, NULL));
	assert_int_equal(ppm, 0);
	assert_false(value_share("0.05", &ppm, NULL));
	assert_false(value_share("101%", &ppm, NULL));
	assert_false(value_share("0.00001%", &ppm, NULL));
}

TEST(errors_name_line_cause_and_nearest_word)
{
	static const char *const cases[][2] = {
		{ "[hosts]\n\nacept_time = 1s",
		  "s.ini:3: unknown key \"acept_time\"; did you mean \"accept_time\"?" },
		{ "[fabrik]", "s.ini:1: unknown section \"fabrik\"; did you mean \"fabric\"?" },
		{ "[job]\npattern = mseh",
		  "s.ini:2: pattern: unknown value \"mseh\"; did you mean \"mesh" },
		{ "[hosts]\nmodule = xyz",
		  "s.ini:2: module: unknown value \"xyz\"; choose from patched" },
		{ "[job]\nhosts = 4", "s.ini:2: the key \"hosts\" belongs in [fabric]" },
		{ "[hosts]\naccept_time = 5", "s.ini:2: accept_time: \"5\" needs a unit" },
		{ "[hosts]\naccept_time = 2s..1s", "s.ini:2: accept_time: 2s is more than 1s" },
		{ "[hosts]\naccept_time = lognormal 1s", "s.ini:2: accept_time: \"1s\" is not" },
		{ "[job]\nretries = 16",
		  "s.ini:2: retries: \"16\" is not a whole number from 0 to 15" },
		{ "[job]\nretries = 1\nretries = 2",
		  "s.ini:3: retries is already set, at s.ini:2" },
		{ "[job]\nretries =", "s.ini:2: retries has no value" },
		{ "[job]\nretries\nbad = 1", "s.ini:2: \"retries\" is not KEY = VALUE" },
		{ "hosts = 2", "s.ini:1: \"hosts\" stands before the first section" },
		{ "[hosts 3-1]", "s.ini:1: \"3-1\" is not a set of hosts" },
		{ "[hosts 1,]", "s.ini:1: \"1,\" is not a set of hosts" },
		{ "[hosts 0", "s.ini:1: \"[hosts 0\" is not a heading" },
		{ "[job 1]", "s.ini:1: [job] takes nothing" },
		{ "[hosts]\nshare = 5%", "s.ini:2: share needs a section" },
		{ "[hosts]\noptions = auto_mar=N",
		  "s.ini:2: options: unknown module parameter \"auto_mar\"; did you mean" },
		{ "[hosts]\noptions = max_timeout=32",
		  "s.ini:2: options: max_timeout: \"32\" is not" },
		{ "[hosts]\noptions = mra_service_timeout=-1",
		  "s.ini:2: options: mra_service_timeout" },
		{ "[hosts]\noptions = max_pending=0",
		  "s.ini:2: options: max_pending: \"0\" is not" },
		{ "[hosts]\noptions = max_pending = 5",
		  "s.ini:2: options: max_pending: needs a value" },
		{ "[script]\n10s = crash hosts 0", "s.ini:2: unknown key \"10s\"; a script line" },
		{ "[script]\nat 1s = crahs hosts 0",
		  "s.ini:2: unknown action \"crahs\"; did you mean" },
		{ "[script]\nat 1s = stall hosts 0",
		  "s.ini:2: \"stall hosts 0\" is not of the form" },
		{ "[script]\nat 1s = crash switch 0",
		  "s.ini:2: \"crash switch 0\" is not of the form" },
		{ "[script]\nat 1s = set hosts 0 auto_mra=2",
		  "s.ini:2: auto_mra: \"2\" is not valid: give Y or N" },
	};

	for (unsigned int i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(GError) error = NULL;

		assert_null(scenario_parse(cases[i][0], "s.ini", &error));
		assert_int_equal(error->code, STORM_EXIT_INPUT);
		if (!g_str_has_prefix(error->message, cases[i][1]))
			fail_msg("expected: %s\nactual:   %s", cases[i][1], error->message);
	}
}

TEST(a_file_as_people_save_it_is_the_same_storm)
{
	assert_true(same_storm(clean,
			       "\xef\xbb\xbf[me@login1 ~]$ cat s.ini\r\n; why\r\n\r\n"
			       "  [ JOB ]  # who sends\r\n\tPattern: 'client-server'\r\n"
			       "[Fabric]\r\n  loss=5% ; lossy\r\n  HOSTS = 8\r\n"
			       "[hosts 0 - 3, 7]\r\nAccept-Time = 1.5s\r\n"
			       "options = \"auto_mra=N max_timeout=17s\"\r\n"
			       "[script]\r\nAt  10000 ms = crash hosts 0\r\nme@login1:~$ "));
	assert_false(same_storm(clean, "[fabric]\nhosts = 8\nloss = 5%\n"));
	assert_false(same_storm("[hosts 0]\nlanes = 2\n[hosts 0-1]\nlanes = 3",
				"[hosts 0-1]\nlanes = 3\n[hosts 0]\nlanes = 2"));
}

TEST(a_long_list_of_hosts_is_not_cut)
{
	g_autoptr(GString) heading = g_string_new("hosts 0");
	g_autofree char *text = NULL;
	struct scenario *scenario;

	for (int host = 2; host < 400; host += 2)
		g_string_append_printf(heading, ",%d", host);
	text = g_strdup_printf("[%s]\nlanes = 4\n", heading->str);
	scenario = parse(text);
	assert_true(has_text(scenario, text));
	scenario_free(scenario);
}

TEST(set_replaces_adds_and_removes)
{
	struct scenario *scenario = parse(clean);

	assert_true(scenario_set(scenario, "fabric.hosts=16", NULL));
	assert_true(has_text(scenario, "[fabric]\nhosts = 16\n"));
	assert_true(scenario_set(scenario, "hosts 2.5%.options=max_pending=9", NULL));
	assert_true(has_text(scenario, "[hosts 2.5%]\noptions = max_pending=9\n"));
	assert_true(scenario_set(scenario, "expect.mads.total=", NULL));
	assert_false(has_text(scenario, "mads.total"));
	assert_true(scenario_set(scenario, "fabric.loss=", NULL));
	assert_false(has_text(scenario, "loss"));

	assert_false(scenario_set(scenario, "fabric.hosts=x", NULL));
	assert_false(scenario_set(scenario, "fabric.hots=", NULL));
	assert_false(scenario_set(scenario, "hosts=2", NULL));
	assert_true(has_text(scenario, "[fabric]\nhosts = 16\n"));
	scenario_free(scenario);
}

TEST(force_overrules_the_ranges_of_a_copy_alone)
{
	struct scenario *scenario = parse(clean), *copy = scenario_copy(scenario);

	assert_true(scenario_force(copy, "accept_time", "7ms", NULL));
	assert_true(has_text(copy, "[hosts]\naccept_time = 7ms\n"));
	assert_true(has_text(copy, "[hosts 0-3,7]\noptions = "));
	assert_true(has_text(scenario, "[hosts 0-3,7]\naccept_time = 1.5s\n"));
	scenario_free(scenario);
	scenario_free(copy);
}

TEST(text_reads_back_as_itself)
{
	struct scenario *scenario = parse(clean), *again;
	g_autofree char *text = NULL;

	assert_true(scenario_set(scenario, "job.pairs=/a b #c/pairs", NULL));
	text = scenario_text(scenario);
	again = parse(text);
	assert_true(has_text(again, "pairs = \"/a b #c/pairs\"\n"));
	assert_true(has_text(again, "[expect]\nmads.total = <= 8000\n"));
	assert_true(scenario_set(again, "job.pairs=", NULL));
	g_free(text);
	text = scenario_text(again);
	assert_true(same_storm(text, clean));
	scenario_free(scenario);
	scenario_free(again);
}

TEST(a_quote_in_a_file_name_survives_writing)
{
	struct scenario *scenario = parse("[job]\npairs = /19\" rack #2/pairs\n");
	g_autofree char *text = scenario_text(scenario);
	struct scenario *again = parse(text);

	assert_true(has_text(again, "pairs = /19\" rack #2/pairs\n"));
	scenario_free(scenario);
	scenario_free(again);
}

TEST(the_title_is_the_first_paragraph)
{
	struct scenario *scenario = parse("# SPDX-x\n# One\n# two.\n#\n# Three.\n[job]\n# Four.\n");

	assert_string_equal(scenario_title(scenario), "One two.");
	scenario_free(scenario);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(durations_keep_their_nanoseconds),
		cmocka_unit_test(a_share_needs_its_percent_sign),
		cmocka_unit_test(errors_name_line_cause_and_nearest_word),
		cmocka_unit_test(a_file_as_people_save_it_is_the_same_storm),
		cmocka_unit_test(a_long_list_of_hosts_is_not_cut),
		cmocka_unit_test(set_replaces_adds_and_removes),
		cmocka_unit_test(force_overrules_the_ranges_of_a_copy_alone),
		cmocka_unit_test(text_reads_back_as_itself),
		cmocka_unit_test(a_quote_in_a_file_name_survives_writing),
		cmocka_unit_test(the_title_is_the_first_paragraph),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
