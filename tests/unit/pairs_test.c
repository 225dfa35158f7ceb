// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Lists of rank pairs, as scripts and spreadsheets write them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "engine/sandbox/sandbox.h"
#include "input/scenario/pattern.h"

#define TEST(name) static void name(G_GNUC_UNUSED void **state)

static GArray *read_pairs(const char *text, GError **error)
{
	struct sandbox *box = sandbox_new(NULL);
	g_autofree char *path = g_build_filename(sandbox_dir(box), "pairs", NULL);
	GArray *pairs;

	assert_true(g_file_set_contents(path, text, -1, NULL));
	pairs = pattern_read_pairs(path, 8, error);
	sandbox_free(box);
	return pairs;
}

TEST(every_spelling_gives_the_same_pairs)
{
	static const struct rank_pair expected[] = { { 2, 0, 0 }, { 7, 1, 0 } };
	static const char *const texts[] = {
		"2 0\n7 1",
		"\xef\xbb\xbfPairs of a job\r\n\r\nfrom;to\r\n2;0\r\n;\r\n\"7\";\"1\"\r\n",
		"me@login1:~$ cat pairs\n#2 3\n  2\t0  # first\n7.0, 1.0\nme@login1:~$ ",
		"dst,src\n0,2\n1,7\n",
	};

	for (unsigned int i = 0; i < G_N_ELEMENTS(texts); i++) {
		g_autoptr(GArray) pairs = read_pairs(texts[i], NULL);

		assert_non_null(pairs);
		assert_int_equal(pairs->len, 2);
		assert_memory_equal(pairs->data, expected, sizeof(expected));
	}
}

TEST(a_bad_line_is_named)
{
	static const char *const cases[][2] = {
		{ "2 0\n8 0", "pairs:2: the job has no such rank" },
		{ "-1 -2\n2 0", "pairs:1: the job has no such rank" },
		{ "#REF!,0\n2,0", "pairs:1: the job has no such rank" },
		{ "2 0\nfrom to", "pairs:2: the job has no such rank" },
		{ "2 0\n3", "pairs:2: expected 2 fields" },
		{ "2 0 5", "pairs:1: expected 2 fields" },
		{ "3 3", "pairs:1: rank 3 connects to itself" },
		{ "from,to\n", "pairs: the file has no pair" },
	};

	for (unsigned int i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(GError) error = NULL;

		assert_null(read_pairs(cases[i][0], &error));
		if (!strstr(error->message, cases[i][1]))
			fail_msg("expected: %s\nactual:   %s", cases[i][1], error->message);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_spelling_gives_the_same_pairs),
		cmocka_unit_test(a_bad_line_is_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
