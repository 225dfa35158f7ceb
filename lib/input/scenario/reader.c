// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Reads a scenario's INI text. */
#include <string.h>

#include "base/text.h"
#include "input/scenario/section.h"

#define MAX_FILE_BYTES (16 << 20)
#define MAX_LINE_BYTES 8192
#define COMMENT_MARKS "#;"

/* Removes the quotes around @text, if it has a pair. */
static char *unquote(char *text)
{
	size_t length = strlen(text);

	if (length < 2 || !strchr("\"'", *text) || strchr(text + 1, *text) != text + length - 1)
		return text;
	text[length - 1] = '\0';
	return g_strstrip(memmove(text, text + 1, length - 1));
}

/* @section is the one that is open, or NULL before the first heading. */
static bool read_line(struct scenario *scenario, struct section **section, char *line,
		      const char *origin, GError **error)
{
	char *value = strpbrk(line, "=:");

	if (strlen(line) > MAX_LINE_BYTES)
		return error_refuse(error, "the line passes the limit of %d bytes", MAX_LINE_BYTES);
	if (*line == '[') {
		if (!g_str_has_suffix(line, "]"))
			return error_refuse(error, "\"%s\" is not a heading such as [fabric]", line);
		line[strlen(line) - 1] = '\0';
		*section = scenario_open_section(scenario, line + 1, origin, error);
		return *section;
	}
	if (!value) {
		*g_utf8_offset_to_pointer(line, MIN(g_utf8_strlen(line, -1), 60)) = '\0';
		return error_refuse(error, "\"%s\" is not KEY = VALUE, nor a [section]", line);
	}
	*value++ = '\0';
	g_strchomp(line);
	if (!*section)
		return error_refuse(error, "\"%s\" stands before the first section", line);
	return scenario_add(scenario, *section, line, unquote(g_strstrip(value)), origin, error);
}

/* The first paragraph of the opening comment, without a licence line. */
static const char *read_title(const struct text *text)
{
	g_autoptr(GString) title = g_string_new(NULL);

	for (char **line = text->lines; *line; line++) {
		const char *words = g_strstrip(*line) + strspn(*line, COMMENT_MARKS " \t");

		if ((**line && words == *line) || (!*words && title->len))
			break;
		if (*words && !g_str_has_prefix(words, "SPDX-"))
			g_string_append_printf(title, "%s%s", title->len ? " " : "", words);
	}
	return intern(title->str);
}

/* Frees @text, which may be NULL. */
static struct scenario *read_text(struct text *text, GError **error)
{
	struct section *section = NULL;
	struct scenario *scenario;

	if (!text)
		return NULL;
	text_drop_prompts(text);
	scenario = scenario_new(text->name, read_title(text));
	for (unsigned int i = 0; scenario && i < text->n_lines; i++) {
		g_autofree char *origin = g_strdup_printf("%s:%u", text->name, i + 1);
		char *line = text_cut_comment(text->lines[i], COMMENT_MARKS);
		g_autoptr(GError) cause = NULL;

		if (*line && !read_line(scenario, &section, line, origin, &cause)) {
			text_fail(text, i + 1, error, "%s", cause->message);
			g_clear_pointer(&scenario, scenario_free);
		}
	}
	text_free(text);
	return scenario;
}

struct scenario *scenario_read(const char *path, GError **error)
{
	return read_text(text_read(path, MAX_FILE_BYTES, error), error);
}

struct scenario *scenario_parse(const char *text, const char *path, GError **error)
{
	return read_text(text_decode(path, text, strlen(text), error), error);
}

struct scenario *scenario_read_with(const char *path, char *const *sets, GError **error)
{
	struct scenario *scenario = scenario_read(path, error);

	for (; scenario && sets && *sets; sets++)
		if (!scenario_set(scenario, *sets, error))
			g_clear_pointer(&scenario, scenario_free);
	return scenario;
}
