// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "search/harm.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/json.h"
#include "base/output.h"
#include "base/text.h"
#include "engine/guest/modules.h"
#include "search/find.h"

/**
 * struct harm_search - a search in progress
 * @args: what was asked
 * @hunt: runs its storms
 * @name: the module's
 * @sha256: the module's
 * @storms: how many have been examined
 * @checked: of those, in how many each kind could have shown
 * @found: and in how many it did
 * @files: the path of each small scenario that has been written, by its text
 * @finds: for --json
 */
struct harm_search {
	const struct harm_args *args;
	struct hunt hunt;
	const char *name;
	const char *sha256;
	unsigned int storms;
	unsigned int checked[WORSE_KINDS];
	unsigned int found[WORSE_KINDS];
	GHashTable *files;
	json_t *finds;
};

/* Refuses a bad module as run does. Returns its value for a find's scenario, or NULL. */
static char *identify(struct harm_search *search, GError **error)
{
	const struct guest_modules *own = guest_modules(&(struct guest_options){}, error);
	struct scenario *scenario = own ? scenario_parse("", "search", error) : NULL;
	struct storm *storm = NULL;
	char *value = NULL;

	if (scenario && scenario_use_module(scenario, search->args->module, true, error))
		storm = storm_prepare(scenario, &(struct storm_options){}, error);
	if (storm) {
		const struct plan *plan = storm->plan;

		search->name = plan_module_name(plan, 0);
		search->sha256 = plan->n_variants ? plan->variants->sha256 :
						    own->sha256[plan->hosts->module];
		value = plan->n_variants ? g_canonicalize_filename(plan->variants->path, NULL) :
					   g_strdup(search->name);
	}
	if (value && (strpbrk(value, "\"\r\n") || !g_utf8_validate(value, -1, NULL))) {
		error_refuse(error, "--module: a scenario cannot name the path of %s; copy it elsewhere",
			     search->name);
		g_clear_pointer(&value, g_free);
	}
	storm_free(storm);
	scenario_free(scenario);
	return value;
}

/* Refuses a bad directory before the first storm. It is made only for a find. */
static bool check_directory(const char *directory, GError **error)
{
	g_autofree char *path = g_canonicalize_filename(directory, NULL);

	while (access(path, F_OK) && errno == ENOENT) {
		char *parent = g_path_get_dirname(path);

		g_free(path);
		path = parent;
	}
	if (!g_file_test(path, G_FILE_TEST_IS_DIR))
		return output_fail(directory, ENOTDIR, error);
	return !access(path, W_OK | X_OK) || output_fail(directory, errno, error);
}

/* Many storms shrink to the same scenario, which is written once. Returns its path, or NULL. */
static const char *save(struct harm_search *search, const struct search_find *find, GError **error)
{
	const char *directory = search->args->directory;
	g_autofree char *name = g_strdup_printf("storm-%u.ini", find->storm);
	g_autofree char *text = find_scenario(find);
	char *path = g_hash_table_lookup(search->files, find->text);

	if (path)
		return path;
	if (g_mkdir_with_parents(directory, 0777)) {
		output_fail(directory, errno, error);
		return NULL;
	}
	path = g_build_filename(directory, name, NULL);
	g_hash_table_insert(search->files, g_strdup(find->text), path);
	return output_write(path, text, error) ? path : NULL;
}

static bool record(struct harm_search *search, struct search_find *find, GError **error)
{
	g_autofree char *printable = NULL;
	const char *path;

	find_shrink(&search->hunt, find);
	if (!find->text)
		return true;
	path = save(search, find, error);
	g_free(find->text);
	if (!path)
		return false;
	printable = text_printable(path);
	json_array_append_new(search->finds, json_pack("{si ss ss}", "storm", find->storm, "kind",
						       worse_names[find->kind].key, "file", printable));
	if (!search->args->json)
		printf("Storm %u. %s: %s\n", find->storm, worse_names[find->kind].words, printable);
	fflush(stdout);
	return true;
}

static bool try_storm(struct harm_search *search, unsigned int number, GError **error)
{
	struct generator *generator = storms_draw(number);
	struct search_find find = { .storm = number };
	bool ran = worse_examine(&search->hunt, generator, WORSE_NONE, &find.worse);

	generator_free(generator);
	search->hunt.skipped += !ran && !search->hunt.error;
	if (!ran)
		return true;
	search->storms++;
	for (enum worse_kind kind = 0; kind < WORSE_KINDS; kind++) {
		search->checked[kind] += find.worse.checked[kind];
		search->found[kind] += find.worse.found[kind];
	}
	find.kind = worse_gravest(&find.worse);
	return find.kind == WORSE_NONE || record(search, &find, error);
}

static void print_text(const struct harm_search *search)
{
	size_t finds = json_array_size(search->finds);

	printf("%sOf %u storms:\n", finds ? "\n" : "", search->storms);
	for (enum worse_kind kind = 0; kind < WORSE_KINDS; kind++)
		printf("%5u of %5u  %s\n", search->found[kind], search->checked[kind],
		       worse_names[kind].words);
	printf("\n%s (SHA-256 %.16s...) is worse than stock in ", search->name, search->sha256);
	if (finds)
		printf("%zu.\n", finds);
	else
		puts("none.");
	if (search->found[WORSE_BREAKS])
		puts("The search ended at the first storm that stopped the guest.");
}

static void print_json(const struct harm_search *search)
{
	json_t *kinds = json_object();
	json_auto_t *root = json_pack("{si s{ss ss} si so sO}", "version", HARM_SEARCH_VERSION,
				      "module", "name", search->name, "sha256", search->sha256,
				      "storms", search->storms, "kinds", kinds, "finds", search->finds);

	for (enum worse_kind kind = 0; kind < WORSE_KINDS; kind++)
		json_object_set_new(kinds, worse_names[kind].key,
				    json_pack("{si si}", "checked", search->checked[kind],
					      "found", search->found[kind]));
	json_print(stdout, root, false);
}

bool harm_search(const struct harm_args *args, GError **error)
{
	g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	json_auto_t *finds = json_array();
	struct harm_search search = { args, .files = files, .finds = finds };
	g_autofree char *module = identify(&search, error);
	bool saved = true;

	if (!module || !check_directory(args->directory, error))
		return false;
	search.hunt.module = module;
	/* A module that stops the guest mostly does so in every storm, and each costs a boot. */
	for (unsigned int i = 0; saved && i < args->count && !search.hunt.error &&
	     !search.found[WORSE_BREAKS]; i++)
		saved = try_storm(&search, args->first + i, error);
	if (!storms_end_hunt(&search.hunt, args->count, saved ? error : NULL) || !saved)
		return false;
	if (args->json)
		print_json(&search);
	else
		print_text(&search);
	return !json_array_size(finds);
}
