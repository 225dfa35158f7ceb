// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Reads a scenario's INI text. */
#include <string.h>

#include "input/scenario/lines.h"
#include "input/scenario/section.h"

#define MAX_FILE_BYTES (16 << 20)
#define MAX_LINE_BYTES 8192
#define COMMENT_MARKS "#;"

struct reader {
	struct scenario *scenario;
	struct section *section;
	char *origin;
	GError *error;
};

static void read_heading(struct reader *reader, char *line)
{
	char *end = strrchr(line, ']');

	if (!end || end[1]) {
		error_refuse(&reader->error, "\"%s\" is not a heading such as [fabric]", line);
		return;
	}
	*end = '\0';
	reader->section = scenario_open_section(reader->scenario, line + 1, reader->origin,
						&reader->error);
}

static void refuse_line(struct reader *reader, const char *line)
{
	g_autofree char *start = g_utf8_substring(line, 0, MIN(g_utf8_strlen(line, -1), 60));

	error_refuse(&reader->error, "\"%s\" is not KEY = VALUE, nor a [section]", start);
}

static void read_entry(struct reader *reader, char *line)
{
	char *value = strpbrk(line, "=:");

	if (!value) {
		refuse_line(reader, line);
		return;
	}
	*value++ = '\0';
	g_strchomp(line);
	if (reader->section)
		scenario_add(reader->scenario, reader->section, line,
			     lines_unquote(g_strstrip(value)), reader->origin, &reader->error);
	else
		error_refuse(&reader->error, "\"%s\" stands before the first section", line);
}

static void read_line(struct reader *reader, char *line)
{
	if (strlen(line) > MAX_LINE_BYTES)
		error_refuse(&reader->error, "the line passes the limit of %d bytes",
			     MAX_LINE_BYTES);
	else if (*line == '[')
		read_heading(reader, line);
	else if (*line)
		read_entry(reader, line);
}

/* The first paragraph of the opening comment, without a licence line. */
static char *read_title(const struct text *text)
{
	GString *title = g_string_new(NULL);

	for (char **line = text->lines; *line; line++) {
		const char *words = g_strstrip(*line) + strspn(*line, COMMENT_MARKS " \t");

		if ((**line && words == *line) || (!*words && title->len))
			break;
		if (*words && !g_str_has_prefix(words, "SPDX-"))
			g_string_append_printf(title, "%s%s", title->len ? " " : "", words);
	}
	return g_string_free(title, false);
}

/* Frees @text, which may be NULL. */
static struct scenario *read_text(struct text *text, const char *path, GError **error)
{
	struct reader reader = {};
	unsigned int number = 0;

	if (!text)
		return NULL;
	lines_drop_prompts(text);
	reader.scenario = scenario_new(path);
	g_free(reader.scenario->title);
	reader.scenario->title = read_title(text);

	while (!reader.error && number < text->n_lines) {
		char *line = text->lines[number++];

		g_free(reader.origin);
		reader.origin = g_strdup_printf("%s:%u", text->name, number);
		read_line(&reader, lines_cut_comment(line, COMMENT_MARKS));
	}
	if (reader.error) {
		text_fail(text, number, error, "%s", reader.error->message);
		g_clear_pointer(&reader.scenario, scenario_free);
	}
	g_clear_error(&reader.error);
	g_free(reader.origin);
	text_free(text);
	return reader.scenario;
}

struct scenario *scenario_read(const char *path, GError **error)
{
	return read_text(text_read(path, MAX_FILE_BYTES, error), path, error);
}

struct scenario *scenario_parse(const char *text, const char *path, GError **error)
{
	return read_text(text_decode(path, text, strlen(text), error), path, error);
}

struct scenario *scenario_read_with(const char *path, char *const *sets, GError **error)
{
	struct scenario *scenario = scenario_read(path, error);

	for (; scenario && sets && *sets; sets++)
		if (!scenario_set(scenario, *sets, error))
			g_clear_pointer(&scenario, scenario_free);
	return scenario;
}
