// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/hostlist.h"

/* The length of a name without the number at its end. */
static size_t stem_length(const char *name)
{
	size_t length = strlen(name);

	while (length && g_ascii_isdigit(name[length - 1]))
		length--;
	return length;
}

static int by_name(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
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

	g_ptr_array_sort(names, by_name);
	for (unsigned int i = 0; i < names->len; i++)
		if (!i || by_name(&names->pdata[i - 1], &names->pdata[i]))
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
