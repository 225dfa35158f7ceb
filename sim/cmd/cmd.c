// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdlib.h>

#include "cmd/cmd.h"
#include "input/scenario/expect.h"
#include "input/scenario/script.h"

static void print_keys(void)
{
	puts("A scenario is an INI file. Each key has a default, which is listed first.");
	for (enum section_kind kind = 0; kind < SECTION_KINDS; kind++) {
		printf("\n[%s%s]%s\n", section_names[kind], kind == SECTION_SERVICE ? " NAME" : "",
		       kind == SECTION_HOSTS ? ", [hosts 0-3,7], [hosts cn[01-04]] or [hosts 5%]" : "");
		if (kind == SECTION_SCRIPT)
			script_print_help(stdout);
		else if (kind == SECTION_EXPECT)
			expect_print_help(stdout);
		else
			keys_print(kind, stdout);
	}
}

bool cmd_parse(int argc, char **argv, const char *summary, const struct option_entry *own,
	       struct storm_request *args, GError **error)
{
	g_autoptr(GArray) entries = g_array_new(true, true, sizeof(*own));
	g_autofree char *usage =
		g_strdup_printf("cmstorm %s SCENARIO [OPTION]...\n%s", *argv, summary);
	g_auto(GStrv) operands = NULL;
	g_auto(GStrv) sets = NULL;
	bool help_keys = false;
	int64_t seed = 1;
	const struct option_entry shared[] = {
		SCENARIO_OPTION_SET(&sets),
		SCENARIO_OPTION_SEED(&seed),
		SCENARIO_OPTION_JSON(&args->json),
		{ "debug-guest", OPTION_FLAG, &args->options.debug_guest,
		  .help = "boot the kernel that has KASAN, lockdep and kmemleak" },
		{ "help-keys", OPTION_FLAG, &help_keys, .help = "list the keys of a scenario" },
	};

	*args = (struct storm_request){ .options.progress = *argv };
	for (; own->name; own++)
		g_array_append_vals(entries, own, 1);
	g_array_append_vals(entries, shared, G_N_ELEMENTS(shared));
	operands = options_parse_or_help(argc, argv, usage, (void *)entries->data, error);
	if (!operands)
		return false;
	if (help_keys) {
		print_keys();
		exit(STORM_EXIT_OK);
	}
	if (g_strv_length(operands) != 1)
		return error_refuse(error, "%s takes one scenario file; see cmstorm %s --help",
				    *argv, *argv);
	args->options.seed = seed;
	args->scenario = scenario_read_with(*operands, sets, error);
	return args->scenario;
}
