// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* cmstorm tune */
#include "base/error.h"
#include "cmd/cmd.h"
#include "tune/tuning.h"

#define DEFAULT_MARGIN "1.5"
#define MAX_MARGIN 100
#define MAX_LIMIT_US (86400LL * G_USEC_PER_SEC)

static bool read_margin(const char *text, double *margin, GError **error)
{
	char *end;

	*margin = g_ascii_strtod(text, &end);
	return (!*end && *margin >= 1 && *margin <= MAX_MARGIN) ||
	       error_refuse(error, "--margin %s: expected a factor from 1 to %d", text, MAX_MARGIN);
}

static bool tune(struct tuning *tuning, const char *report, bool as_json, GError **error)
{
	struct page *page = NULL;
	bool done;

	if (report)
		page = page_new(report, "tune", tuning->scenario, tuning->options.seed, error);
	done = (page || !report) && tune_survey(tuning, error) && tune_search(tuning, error);
	if (done)
		tune_print(tuning, as_json);
	done = done && (!page || tune_report(tuning, page, error));
	page_free(page);
	return done;
}

int cmd_tune(int argc, char **argv, GError **error)
{
	const char *margin = DEFAULT_MARGIN, *report = NULL;
	int64_t limit_us = 0, goal_us = 0;
	struct tuning tuning = {};
	const struct option_entry entries[] = {
		{ "diallers-only", OPTION_FLAG, &tuning.clients_only,
		  .help = "only the clients can be changed" },
		{ "no-module", OPTION_FLAG, &tuning.no_module,
		  .help = "try only the settings of the stock kernel" },
		{ "failover-limit", OPTION_MICROSECONDS, &limit_us, "DURATION",
		  "storage must fail over within this", G_USEC_PER_SEC, .max = MAX_LIMIT_US },
		{ "goal", OPTION_MICROSECONDS, &goal_us, "DURATION",
		  "the storm must end within this", G_TIME_SPAN_MILLISECOND, .max = MAX_LIMIT_US },
		CMD_REPORT_OPTION(&report),
		{ "margin", OPTION_TEXT, &margin, "FACTOR",
		  .help = "allow for hosts this many times as slow (" DEFAULT_MARGIN ")" },
		{}
	};
	struct storm_args args;

	if (!cmd_parse(argc, argv,
		       "Find the cheapest settings that fix a storm, and what they cost.",
		       entries, &args, error))
		return STORM_EXIT_INPUT;

	tuning.scenario = args.scenario;
	tuning.options = args.options;
	tuning.failover_limit_s = (double)limit_us / G_USEC_PER_SEC;
	tuning.goal_s = (double)goal_us / G_USEC_PER_SEC;
	if (read_margin(margin, &tuning.margin, error))
		tune(&tuning, report, args.json, error);
	tune_clear(&tuning);
	scenario_free(args.scenario);
	return tuning.answer >= TUNE_NO_MARGIN ? STORM_EXIT_EXPECTATION : STORM_EXIT_OK;
}
