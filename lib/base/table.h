/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Rows of text, for a terminal, a web page or the manual, and the figures that go into them. */
#ifndef CMSTORM_TABLE_H
#define CMSTORM_TABLE_H

#include <glib.h>

/**
 * struct table - a grid of strings
 * @cells: row by row; the first row is the heading
 * @columns: cells in a row
 * @labels: the leading columns that hold words, set flush left; the rest are set flush right
 */
struct table {
	GPtrArray *cells;
	unsigned int columns;
	unsigned int labels;
};

/* A figure as text. It is returned by value, so it can be used within a call's arguments. */
struct figure {
	char text[40];
};

/* A whole number, as in "29,392". */
struct figure figure_count(double count);

/* A time, as in "12.5 ms", "102.4 s" or "1,078 s"; "-" for NAN. */
struct figure figure_seconds(double seconds);

/* Valid UTF-8 of at most @max characters, with an ellipsis if @text was cut; for g_free(). */
char *label_shorten(const char *text, unsigned int max);

/* An empty table, for table_free(). The arguments are as in struct table. */
struct table *table_new(unsigned int columns, unsigned int labels);
void table_free(struct table *table);

/* Appends a cell; a row ends when it is full. */
void table_add(struct table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Appends cells as they are, up to a NULL. */
void table_add_texts(struct table *table, ...) G_GNUC_NULL_TERMINATED;

/* The number of rows, with the heading. */
unsigned int table_rows(const struct table *table);

const char *table_cell(const struct table *table, unsigned int row, unsigned int column);

/* Appends the table in aligned columns, with @indent before each line. */
void table_to_text(const struct table *table, const char *indent, GString *out);

#endif /* CMSTORM_TABLE_H */
