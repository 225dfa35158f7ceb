// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* cmstorm run --tap: each scenario is a test, which passes if its [expect] holds. */
#include <stdlib.h>

#include "base/text.h"
#include "cmd/cmd.h"
#include "engine/storm/runner.h"
#include "input/scenario/expect.h"
#include "render/summary.h"

/* A "#" in a test's name would begin a directive, and could turn a failure into a TODO. */
static void print_test(bool ok, unsigned int number, const struct scenario *scenario,
		       const char *directive)
{
	g_autofree char *name = text_printable(scenario_path(scenario));

	printf("%sok %u - ", ok ? "" : "not ", number);
	for (const char *c = name; *c; c++)
		printf(*c == '#' || *c == '\\' ? "\\%c" : "%c", *c);
	printf("%s\n", directive);
}

static void print_comment(char *text)
{
	g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);

	for (char **line = lines; *line; line++)
		printf("# %s\n", *line);
}

static void explain(const struct scenario *scenario, const struct storm *storm)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	expect_check(scenario, storm->result, out);
	summary_print(out, storm->plan, storm->topology, storm->raw, storm->result);
	fclose(out);
	print_comment(text);
	free(text);
}

static int run_test(unsigned int number, const struct scenario *scenario,
		    const struct storm_options *options)
{
	g_autoptr(GError) error = NULL;
	struct storm *storm;
	bool held;

	if (!expect_count(scenario)) {
		print_test(true, number, scenario, " # SKIP it has no [expect]");
		return STORM_EXIT_OK;
	}
	storm = storm_run(scenario, options, &error);
	held = storm && !expect_check(scenario, storm->result, NULL);
	print_test(held, number, scenario, "");
	if (!storm) {
		print_comment(error->message);
		return error->domain == STORM_ERROR ? error->code : STORM_EXIT_BROKEN;
	}
	if (!held)
		explain(scenario, storm);
	storm_free(storm);
	return held ? STORM_EXIT_OK : STORM_EXIT_EXPECTATION;
}

int cmd_run_tap(const GPtrArray *scenarios, const struct storm_options *options, GError **error)
{
	int worst = STORM_EXIT_OK;

	/* All bad input is found first. The plans are not kept, as each may fill the memory. */
	for (unsigned int i = 0; i < scenarios->len; i++) {
		struct storm *storm = storm_prepare(scenarios->pdata[i], options, error);

		if (!storm)
			return STORM_EXIT_INPUT;
		storm_print_notes(storm);
		storm_free(storm);
	}
	printf("1..%u\n", scenarios->len);
	for (unsigned int i = 0; i < scenarios->len && !fflush(stdout); i++) {
		int status = run_test(i + 1, scenarios->pdata[i], options);

		worst = MAX(worst, status);
	}
	return worst;
}
