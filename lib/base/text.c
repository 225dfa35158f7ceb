// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

#define NO_BREAK_SPACE "\302\240"
#define DOS_END_OF_FILE 0x1a
#define ESCAPE 0x1b

/* "$ ", "bash-5.2$ ", "me@login1:~$ " or "[me@login1 ~]# ", perhaps after "(venv) ". */
#define PROMPT "^(\\(\\S+\\) )?(\\[?[\\w.-]+@[^=]*?[$#%>]|[\\w.-]*\\$)(\\s|$)"

bool text_fail(const struct text *text, unsigned int line, GError **error, const char *format, ...)
{
	g_autofree char *cause = FORMATTED(format);

	if (line)
		return error_refuse(error, "%s:%u: %s", text->name, line, cause);
	return error_refuse(error, "%s: %s", text->name, cause);
}

static bool starts(const char *at, const char *character)
{
	return *at == *character && !strncmp(at, character, strlen(character));
}

/* The length of the line end at @at. A terminal's log can have several CRs. */
static size_t line_end(const char *at)
{
	size_t returns = strspn(at, "\r");

	return at[returns] == '\n' ? returns + 1 : 1;
}

/* Edits @text->storage into lines. Files that were joined have byte order marks in the middle. */
static void split_lines(struct text *text)
{
	GPtrArray *lines = g_ptr_array_new();
	char *line = text->storage, *out = line;

	for (const char *at = line; *at;) {
		if (*at == '\r' || *at == '\n') {
			at += line_end(at);
			*out++ = '\0';
			g_ptr_array_add(lines, line);
			line = out;
		} else if (starts(at, BYTE_ORDER_MARK) || (*at == DOS_END_OF_FILE && !at[1])) {
			at = g_utf8_next_char(at);
		} else if (starts(at, NO_BREAK_SPACE)) {
			at = g_utf8_next_char(at);
			*out++ = ' ';
		} else {
			*out++ = *at++;
		}
	}
	*out = '\0';
	text->unterminated = *line;
	if (text->unterminated)
		g_ptr_array_add(lines, line);
	text->n_lines = lines->len;
	g_ptr_array_add(lines, NULL);
	text->lines = (char **)g_ptr_array_free(lines, false);
}

struct text *text_decode(const char *name, const void *bytes, size_t size, GError **error)
{
	struct text *text;

	if (size && memchr(bytes, '\0', size)) {
		g_autofree char *quoted = g_shell_quote(name);

		error_refuse(error,
			     "%s: holds a NUL byte, so this is not a text file in UTF-8. If it is in UTF-16, as PowerShell saves it, convert it: iconv -f UTF-16 -t UTF-8 %s",
			     name, quoted);
		return NULL;
	}
	text = g_new0(struct text, 1);
	text->name = g_strdup(name);
	text->storage = g_utf8_make_valid(size ? bytes : "", (gssize)size);
	text->marked = starts(text->storage, BYTE_ORDER_MARK);
	split_lines(text);
	return text;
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
		error_refuse(error, "%s: is larger than the limit of %g MiB", path,
			     max_bytes / (1024.0 * 1024));
	else
		error_refuse(error, "%s: %s", path, g_strerror(-failure));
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

void text_drop_prompts(struct text *text)
{
	g_autoptr(GRegex) prompt = g_regex_new(PROMPT, G_REGEX_RAW, 0, NULL);

	text_strip_escapes(text);
	for (char **line = text->lines; *line; line++)
		if (strpbrk(*line, "$@") && g_regex_match(prompt, *line, 0, NULL))
			**line = '\0';
}

char *text_cut_comment(char *line, const char *marks)
{
	bool quoted = false;

	for (char *c = line; *c; c++) {
		quoted ^= *c == '"';
		if (!quoted && strchr(marks, *c) && (c == line || g_ascii_isspace(c[-1]))) {
			*c = '\0';
			break;
		}
	}
	return g_strstrip(line);
}

char *text_printable(const char *bytes)
{
	char *valid = g_utf8_make_valid(bytes, -1), *out = valid;

	for (const char *at = valid, *next; *at; at = next) {
		gunichar c = g_utf8_get_char(at);

		next = g_utf8_next_char(at);
		out += g_unichar_to_utf8(g_unichar_iscntrl(c) ? '?' : c, out);
	}
	*out = '\0';
	return valid;
}

static size_t intern_room = SIZE_MAX;

/* Not g_intern_string(): it leaks its table each time that it grows, and a fleet has many strings. */
const char *intern(const char *text)
{
	static GHashTable *all;
	static GMutex lock;
	char *copy;

	if (!text)
		return NULL;
	g_mutex_lock(&lock);
	all = all ?: g_hash_table_new(g_str_hash, g_str_equal);
	copy = g_hash_table_lookup(all, text);
	if (!copy && intern_room) {
		intern_room--;
		copy = g_strdup(text);
		g_hash_table_add(all, copy);
	}
	g_mutex_unlock(&lock);
	return copy ?: "?";
}

void intern_limit(size_t more)
{
	intern_room = more;
}

const char *intern_printable(const char *bytes)
{
	g_autofree char *printable = bytes ? text_printable(bytes) : NULL;

	return intern(printable);
}

int text_by_name(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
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
