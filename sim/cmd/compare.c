// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* cmstorm compare */
#include "base/error.h"
#include "cmd/cmd.h"
#include "compare/compare.h"

static const char summary[] =
	"       cmstorm compare BEFORE.json AFTER.json [--json] [--report FILE.html]\n"
	"Run a storm on stock, on stock with a long timeout, and as written.\n"
	"Or compare two results of cmload, or of cmstorm run.";

int cmd_compare(int argc, char **argv, GError **error)
{
	struct compare_options options = {};
	bool json = false;
	const struct option_entry entries[] = {
		CMD_REPORT_OPTION(&options.report),
		{ "fail-if-worse", OPTION_FLAG, &options.fail_if_worse,
		  .help = "exit with status 1 if the verdict is worse" },
		CMD_MODULE_OPTION(&options.module),
		{}
	};
	struct option_entry stored[] = {
		entries[0], entries[1], { "json", OPTION_FLAG, &json, .help = "" }, {}
	};
	g_auto(GStrv) files = options_parse(argc, argv, stored, NULL);
	struct storm_args args = {};
	bool held;

	if (files && g_strv_length(files) == 2)
		held = compare_stored(files, json, &options, error);
	else
		held = cmd_parse(argc, argv, summary, entries, &args, error) &&
		       compare_storms(&args, &options, error);
	scenario_free(args.scenario);
	return held ? STORM_EXIT_OK : STORM_EXIT_EXPECTATION;
}
