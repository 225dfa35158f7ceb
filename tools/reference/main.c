// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * reference PAGE...
 *	Replaces what follows each ".. generated: NAME" in the pages with a list made from the
 *	code's tables. NAME is "parameters", "findings", or a section of a scenario.
 */
#include "advice/cause.h"
#include "base/error.h"
#include "base/paragraph.h"
#include "input/scenario/keys.h"
#include "model/parameters.h"

#define BLOCK "^(\\.\\. generated: (.*)\n\n)(.*\n)*?(?=\\.\\. end of generated$)"

/* A paragraph of a definition, in which no character of @text is markup. */
static void define(GString *page, const char *text)
{
	g_autoptr(GString) escaped = g_string_new(NULL);

	for (; *text; text++) {
		if (strchr("\\*`|", *text) || (*text == '_' && !g_ascii_isalnum(text[1])))
			g_string_append_c(escaped, '\\');
		g_string_append_c(escaped, *text);
	}
	paragraph_to_text(escaped->str, "    ", page);
	g_string_append_c(page, '\n');
}

static void list_keys(GString *page, enum section_kind section)
{
	for (const struct key *key = key_next(section, NULL); key; key = key_next(section, key)) {
		g_autofree char *values = key_values(key);
		g_autofree char *text = g_strdup_printf("%c%s.%s%s", g_ascii_toupper(*key->help),
							key->help + 1, key->more ? " " : "",
							key->more ?: "");

		g_string_append_printf(page, "``%s = %s``\n", key->name, values);
		define(page, text);
	}
}

static void list_parameters(GString *page)
{
	static const struct cm_services usual = CM_SERVICES_DEFAULT;

	for (int id = 0; id < CM_PARAMS; id++) {
		const struct cm_param *param = &cm_params[id];
		g_autofree char *values = g_strdup_printf("Takes %s%s.", param->values,
							  cm_param_or_unset(param));
		g_autofree char *option = param->type != CM_PARAM_IS_SERVICES ?
			parameter_option(id, param->initial) :
			g_strdup_printf("%s=%llu-%llu%s", param->name, usual.values[0],
					usual.values[0] + usual.more[0], usual.srp ? ",srp" : "");

		g_string_append_printf(page, "``%s``\n", option);
		define(page, values);
	}
}

static int by_id(const void *a, const void *b)
{
	const struct cause_info *one = *(const struct cause_info *const *)a;
	const struct cause_info *other = *(const struct cause_info *const *)b;

	return strcmp(one->id, other->id) ?: one - other;
}

static void list_findings(GString *page)
{
	static const char *const weights[] = {
		[FINDING_NOTE] = "Note",
		[FINDING_UNKNOWN] = "Cannot tell",
		[FINDING_PROBLEM] = "Problem",
	};
	g_autoptr(GPtrArray) sorted = g_ptr_array_new();
	const char *last_id = "";

	for (int cause = CAUSE_NONE + 1; cause < CAUSES; cause++)
		g_ptr_array_add(sorted, (void *)&causes[cause]);
	g_ptr_array_sort(sorted, by_id);
	for (unsigned int i = 0; i < sorted->len; i++) {
		const struct cause_info *cause = sorted->pdata[i];
		g_autofree char *text = g_strdup_printf("%s: %s.%s%s", weights[cause->weight],
							cause->summary, cause->fix ? " " : "",
							cause->fix ?: "");

		if (strcmp(cause->id, last_id))
			g_string_append_printf(page, "``%s``\n", cause->id);
		last_id = cause->id;
		define(page, text);
	}
}

/* @data is where an error goes. Returns TRUE to stop. */
static gboolean renew_block(const GMatchInfo *match, GString *page, void *data)
{
	g_autofree char *mark = g_match_info_fetch(match, 1);
	g_autofree char *name = g_match_info_fetch(match, 2);
	int section = value_find_word(name, section_names);

	g_string_append(page, mark);
	if (section >= 0)
		list_keys(page, section);
	else if (!strcmp(name, "parameters"))
		list_parameters(page);
	else if (!strcmp(name, "findings"))
		list_findings(page);
	else
		return !error_refuse(data, "there is no table \"%s\"", name);
	return FALSE;
}

static bool renew(const char *path, GError **error)
{
	g_autoptr(GRegex) block = g_regex_new(BLOCK, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	g_autofree char *old = NULL, *page = NULL;

	if (!g_file_get_contents(path, &old, NULL, error))
		return false;
	if (!g_regex_match(block, old, 0, NULL))
		return error_refuse(error, "%s: no list is marked as generated", path);
	page = g_regex_replace_eval(block, old, -1, 0, 0, renew_block, error, NULL);
	g_prefix_error(error, "%s: ", path);
	return !*error && g_file_set_contents(path, page, -1, error);
}

int main(int argc, char **argv)
{
	GError *error = NULL;

	for (int i = 1; i < argc; i++)
		if (!renew(argv[i], &error))
			return error_report("reference", error);
	return 0;
}
