// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The generator of random scenarios. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "input/scenario/generator.h"

#define TEST(name) static void name(G_GNUC_UNUSED void **state)

static char *draw(const struct generator_choice *choices, unsigned int seed)
{
	struct generator *generator = generator_new(seed);
	char *text;

	generator_draw(generator, choices, "given");
	text = generator_text(generator);
	generator_free(generator);
	return text;
}

TEST(every_value_is_drawn_and_no_other)
{
	static const struct generator_choice choices[] = {
		{ NULL, "k{|2}", 100, "a|b{c|{10..30..10}}" },
		{ "other", "never", 0, "x" },
		{}
	};
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (unsigned int seed = 0; seed < 500; seed++) {
		char *text = draw(choices, seed);
		g_autofree char *again = draw(choices, seed);

		assert_string_equal(text, again);
		assert_true(g_regex_match_simple("^\\[given]\nk2? = (a|bc|b[123]0)\n$", text, 0, 0));
		g_hash_table_add(seen, text);
	}
	assert_int_equal(g_hash_table_size(seen), 2 * 5);
}

TEST(a_dropped_line_takes_its_empty_section_with_it)
{
	static const struct generator_choice choices[] = {
		{ "a", "x", 100, "1" }, { "b", "y", 100, "2" }, { "a", "z", 100, "3" }, {}
	};
	struct generator *generator = generator_new(1);
	g_autofree char *text = NULL;

	generator_draw(generator, choices, NULL);
	g_array_index(generator->lines, struct generator_line, 1).dropped = true;
	text = generator_text(generator);
	assert_string_equal(text, "[a]\nx = 1\nz = 3\n");
	generator_free(generator);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_value_is_drawn_and_no_other),
		cmocka_unit_test(a_dropped_line_takes_its_empty_section_with_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
