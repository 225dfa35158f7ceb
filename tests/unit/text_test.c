// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* However a text was saved, it reads as the same lines. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "base/error.h"
#include "base/text.h"

#define check(literal, expected) check_bytes(literal, sizeof(literal) - 1, expected)

/* The lines joined by "|", or the error. */
static void check_bytes(const char *bytes, size_t size, const char *expected)
{
	g_autoptr(GError) error = NULL;
	struct text *text = text_decode("f", bytes, size, &error);
	g_autofree char *got = text ? g_strjoinv("|", text->lines) : g_strdup(error->message);

	assert_string_equal(got, expected);
	if (text)
		assert_int_equal(text->n_lines, g_strv_length(text->lines));
	else
		assert_int_equal(error->code, STORM_EXIT_INPUT);
	text_free(text);
}

static void line_ends(void **state G_GNUC_UNUSED)
{
	check("a\n\nb\n", "a||b");
	check("a\r\n\r\nb\r\n", "a||b");
	check("a\r\rb\r", "a||b");
	check("a\r\r\n\r\r\nb", "a||b");
	check("a\r\n\r\nb\r\n\032", "a||b");
	check("", "");
}

static void encodings(void **state G_GNUC_UNUSED)
{
	check("\uFEFFab\r\nZürich \U0001F40C\r\n", "ab|Zürich \U0001F40C");
	check("Z\374rich, Zürich\303", "Z\uFFFDrich, Zürich\uFFFD");
	check("a\302\240b\n\357\273\277c\n", "a b|c");
}

static void binary_files_are_refused(void **state G_GNUC_UNUSED)
{
	static const char refusal[] =
		"f: holds a NUL byte, so this is not a text file in UTF-8. If it is in UTF-16, as PowerShell saves it, convert it: iconv -f UTF-16 -t UTF-8 'f'";

	check("one\ntwo\0", refusal);
	check("\037\213\010\0", refusal);
	check("\377\376a\0b\0", refusal);
}

static void unreadable_files_are_named(void **state G_GNUC_UNUSED)
{
	static const char *const cases[][2] = {
		{ "/dev/zero", "/dev/zero: is larger than the limit of 1 MiB" },
		{ "tests", "tests: Is a directory" },
		{ "tests/absent", "tests/absent: No such file or directory" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(GError) error = NULL;

		assert_null(text_read(cases[i][0], 1 << 20, &error));
		assert_string_equal(error->message, cases[i][1]);
	}
}

static void terminal_escapes_go(void **state G_GNUC_UNUSED)
{
	static const char log[] =
		"\033]0;title\a\033[?2004h\033[01;32ma\033(B\033[m b\033]7;x\033\\c\033";
	struct text *text = text_decode("f", log, sizeof(log) - 1, NULL);

	text_strip_escapes(text);
	assert_string_equal(text->lines[0], "a bc");
	assert_true(text->unterminated);
	text_free(text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(line_ends),
		cmocka_unit_test(encodings),
		cmocka_unit_test(binary_files_are_refused),
		cmocka_unit_test(unreadable_files_are_named),
		cmocka_unit_test(terminal_escapes_go),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
