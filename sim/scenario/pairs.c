// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Reads a list of rank pairs, as a script or a spreadsheet writes one. */
#include <string.h>

#include "scenario/lines.h"
#include "scenario/pattern.h"
#include "scenario/value.h"

#define MAX_FILE_BYTES (256 << 20)

/* A line's fields, for g_strfreev(). */
static char **split_fields(char *line)
{
	return value_split(g_strdelimit(lines_cut_comment(line, "#"), ",;|\"'", ' '));
}

/* A title or the names of the columns, which may stand above the first pair. */
static bool is_caption(char **fields)
{
	for (; *fields; fields++)
		if (g_ascii_isdigit(**fields) || **fields == '-')
			return false;
	return true;
}

static bool read_pair(char **fields, uint64_t ranks, struct rank_pair *pair, GError **error)
{
	unsigned int last = MIN(ranks - 1, G_MAXUINT);

	if (g_strv_length(fields) != 2)
		return value_refuse(error, "expected two ranks, the dialler and the listener, %s %u",
				    "but the line's fields number", g_strv_length(fields));
	if (!value_number(fields[0], 0, last, &pair->from, error) ||
	    !value_number(fields[1], 0, last, &pair->to, error)) {
		g_prefix_error(error, "the job has no such rank: ");
		return false;
	}
	return pair->from != pair->to || value_refuse(error, "rank %u dials itself", pair->to);
}

static bool read_lines(const struct text *text, uint64_t ranks, GArray *pairs, GError **error)
{
	for (unsigned int i = 0; i < text->n_lines; i++) {
		g_auto(GStrv) fields = split_fields(text->lines[i]);
		g_autoptr(GError) cause = NULL;
		struct rank_pair pair;

		if (!*fields || (!pairs->len && is_caption(fields)))
			continue;
		if (!read_pair(fields, ranks, &pair, &cause))
			return text_fail(text, i + 1, error, "%s", cause->message);
		g_array_append_val(pairs, pair);
	}
	return pairs->len || text_fail(text, 0, error, "the file has no pair of ranks");
}

GArray *pattern_read_pairs(const char *path, uint64_t ranks, GError **error)
{
	struct text *text = text_read(path, MAX_FILE_BYTES, error);
	GArray *pairs;

	if (!text)
		return NULL;
	lines_drop_prompts(text);
	pairs = g_array_new(false, false, sizeof(struct rank_pair));
	if (!read_lines(text, ranks, pairs, error))
		g_clear_pointer(&pairs, g_array_unref);
	text_free(text);
	return pairs;
}
