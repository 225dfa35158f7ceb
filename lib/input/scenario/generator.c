// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "input/scenario/generator.h"

#include <string.h>

static void clear_line(void *data)
{
	struct generator_line *line = data;

	g_free(line->section);
	g_free(line->text);
}

struct generator *generator_new(unsigned int seed)
{
	struct generator *generator = g_new(struct generator, 1);

	generator->random = g_rand_new_with_seed(seed);
	generator->lines = g_array_new(false, false, sizeof(struct generator_line));
	g_array_set_clear_func(generator->lines, clear_line);
	return generator;
}

void generator_free(struct generator *generator)
{
	g_array_unref(generator->lines);
	g_rand_free(generator->random);
	g_free(generator);
}

static char *pick(GRand *random, const char *choices)
{
	g_auto(GStrv) values = g_strsplit(choices, "|", -1);

	return g_strdup(values[g_rand_int_range(random, 0, (int)g_strv_length(values))]);
}

static char *pick_in_braces(GRand *random, const char *inside)
{
	g_auto(GStrv) range = NULL;
	int first, last, step;

	if (strchr(inside, '|'))
		return pick(random, inside);
	range = g_strsplit(inside, "..", -1);
	g_assert(g_strv_length(range) == 3);
	first = (int)g_ascii_strtoll(range[0], NULL, 10);
	last = (int)g_ascii_strtoll(range[1], NULL, 10);
	step = (int)g_ascii_strtoll(range[2], NULL, 10);
	return g_strdup_printf("%d",
			       first + step * g_rand_int_range(random, 0, (last - first) / step + 1));
}

/* Replaces each pair of braces, from the last, which can hold no other. */
static char *expand(GRand *random, const char *pattern)
{
	GString *text = g_string_new(pattern);
	const char *open;

	while ((open = strrchr(text->str, '{'))) {
		g_autofree char *inside = g_strndup(open + 1, strcspn(open + 1, "}"));
		g_autofree char *value = pick_in_braces(random, inside);
		gssize at = open - text->str;

		g_string_erase(text, at, (gssize)strlen(inside) + 2);
		g_string_insert(text, at, value);
	}
	return g_string_free(text, false);
}

void generator_draw(struct generator *generator, const struct generator_choice *choices, const char *section)
{
	for (const struct generator_choice *choice = choices; choice->key; choice++) {
		g_autofree char *key = expand(generator->random, choice->key);
		g_autofree char *values = expand(generator->random, choice->values);
		g_autofree char *value = pick(generator->random, values);
		struct generator_line line = {};

		if (g_rand_int_range(generator->random, 0, 100) >= choice->percent)
			continue;
		line.section = g_strdup(choice->section ? choice->section : section);
		line.text = g_strdup_printf("%s = %s", key, value);
		g_array_append_val(generator->lines, line);
	}
}

char *generator_text(const struct generator *generator)
{
	GString *text = g_string_new(NULL);
	const char *section = "";

	for (unsigned int i = 0; i < generator->lines->len; i++) {
		const struct generator_line *line = &g_array_index(generator->lines, struct generator_line, i);

		if (line->dropped)
			continue;
		if (!g_str_equal(section, line->section))
			g_string_append_printf(text, "[%s]\n", line->section);
		section = line->section;
		g_string_append_printf(text, "%s\n", line->text);
	}
	return g_string_free(text, false);
}
