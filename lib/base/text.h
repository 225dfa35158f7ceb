/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Text files as people save them, turned into numbered lines of UTF-8. */
#ifndef CMSTORM_TEXT_H
#define CMSTORM_TEXT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define BYTE_ORDER_MARK "\357\273\277"

/**
 * struct text - a file's lines
 * @name: what messages call the file
 * @lines: valid UTF-8 without line ends, then NULL; line N is at N - 1. They may be edited.
 * @n_lines: how many
 * @unterminated: the last line has no line end, so the file may have been cut off
 * @marked: it began with a byte order mark, which @lines do not have
 * @storage: what @lines point into
 */
struct text {
	char *name;
	char **lines;
	unsigned int n_lines;
	bool unterminated;
	bool marked;
	char *storage;
};

/**
 * text_read - read a text file, or a pipe
 * @path: the file
 * @max_bytes: a longer one is refused
 * @error: set, with the file and the cause, to STORM_EXIT_INPUT
 *
 * Takes UTF-8, with LF, CRLF or CR at the ends of lines. A byte that is not UTF-8
 * becomes U+FFFD, and a no-break space a space. Binary files and UTF-16 are refused.
 *
 * Return: the text, for text_free(), or NULL.
 */
struct text *text_read(const char *path, size_t max_bytes, GError **error);

/**
 * text_decode - as text_read(), from memory
 * @name: what messages call it
 * @bytes: the file's contents
 * @size: their length
 * @error: set on failure
 *
 * Return: the text, or NULL.
 */
struct text *text_decode(const char *name, const void *bytes, size_t size, GError **error);

/**
 * text_strip_escapes - remove a terminal's colour, cursor and title sequences from every line
 * @text: a text that may be the log of a terminal
 */
void text_strip_escapes(struct text *text);

/* Blanks the shell prompts and colours that come with text copied from a terminal. */
void text_drop_prompts(struct text *text);

/* Cuts @line off at the first of @marks that starts a word outside quotes, and trims it. */
char *text_cut_comment(char *line, const char *marks);

/**
 * text_fail - set an input error, as "FILE:LINE: cause"
 * @text: the file
 * @line: counted from 1; 0 blames the whole file
 * @error: the error to set
 * @format: the cause, as for printf()
 *
 * Return: false.
 */
bool text_fail(const struct text *text, unsigned int line, GError **error, const char *format,
	       ...) G_GNUC_PRINTF(4, 5);

/* Any bytes as UTF-8 without control characters, fit for a terminal and for JSON; for g_free(). */
char *text_printable(const char *bytes);

/* The one copy of @text, which lasts as long as the process. NULL gives NULL. */
const char *intern(const char *text);

/* Likewise, of what text_printable() gives. */
const char *intern_printable(const char *bytes);

/* For a program of one thread that runs without end: after so many more strings, a new one gives "?". */
void intern_limit(size_t more);

/* A GCompareFunc for an array of strings, with "cn9" before "cn10". */
int text_by_name(const void *a, const void *b);

static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

/* @text may be NULL. */
void text_free(struct text *text);

#endif /* CMSTORM_TEXT_H */
