// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* cmstorm search */
#include "base/error.h"
#include "cmd/cmd.h"
#include "search/harm.h"

#define DEFAULT_COUNT 300

static const char usage[] =
	"cmstorm search [OPTION]...\n"
	"Run random storms beside stock, and write each in which the module is worse as a small scenario.";

int cmd_search(int argc, char **argv, GError **error)
{
	struct harm_args args = { .module = "patched", .directory = HARM_DIRECTORY };
	int64_t count = DEFAULT_COUNT, seed = 1;
	const struct option_entry entries[] = {
		CMD_MODULE_OPTION(&args.module),
		{ "count", OPTION_NUMBER, &count, "N", "how many storms (" G_STRINGIFY(DEFAULT_COUNT) ")",
		  .min = 1, .max = G_MAXINT / 2 },
		{ "seed", OPTION_NUMBER, &seed, "N", "the number of the first storm (1)",
		  .max = G_MAXINT / 2 },
		{ "output", OPTION_TEXT, &args.directory, "DIR",
		  "where to write the scenarios (" HARM_DIRECTORY ")", .letter = 'o' },
		SCENARIO_OPTION_JSON(&args.json),
		{}
	};
	g_auto(GStrv) operands = options_parse_or_help(argc, argv, usage, entries, error);

	if (operands && *operands)
		error_refuse(error, "search draws its own storms, and takes a module only with --module");
	if (*error)
		return STORM_EXIT_INPUT;
	args.first = seed;
	args.count = count;
	return harm_search(&args, error) ? STORM_EXIT_OK : STORM_EXIT_EXPECTATION;
}
