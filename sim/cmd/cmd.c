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

/* Returns the operands. @sets gets each --set. */
static char **parse_options(int argc, char **argv, const char *summary,
			    const struct option_entry *own, struct storm_args *args, char ***sets,
			    GError **error)
{
	g_autoptr(GArray) entries = g_array_new(true, true, sizeof(*own));
	g_autofree char *usage =
		g_strdup_printf("cmstorm %s SCENARIO [OPTION]...\n%s", *argv, summary);
	char **operands;
	bool help_keys = false;
	int64_t seed = 1;
	const struct option_entry shared[] = {
		SCENARIO_OPTION_SET(sets),
		SCENARIO_OPTION_SEED(&seed),
		SCENARIO_OPTION_JSON(&args->json),
		{ "debug-guest", OPTION_FLAG, &args->options.debug_guest,
		  .help = "boot the kernel that has KASAN, lockdep and kmemleak" },
		{ "help-keys", OPTION_FLAG, &help_keys, .help = "list the keys of a scenario" },
	};

	*args = (struct storm_args){ .options.progress = *argv };
	for (; own->name; own++)
		g_array_append_vals(entries, own, 1);
	g_array_append_vals(entries, shared, G_N_ELEMENTS(shared));
	operands = options_parse_or_help(argc, argv, usage, (void *)entries->data, error);
	if (!operands)
		return NULL;
	if (help_keys) {
		print_keys();
		exit(STORM_EXIT_OK);
	}
	args->options.seed = seed;
	return operands;
}

GPtrArray *cmd_parse_many(int argc, char **argv, const char *summary, const struct option_entry *own,
			  const bool *many, struct storm_args *args, GError **error)
{
	g_autoptr(GPtrArray) scenarios = g_ptr_array_new_with_free_func((GDestroyNotify)scenario_free);
	g_auto(GStrv) sets = NULL;
	g_auto(GStrv) paths = parse_options(argc, argv, summary, own, args, &sets, error);

	if (!paths)
		return NULL;
	if (!*paths || (paths[1] && !(many && *many))) {
		error_refuse(error, "%s takes one scenario file%s; see cmstorm %s --help", *argv,
			     many ? ", or several with --tap" : "", *argv);
		return NULL;
	}
	for (char **path = paths; *path; path++) {
		struct scenario *scenario = scenario_read_with(*path, sets, error);

		if (!scenario)
			return NULL;
		g_ptr_array_add(scenarios, scenario);
	}
	return g_steal_pointer(&scenarios);
}

bool cmd_parse(int argc, char **argv, const char *summary, const struct option_entry *own,
	       struct storm_args *args, GError **error)
{
	g_autoptr(GPtrArray) scenarios = cmd_parse_many(argc, argv, summary, own, NULL, args, error);

	args->scenario = scenarios ? g_ptr_array_steal_index(scenarios, 0) : NULL;
	return args->scenario;
}
