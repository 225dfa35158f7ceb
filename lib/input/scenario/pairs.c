// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Reads a list of rank pairs, as a script or a spreadsheet writes one. */
#include <string.h>

#include "base/text.h"
#include "base/value.h"
#include "input/scenario/pattern.h"

#define MAX_FILE_BYTES (256 << 20)

/* "#REF!" or "#N/A" is no comment, but what is left of a spreadsheet's cell. */
#define CELL_ERROR "^#(N/A|[A-Z/0]+[!?])[,;\\t]"

/* A line's fields, for g_strfreev(). */
static char **split_fields(char *line)
{
	if (*line != '#' || !g_regex_match_simple(CELL_ERROR, line, 0, 0))
		line = text_cut_comment(line, "#");
	return value_split(g_strdelimit(line, ",;|\"'", ' '));
}

/* A title or the names of the columns, which may stand above the first pair. */
static bool is_caption(char **fields)
{
	for (; *fields; fields++)
		if (g_ascii_isdigit(**fields) || **fields == '-')
			return false;
	return true;
}

static bool names_listener_first(char **caption)
{
	return g_strv_length(caption) / 2 == 1 &&
	       g_regex_match_simple("^(to$|to_|dst|dest|listener|server|target|passive|recei)",
				    *caption, G_REGEX_CASELESS, 0);
}

static bool read_rank(char *field, uint64_t ranks, unsigned int *rank, GError **error)
{
	if (g_str_has_suffix(field, ".0"))
		field[strlen(field) - 2] = '\0';
	if (value_number(field, 0, MIN(ranks - 1, G_MAXUINT), rank, error))
		return true;
	g_prefix_error(error, "the job has no such rank: ");
	return false;
}

static bool read_pair(char **fields, uint64_t ranks, struct rank_pair *pair, GError **error)
{
	if (g_strv_length(fields) != 2 &&
	    (g_strv_length(fields) != 3 || !value_duration(fields[2], &pair->start_ns, NULL)))
		return error_refuse(error,
				    "expected 2 fields, client and listener, and found %u; a third may be a time, such as 1.5s",
				    g_strv_length(fields));
	if (!read_rank(fields[0], ranks, &pair->from, error) ||
	    !read_rank(fields[1], ranks, &pair->to, error))
		return false;
	return pair->from != pair->to || error_refuse(error, "rank %u connects to itself", pair->to);
}

static bool read_lines(const struct text *text, uint64_t ranks, GArray *pairs, GError **error)
{
	bool swap = false;

	for (unsigned int i = 0; i < text->n_lines; i++) {
		g_auto(GStrv) fields = split_fields(text->lines[i]);
		g_autoptr(GError) cause = NULL;
		struct rank_pair pair = {};

		if (!*fields)
			continue;
		if (!pairs->len && is_caption(fields)) {
			swap |= names_listener_first(fields);
			continue;
		}
		if (!read_pair(fields, ranks, &pair, &cause))
			return text_fail(text, i + 1, error, "%s", cause->message);
		if (swap)
			pair = (struct rank_pair){ pair.to, pair.from, pair.start_ns };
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
	text_drop_prompts(text);
	pairs = g_array_new(false, false, sizeof(struct rank_pair));
	if (!read_lines(text, ranks, pairs, error))
		g_clear_pointer(&pairs, g_array_unref);
	text_free(text);
	return pairs;
}
