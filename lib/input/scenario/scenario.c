// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Keeps a scenario's sections, and changes them as a file's lines and --set ask. */
#include <string.h>

#include "base/output.h"
#include "base/text.h"
#include "input/scenario/hostset.h"
#include "input/scenario/script.h"
#include "input/scenario/section.h"

#define ORIGIN_MODULE "--module"

static void section_free(void *data)
{
	struct section *section = data;

	g_array_unref(section->entries);
	g_free(section);
}

static struct section *add_section(struct scenario *scenario, enum section_kind kind,
				   const char *label, const char *origin)
{
	struct section *section = g_new(struct section, 1);

	*section = (struct section){ kind, label, intern(origin),
				     g_array_new(false, false, sizeof(struct entry)) };
	g_ptr_array_add(scenario->sections, section);
	return section;
}

struct scenario *scenario_new(const char *path, const char *title)
{
	struct scenario *scenario = g_new(struct scenario, 1);

	*scenario = (struct scenario){ intern(path), title,
				       g_ptr_array_new_with_free_func(section_free), 0 };
	for (enum section_kind kind = 0; kind < SECTION_KINDS; kind++)
		add_section(scenario, kind, NULL, path);
	return scenario;
}

struct scenario *scenario_copy(const struct scenario *scenario)
{
	struct scenario *copy = scenario_new(scenario->path, scenario->title);

	for (unsigned int i = 0; i < scenario->sections->len; i++) {
		const struct section *from = section_at(scenario, i);
		struct section *to = from->label ? add_section(copy, from->kind, from->label, from->origin) :
						   section_at(copy, i);

		g_array_append_vals(to->entries, from->entries->data, from->entries->len);
	}
	return copy;
}

void scenario_free(struct scenario *scenario)
{
	if (!scenario)
		return;
	g_ptr_array_unref(scenario->sections);
	g_free(scenario);
}

const char *scenario_path(const struct scenario *scenario)
{
	return scenario->path;
}

bool scenario_spares(const struct scenario *scenario, const char *path, GError **error)
{
	if (output_is_same(path, scenario->path))
		return error_refuse(error, "cannot write %s: it is the scenario", path);
	for (unsigned int i = 0; i < scenario->sections->len; i++) {
		for (unsigned int j = 0; j < section_at(scenario, i)->entries->len; j++) {
			const struct entry *entry = entry_at(section_at(scenario, i), j);

			if (entry->key && key_names_file(entry->key, entry->value) &&
			    output_is_same(path, entry->value))
				return error_refuse(error, "cannot write %s: it is the scenario's %s",
						    path, entry->name);
		}
	}
	return true;
}

const char *scenario_title(const struct scenario *scenario)
{
	return scenario->title;
}

static void section_remove(struct section *section, const char *name)
{
	for (unsigned int i = section->entries->len; i--;)
		if (!strcmp(entry_at(section, i)->name, name))
			g_array_remove_index(section->entries, i);
}

/* A name stands in the paths of --set and [expect], where a number would be its place. */
static const char *read_service_name(const char *text, GError **error)
{
	static const char allowed[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_";

	if (!*text)
		error_refuse(error, "[service] needs a name, as in [service lustre]");
	else if (text[strspn(text, allowed)] || !text[strspn(text, G_CSET_DIGITS)] ||
		 strlen(text) >= STORM_NAME_SIZE)
		error_refuse(error,
			     "\"%s\" is no name for a service; use up to %d letters, digits, - and _, and not digits alone",
			     text, STORM_NAME_SIZE - 1);
	else
		return intern(text);
	return NULL;
}

/* Returns the kind, or -1. @label is set for a [hosts RANGE] and a [service NAME]. */
static int read_heading(const char *heading, const char **label, unsigned int *named, GError **error)
{
	g_autofree char *text = g_strstrip(g_strdup(heading));
	size_t length = strcspn(text, " \t");
	g_autofree char *word = g_strndup(text, length);
	const char *rest = g_strchug(text + length);
	int kind = value_find_word(word, section_names);

	if (kind < 0)
		value_unknown(error, "section", word, section_names);
	else if (kind == SECTION_SERVICE)
		*label = read_service_name(rest, error);
	else if (!*rest)
		return kind;
	else if (kind == SECTION_HOSTS)
		*label = hostset_normalize(rest, named, error);
	else
		error_refuse(error, "[%s] takes nothing after its name", section_names[kind]);
	return *label ? kind : -1;
}

/* The last section of that name, or NULL. */
static struct section *find_section(const struct scenario *scenario, enum section_kind kind,
				    const char *label)
{
	int (*differ)(const char *a, const char *b) = kind == SECTION_HOSTS ? strcmp :
									      g_ascii_strcasecmp;

	if (!label)
		return section_at(scenario, kind);
	for (unsigned int i = scenario->sections->len; i-- > SECTION_KINDS;)
		if (section_at(scenario, i)->kind == kind &&
		    !differ(section_at(scenario, i)->label, label))
			return section_at(scenario, i);
	return NULL;
}

static bool may_add(const struct scenario *scenario, enum section_kind kind, const char *label,
		    GError **error)
{
	const struct section *earlier;

	if (kind != SECTION_SERVICE)
		return true;
	earlier = find_section(scenario, kind, label);
	if (earlier)
		return error_refuse(error, "there is a [service %s] already, at %s", label,
				    earlier->origin);
	return !scenario_service(scenario, STORM_MAX_SERVICES) ||
	       error_refuse(error, "the scenario passes the limit of %d services",
			    STORM_MAX_SERVICES);
}

struct section *scenario_open_section(struct scenario *scenario, const char *heading,
				      const char *origin, GError **error)
{
	const char *label = NULL;
	int kind = read_heading(heading, &label, &scenario->named, error);

	if (kind < 0 || !may_add(scenario, kind, label, error))
		return NULL;
	return label ? add_section(scenario, kind, label, origin) : section_at(scenario, kind);
}

/* Begins @entry: checks its key, and gives it its one spelling. */
static bool read_key(enum section_kind kind, const char *name, const char *origin,
		     struct entry *entry, GError **error)
{
	g_autofree char *spelling = NULL;
	const struct key *key = NULL;

	if (kind == SECTION_EXPECT)
		spelling = g_ascii_strdown(name, -1);
	else if (kind == SECTION_SCRIPT)
		spelling = script_normalize_time(name, error);
	else
		key = key_find(kind, name, error);
	*entry = (struct entry){ key, key ? key->name : intern(spelling), NULL,
				 intern(origin) };
	return entry->name;
}

/* A path is relative to the scenario; one that the shell completed for --set is found too. */
static const char *locate_file(const struct scenario *scenario, const char *name, bool from_shell)
{
	g_autofree char *directory = g_path_get_dirname(scenario->path);
	g_autofree char *beside = g_build_filename(directory, name, NULL);

	if (g_path_is_absolute(name) || !strcmp(directory, ".") ||
	    (from_shell && !g_file_test(beside, G_FILE_TEST_EXISTS) &&
	     g_file_test(name, G_FILE_TEST_EXISTS)))
		return name;
	return intern(beside);
}

static bool read_value(struct scenario *scenario, const struct section *section,
		       struct entry *entry, const char *value, GError **error)
{
	const struct key *key = entry->key;
	union {
		struct settings all;
		struct host_settings host;
		struct service_settings service;
	} scratch;

	if (!*value && !(key && key->type == KEY_OPTIONS))
		return error_refuse(error, "%s has no value", entry->name);
	if (section->kind == SECTION_SCRIPT && !script_check(value, &scenario->named, error))
		return false;
	if (key && !key_parse(key, value, &scratch, error)) {
		g_prefix_error(error, "%s: ", key->name);
		return false;
	}
	if (key && !strcmp(key->name, "share") && (!section->label || strchr(section->label, '%')))
		return error_refuse(error, "share needs a section such as [hosts all]");

	entry->value = intern(value);
	if (key && key_names_file(key, value))
		entry->value = locate_file(scenario, entry->value, entry_was_set(entry));
	return true;
}

bool scenario_add(struct scenario *scenario, struct section *section, const char *name,
		  const char *value, const char *origin, GError **error)
{
	const struct entry *earlier;
	struct entry entry;

	if (!read_key(section->kind, name, origin, &entry, error))
		return false;
	earlier = entry.key ? section_find(section, entry.name) : NULL;
	if (earlier)
		return error_refuse(error, "%s is already set, at %s", entry.name, earlier->origin);
	if (!read_value(scenario, section, &entry, value, error))
		return false;
	g_array_append_val(section->entries, entry);
	return true;
}

static bool assign(struct scenario *scenario, const char *heading, const char *name,
		   const char *value, const char *origin, GError **error)
{
	const char *label = NULL;
	int kind = read_heading(heading, &label, &(unsigned int){ 0 }, error);
	const struct section named = { .kind = kind, .label = label };
	struct section *section;
	struct entry entry;

	if (kind < 0 || !read_key(kind, name, origin, &entry, error))
		return false;
	section = find_section(scenario, kind, label);
	if (*value && (!read_value(scenario, &named, &entry, value, error) ||
		       (!section && !may_add(scenario, kind, label, error))))
		return false;

	if (section && (!*value || kind != SECTION_SCRIPT))
		section_remove(section, entry.name);
	if (!*value)
		return true;
	if (!section)
		section = add_section(scenario, kind, label, origin);
	g_array_append_val(section->entries, entry);
	return true;
}

bool scenario_set(struct scenario *scenario, const char *assignment, GError **error)
{
	g_autofree char *origin = g_strconcat(ORIGIN_SET, assignment, NULL);
	g_autofree char *text = g_strchug(g_strdup(assignment));
	char *equals = strchr(text, '=');
	char *dot = NULL;

	if (equals) {
		*equals = '\0';
		/* "hosts 2.5%" has a dot in the section, and "mads.req" one in the key. */
		if (g_ascii_strncasecmp(text, "hosts ", strlen("hosts ")))
			dot = strchr(text, '.');
		else
			dot = strrchr(text, '.');
	}
	if (!dot || strpbrk(assignment, "\r\n"))
		return error_refuse(error, "%s: expected SECTION.KEY=VALUE, as in job.retries=3",
				    origin);
	*dot = '\0';
	if (assign(scenario, text, g_strstrip(dot + 1), g_strstrip(equals + 1), origin, error))
		return true;
	g_prefix_error(error, "%s: ", origin);
	return false;
}

bool scenario_force(struct scenario *scenario, const char *key, const char *value, GError **error)
{
	g_autofree char *assignment = g_strdup_printf("hosts.%s=%s", key, value);
	const struct key *row = key_find(SECTION_HOSTS, key, error);

	if (!row || !scenario_set(scenario, assignment, error))
		return false;
	for (unsigned int i = SECTION_KINDS; i < scenario->sections->len; i++)
		section_remove(section_at(scenario, i), row->name);
	return true;
}

bool scenario_use_module(struct scenario *scenario, const char *value, bool everywhere,
			 GError **error)
{
	const struct entry chosen = { key_find(SECTION_HOSTS, "module", NULL), "module",
				      intern(value), ORIGIN_MODULE };
	struct section *all = section_at(scenario, SECTION_HOSTS);
	struct module_choice choice;

	if (!module_parse(value, &choice, error)) {
		g_prefix_error(error, ORIGIN_MODULE ": ");
		return false;
	}
	if (everywhere)
		scenario_force(scenario, "module", "", NULL);
	if (!section_find(all, "module"))
		g_array_append_val(all->entries, chosen);
	for (unsigned int i = 0; i < scenario->sections->len; i++) {
		struct entry *entry = section_find(section_at(scenario, i), "module");

		if (entry && entry->key && module_parse(entry->value, &choice, NULL) &&
		    choice.kind != STORM_STOCK)
			*entry = chosen;
	}
	return true;
}

void scenario_clear(struct scenario *scenario, const char *heading)
{
	const char *label = NULL;
	int kind = read_heading(heading, &label, &(unsigned int){ 0 }, NULL);
	struct section *section = kind < 0 ? NULL : find_section(scenario, kind, label);

	if (section)
		g_array_set_size(section->entries, 0);
}
