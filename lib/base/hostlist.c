// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/hostlist.h"
#include "base/text.h"

#define LONGEST_LIST 200

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_."
#define MAX_NAME 253
#define MAX_DIGITS 9

/* The length of a name without the number at its end. */
static size_t stem_length(const char *name)
{
	size_t length = strlen(name);

	while (length && g_ascii_isdigit(name[length - 1]))
		length--;
	return length;
}

static bool same_stem(const char *a, const char *b)
{
	size_t length = stem_length(a);

	return a[length] && length == stem_length(b) && b[length] && !strncmp(a, b, length);
}

/* A range has the width of its first number: 09 is followed by 10, and 9 by 10 too. */
static bool follows(const char *number, const char *earlier)
{
	g_autofree char *next = g_strdup_printf("%0*llu", (int)strlen(earlier),
						strtoull(earlier, NULL, 10) + 1);

	return !strcmp(number, next);
}

static void fold_numbers(GString *text, char *const *names, unsigned int count)
{
	size_t stem = stem_length(*names);

	g_string_append_len(text, *names, (gssize)stem);
	for (unsigned int first = 0, last; first < count; first = last + 1) {
		for (last = first; last + 1 < count; last++)
			if (!follows(names[last + 1] + stem, names[last] + stem))
				break;
		g_string_append_printf(text, "%c%s", first ? ',' : '[', names[first] + stem);
		if (last > first)
			g_string_append_printf(text, "-%s", names[last] + stem);
	}
	g_string_append_c(text, ']');
}

char *hostlist_fold(GPtrArray *names)
{
	g_autoptr(GPtrArray) unique = g_ptr_array_new();
	GString *text = g_string_new(NULL);
	char *const *name;

	g_ptr_array_sort(names, text_by_name);
	for (unsigned int i = 0; i < names->len; i++)
		if (!i || text_by_name(&names->pdata[i - 1], &names->pdata[i]))
			g_ptr_array_add(unique, names->pdata[i]);

	name = (char *const *)unique->pdata;
	for (unsigned int i = 0, count; i < unique->len; i += count) {
		for (count = 1; i + count < unique->len; count++)
			if (!same_stem(name[i], name[i + count]))
				break;
		g_string_append(text, i ? "," : "");
		if (count > 1)
			fold_numbers(text, name + i, count);
		else
			g_string_append(text, name[i]);
	}
	return g_string_free(text, false);
}

char **hostlist_split(const char *list)
{
	GPtrArray *parts = g_ptr_array_new();
	bool inside = false;

	for (const char *start = list, *at = list; start; at++) {
		if (*at == '[' || *at == ']')
			inside = *at == '[';
		if (*at && (*at != ',' || inside))
			continue;
		g_ptr_array_add(parts, g_strstrip(g_strndup(start, at - start)));
		start = *at ? at + 1 : NULL;
	}
	g_ptr_array_add(parts, NULL);
	return (char **)g_ptr_array_free(parts, false);
}

/* Returns how many digits it has passed over, which are 0 if there are too many. */
static int scan_digits(const char **at, unsigned long *number)
{
	int digits = (int)strspn(*at, G_CSET_DIGITS);

	*number = strtoul(*at, NULL, 10);
	*at += digits;
	return digits <= MAX_DIGITS ? digits : 0;
}

/* Adds each name that is @start and then what @rest stands for. */
static bool expand(GPtrArray *names, const char *start, const char *rest)
{
	size_t plain = strspn(rest, NAME_CHARACTERS);
	const char *at = rest + plain, *close = strchr(at, ']');

	if (strlen(start) + plain > MAX_NAME || names->len > HOSTLIST_MAX_NAMES)
		return false;
	if (!*at) {
		g_ptr_array_add(names, g_strconcat(start, rest, NULL));
		return *start || *rest;
	}
	if (*at != '[' || !close)
		return false;
	do {
		unsigned long first, last;
		int width;

		at++;
		width = scan_digits(&at, &first);
		last = first;
		if (*at == '-') {
			at++;
			width *= scan_digits(&at, &last) && last >= first;
		}
		for (; width && first <= last; first++) {
			g_autofree char *name =
				g_strdup_printf("%s%.*s%0*lu", start, (int)plain, rest, width, first);

			if (!expand(names, name, close + 1))
				return false;
		}
		if (!width)
			return false;
	} while (*at == ',');
	return at == close;
}

char **hostlist_expand(const char *list, GError **error)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	g_auto(GStrv) parts = hostlist_split(list);
	bool good = true;

	for (char **part = parts; good && *part; part++)
		good = expand(names, "", *part);
	if (names->len > HOSTLIST_MAX_NAMES) {
		error_refuse(error, "\"%s\" passes the limit of %d hosts", list, HOSTLIST_MAX_NAMES);
		return NULL;
	}
	if (!good) {
		error_refuse(error, "\"%s\" is not a host list such as cn[001-128],gpu07", list);
		return NULL;
	}
	g_ptr_array_add(names, NULL);
	return (char **)g_ptr_array_free(g_steal_pointer(&names), false);
}

const char *hostlist_shorten(char *list)
{
	static const char more[] = "... (--json has all)";
	char *comma = strlen(list) > LONGEST_LIST ? strchr(list + LONGEST_LIST, ',') : NULL;

	if (comma && strlen(comma) > sizeof(more))
		memcpy(comma + 1, more, sizeof(more));
	return list;
}

char *host_short_name(const char *name)
{
	char *text = text_printable(name);

	text[strcspn(text, " ")] = '\0';
	if (*text && !g_hostname_is_ip_address(text))
		text[1 + strcspn(text + 1, ".")] = '\0';
	return text;
}
