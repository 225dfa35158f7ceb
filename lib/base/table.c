// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "base/table.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"

#define COLUMN_GAP 3

struct figure figure_count(double count)
{
	struct figure figure = {};
	char digits[24];
	char *next = figure.text;
	int left;

	if (isnan(count))
		return (struct figure){ "-" };
	left = snprintf(digits, sizeof(digits), "%llu", (unsigned long long)llround(count));
	for (const char *digit = digits; *digit; digit++) {
		*next++ = *digit;
		if (--left && left % 3 == 0)
			*next++ = ',';
	}
	return figure;
}

struct figure figure_seconds(double seconds)
{
	struct figure figure = { "-" };

	if (isnan(seconds))
		return figure;
	if (seconds == 0 || seconds >= 999.95) {
		figure = figure_count(seconds);
		g_strlcat(figure.text, " s", sizeof(figure.text));
	} else if (seconds >= 0.9995) {
		snprintf(figure.text, sizeof(figure.text), "%.1f s", seconds);
	} else {
		snprintf(figure.text, sizeof(figure.text), "%.3g ms", seconds * 1000);
	}
	return figure;
}

char *label_shorten(const char *text, unsigned int max)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);

	if (g_utf8_strlen(valid, -1) <= max)
		return g_steal_pointer(&valid);
	*g_utf8_offset_to_pointer(valid, max - 1) = 0;
	return g_strconcat(valid, "…", NULL);
}

struct table *table_new(unsigned int columns, unsigned int labels)
{
	struct table *table = g_new(struct table, 1);

	*table = (struct table){ g_ptr_array_new_with_free_func(g_free), columns, labels };
	return table;
}

void table_free(struct table *table)
{
	g_ptr_array_unref(table->cells);
	g_free(table);
}

void table_add(struct table *table, const char *format, ...)
{
	g_ptr_array_add(table->cells, FORMATTED(format));
}

void table_add_texts(struct table *table, ...)
{
	va_list args;

	va_start(args, table);
	for (const char *text; (text = va_arg(args, const char *));)
		table_add(table, "%s", text);
	va_end(args);
}

unsigned int table_rows(const struct table *table)
{
	return table->cells->len / table->columns;
}

const char *table_cell(const struct table *table, unsigned int row, unsigned int column)
{
	return table->cells->pdata[row * table->columns + column];
}

void table_to_text(const struct table *table, const char *indent, GString *out)
{
	g_autofree int *widths = g_new0(int, table->columns);

	for (unsigned int i = 0; i < table->cells->len; i++) {
		int *width = &widths[i % table->columns];

		*width = MAX(*width, g_utf8_strlen(table->cells->pdata[i], -1));
	}
	for (unsigned int row = 0; row < table_rows(table); row++) {
		int pad = 0;

		g_string_append(out, indent);
		for (unsigned int column = 0; column < table->columns; column++) {
			const char *cell = table_cell(table, row, column);
			int spare = widths[column] - g_utf8_strlen(cell, -1);
			int before = column < table->labels ? 0 : spare;

			/* Blanks wait for the next text, so that none ends a line. */
			pad += before;
			if (*cell) {
				g_string_append_printf(out, "%*s%s", pad, "", cell);
				pad = 0;
			}
			pad += spare - before + COLUMN_GAP;
		}
		g_string_append_c(out, '\n');
	}
}
