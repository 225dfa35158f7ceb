/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Random scenarios, drawn from tables of choices. A generator keeps its lines apart, so
 * that a bad scenario can be cut down line by line to what makes it bad.
 */
#ifndef CMSTORM_SCENARIO_GENERATOR_H
#define CMSTORM_SCENARIO_GENERATOR_H

#include <glib.h>
#include <stdbool.h>

/**
 * struct generator_choice - a line that a random scenario may have
 * @section: its section, or NULL for the one given to generator_draw()
 * @key: its key; NULL ends a table
 * @percent: the chance that the line is there
 * @values: between "|", all equally likely
 *
 * In @key and @values, "{a|b}" stands for one of a and b, and "{0..90..30}" for one of
 * 0, 30, 60 and 90.
 */
struct generator_choice {
	const char *section;
	const char *key;
	int percent;
	const char *values;
};

struct generator_line {
	char *section;
	char *text;
	bool dropped;
};

struct generator {
	GRand *random;
	GArray *lines;	/* of struct generator_line */
};

/* The same seed and the same tables always give the same scenario. */
struct generator *generator_new(unsigned int seed);
void generator_free(struct generator *generator);

/* Adds the lines that chance takes from a table. */
void generator_draw(struct generator *generator, const struct generator_choice *choices, const char *section);

/* The lines that are not dropped, as a scenario, for g_free(). */
char *generator_text(const struct generator *generator);

#endif /* CMSTORM_SCENARIO_GENERATOR_H */
