// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Reads a scenario's INI text. */
#include <ini.h>
#include <string.h>

#include "scenario/lines.h"
#include "scenario/section.h"

#define MAX_FILE_BYTES (1 << 20)
#define MAX_LINE_BYTES 8192
#define COMMENT_MARKS "#;"

struct reader {
	const struct text *text;
	unsigned int line;
	struct scenario *scenario;
	struct section *section;
	char *origin;
	GError *error;
};

/* inih cuts a heading at 49 characters, which a list of hosts can pass, and skips an empty one. */
static void read_heading(struct reader *reader, char *line)
{
	char *end = strchr(line, ']');

	if (!end || end[1]) {
		value_refuse(&reader->error, "\"%s\" is not a heading such as [fabric]", line);
		return;
	}
	*end = '\0';
	reader->section = scenario_open_section(reader->scenario, line + 1, reader->origin,
						&reader->error);
}

static void refuse_line(struct reader *reader, const char *line)
{
	g_autofree char *start = g_utf8_substring(line, 0, MIN(g_utf8_strlen(line, -1), 60));

	value_refuse(&reader->error, "\"%s\" is not KEY = VALUE, nor a [section]", start);
}

/* Feeds inih the next line. The first error ends the file, so the reader then points at it. */
static char *next_line(char *buffer, int size, void *data)
{
	struct reader *reader = data;
	char *line;

	if (reader->error || reader->line == reader->text->n_lines)
		return NULL;
	line = lines_cut_comment(reader->text->lines[reader->line++], COMMENT_MARKS);
	g_free(reader->origin);
	reader->origin = g_strdup_printf("%s:%u", reader->text->name, reader->line);

	*buffer = '\0';
	if (strlen(line) > MAX_LINE_BYTES)
		value_refuse(&reader->error, "the line passes the limit of %d bytes",
			     MAX_LINE_BYTES);
	else if (*line == '[')
		read_heading(reader, line);
	else if (*line && !strpbrk(line, "=:"))
		refuse_line(reader, line);
	else
		g_strlcpy(buffer, line, size);
	return buffer;
}

static int read_entry(void *data, G_GNUC_UNUSED const char *heading, const char *name,
		      const char *value)
{
	g_autofree char *bare = lines_unquote(g_strdup(value));
	struct reader *reader = data;

	if (!reader->section)
		return value_refuse(&reader->error, "\"%s\" stands before the first section", name);
	return scenario_add(reader->scenario, reader->section, name, bare, reader->origin,
			    &reader->error);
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
	struct reader reader = { .text = text };
	int bad_line;

	if (!text)
		return NULL;
	lines_drop_prompts(text);
	reader.scenario = scenario_new(path);
	g_free(reader.scenario->title);
	reader.scenario->title = read_title(text);

	/* inih's own comments know no quotes. */
	ini_allow_inline_comments = false;
	ini_max_line = MAX_LINE_BYTES + 3;
	bad_line = ini_parse_stream(next_line, &reader, read_entry, &reader);
	if (reader.error || bad_line) {
		text_fail(text, reader.error ? reader.line : (unsigned int)bad_line, error, "%s",
			  reader.error ? reader.error->message : "not a line of an INI file");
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
