// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* cmstorm import */
#include "cmd/cmd.h"
#include "import/seen_storm.h"

static const char usage[] =
	"cmstorm import CAPTURE -o FILE.ini [OPTION]...\n"
	"Write the scenario of a captured storm, and run it beside the capture's own figures.";

int cmd_import(int argc, char **argv, GError **error)
{
	struct import_args args = {};
	const struct option_entry entries[] = {
		{ "output", OPTION_TEXT, &args.output, "FILE",
		  "the scenario; its pairs go into FILE.pairs", .letter = 'o' },
		{ "topology", OPTION_TEXT, &args.topology, "DUMP",
		  .help = "the fabric's dump, for its cables and the hosts' names" },
		{ "force", OPTION_FLAG, &args.force, .help = "overwrite a file that was edited" },
		SCENARIO_OPTION_JSON(&args.json),
		{}
	};
	g_auto(GStrv) operands = options_parse_or_help(argc, argv, usage, entries, error);

	if (operands && (g_strv_length(operands) != 1 || !args.output))
		error_refuse(error, "import takes one capture, and -o FILE.ini; see cmstorm import --help");
	if (!operands || *error)
		return STORM_EXIT_INPUT;
	args.capture = *operands;
	return import_capture(&args, error) ? STORM_EXIT_OK : STORM_EXIT_INPUT;
}
