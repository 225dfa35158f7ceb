// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Writes a scenario out again: as text, and as a digest of what it means. */
#include <stdlib.h>
#include <string.h>

#include "input/scenario/section.h"

static char *absolute_path(const char *path)
{
	return realpath(path, NULL) ?: g_canonicalize_filename(path, NULL);
}

/* A file that cannot be read has no digest of its own: the run will say what is wrong. */
static char *file_digest(const char *path)
{
	g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
	g_autoptr(GBytes) bytes = file ? g_mapped_file_get_bytes(file) : NULL;

	return bytes ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes) : g_strdup(path);
}

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct entry *)a)->name, ((const struct entry *)b)->name);
}

static void write_section(GString *text, const struct section *section,
			  char *(*describe_file)(const char *path))
{
	g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct entry));

	/* An empty range section still counts among those that draw a share of the hosts. */
	if (!section->entries->len && !section->label)
		return;
	g_string_append_printf(text, "%s[%s%s%s]\n", text->len ? "\n" : "",
			       section_names[section->kind], section->label ? " " : "",
			       section->label ?: "");

	/* The sort is stable, so script lines of one time keep their order. */
	g_array_append_vals(entries, section->entries->data, section->entries->len);
	g_array_sort(entries, by_name);
	for (unsigned int i = 0; i < entries->len; i++) {
		const struct entry *entry = &g_array_index(entries, struct entry, i);
		bool is_file = entry->key && key_names_file(entry->key, entry->value);
		g_autofree char *value = is_file ? describe_file(entry->value) :
						   g_strdup(entry->value);
		/* Quotes do not nest, so a name that has one stays as it was read. */
		const char *quote = is_file && strpbrk(value, "#; ") && !strchr(value, '"') ? "\"" : "";

		g_string_append_printf(text, "%s = %s%s%s\n", entry->name, quote, value, quote);
	}
}

static GString *write_storm(const struct scenario *scenario,
			    char *(*describe_file)(const char *path))
{
	GString *text = g_string_new(NULL);

	for (unsigned int i = 0; i < scenario->sections->len; i++)
		if (i != SECTION_SCRIPT && i != SECTION_EXPECT)
			write_section(text, section_at(scenario, i), describe_file);
	write_section(text, section_at(scenario, SECTION_SCRIPT), describe_file);
	return text;
}

char *scenario_text(const struct scenario *scenario)
{
	GString *text = write_storm(scenario, absolute_path);

	write_section(text, section_at(scenario, SECTION_EXPECT), absolute_path);
	return g_string_free(text, false);
}

char *scenario_digest(const struct scenario *scenario)
{
	g_autoptr(GString) text = write_storm(scenario, file_digest);

	return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
}
