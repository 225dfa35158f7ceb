// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

#define BYTE_ORDER_MARK 0xfeff
#define NO_BREAK_SPACE 0xa0
#define DOS_END_OF_FILE 0x1a
#define ESCAPE 0x1b

bool text_fail(const struct text *text, unsigned int line, GError **error, const char *format, ...)
{
	g_autofree char *cause = NULL;
	va_list args;

	va_start(args, format);
	cause = g_strdup_vprintf(format, args);
	va_end(args);
	if (line)
		g_set_error(error, STORM_ERROR, STORM_EXIT_INPUT, "%s:%u: %s", text->name, line,
			    cause);
	else
		g_set_error(error, STORM_ERROR, STORM_EXIT_INPUT, "%s: %s", text->name, cause);
	return false;
}

/* Appends the character at @at, which is not ASCII, and returns the next. */
static const char *append_wide(GString *out, const char *at, const char *end)
{
	gunichar c = g_utf8_get_char_validated(at, end - at);
	const char *next = g_utf8_next_char(at);

	if (!g_unichar_validate(c)) {
		c = (unsigned char)*at;
		next = at + 1;
	}
	/* Files that were joined have a mark in the middle too. */
	if (c != BYTE_ORDER_MARK)
		g_string_append_unichar(out, c == NO_BREAK_SPACE ? ' ' : c);
	return next;
}

/* A terminal's log can end a line in several CRs and then LF. */
static const char *skip_line_end(const char *at, const char *end, unsigned int *lines)
{
	const char *next = at;

	while (next < end && *next == '\r')
		next++;
	if (next < end && *next == '\n') {
		*lines = 1;
		return next + 1;
	}
	*lines = next - at;
	return next;
}

static bool split_lines(struct text *text, const char *at, size_t size, GError **error)
{
	GString *out = g_string_sized_new(size);
	const char *end = at + size;
	unsigned int lines;
	char *line;

	if (size && end[-1] == DOS_END_OF_FILE)
		end--;
	while (at < end && *at) {
		if (*at == '\r' || *at == '\n') {
			at = skip_line_end(at, end, &lines);
			text->n_lines += lines;
			while (lines--)
				g_string_append_c(out, '\0');
		} else if (*at & 0x80) {
			at = append_wide(out, at, end);
		} else {
			g_string_append_c(out, *at++);
		}
	}
	text->unterminated = out->len && out->str[out->len - 1];
	text->storage = g_string_free(out, false);
	if (at < end)
		return text_fail(text, text->n_lines + 1, error,
				 "holds a NUL byte, so this is not a text file");

	text->n_lines += text->unterminated;
	text->lines = g_new0(char *, text->n_lines + 1);
	line = text->storage;
	for (unsigned int i = 0; i < text->n_lines; i++) {
		text->lines[i] = line;
		line += strlen(line) + 1;
	}
	return true;
}

static bool decode_utf16(struct text *text, const char *bytes, size_t size, GError **error)
{
	glong n_units = (glong)(size / sizeof(gunichar2)), n_read, n_written;
	g_autofree gunichar2 *units = g_new(gunichar2, n_units);
	g_autofree char *narrow = NULL;

	memcpy(units, bytes, n_units * sizeof(*units));
	if (units[0] != BYTE_ORDER_MARK)
		swab(bytes, units, (ssize_t)(n_units * sizeof(*units)));
	narrow = g_utf16_to_utf8(units, n_units, &n_read, &n_written, NULL);
	if (!narrow || n_read * sizeof(*units) != size)
		return text_fail(text, 0, error,
				 "starts as UTF-16 but is cut off, damaged or not a text file");
	return split_lines(text, narrow, n_written, error);
}

static bool decode(struct text *text, const char *bytes, size_t size, GError **error)
{
	if (size >= 2 && (!memcmp(bytes, "\377\376", 2) || !memcmp(bytes, "\376\377", 2)))
		return decode_utf16(text, bytes, size, error);
	return split_lines(text, bytes, size, error);
}

struct text *text_decode(const char *name, const void *bytes, size_t size, GError **error)
{
	struct text *text = g_new0(struct text, 1);

	text->name = g_strdup(name);
	if (decode(text, size ? bytes : "", size, error))
		return text;
	text_free(text);
	return NULL;
}

/* A pipe or a device has no size, so the limit is kept while reading. */
static int read_all(int fd, size_t max_bytes, GString *bytes)
{
	char block[65536];
	struct stat st;
	ssize_t got;

	if (!fstat(fd, &st) && S_ISREG(st.st_mode) && (size_t)st.st_size > max_bytes)
		return -EFBIG;
	while ((got = TEMP_FAILURE_RETRY(read(fd, block, sizeof(block)))) > 0) {
		if (bytes->len + got > max_bytes)
			return -EFBIG;
		g_string_append_len(bytes, block, got);
	}
	return got ? -errno : 0;
}

struct text *text_read(const char *path, size_t max_bytes, GError **error)
{
	g_autoptr(GString) bytes = g_string_new(NULL);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	int failure = fd < 0 ? -errno : read_all(fd, max_bytes, bytes);

	if (fd >= 0)
		close(fd);
	if (!failure)
		return text_decode(path, bytes->str, bytes->len, error);
	if (failure == -EFBIG)
		g_set_error(error, STORM_ERROR, STORM_EXIT_INPUT,
			    "%s: is larger than the limit of %g MiB", path,
			    max_bytes / (1024.0 * 1024));
	else
		g_set_error(error, STORM_ERROR, STORM_EXIT_INPUT, "%s: %s", path,
			    g_strerror(-failure));
	return NULL;
}

/* @at follows an ESC. The forms are those of ECMA-48. */
static const char *skip_escape(const char *at)
{
	if (*at == ']') {
		at += strcspn(at, "\a\033");
		return *at == '\a' ? at + 1 : at;
	}
	if (*at == '[')
		for (at++; *at >= '0' && *at <= '?'; at++)
			;
	while (*at >= ' ' && *at <= '/')
		at++;
	return *at >= '0' && *at <= '~' ? at + 1 : at;
}

void text_strip_escapes(struct text *text)
{
	for (unsigned int i = 0; i < text->n_lines; i++) {
		char *out = strchr(text->lines[i], ESCAPE);
		const char *at = out;

		if (!out)
			continue;
		while (*at) {
			if (*at == ESCAPE)
				at = skip_escape(at + 1);
			else
				*out++ = *at++;
		}
		*out = '\0';
	}
}

char *text_printable(const char *bytes)
{
	char *valid = g_utf8_make_valid(bytes, -1);

	for (char *p = valid; *p; p++)
		if (g_ascii_iscntrl(*p))
			*p = '?';
	return valid;
}

void text_free(struct text *text)
{
	if (!text)
		return;
	g_free(text->name);
	g_free(text->lines);
	g_free(text->storage);
	g_free(text);
}
