/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A series is a scenario file with a line "# vary: KEY=A,B,C" for "cmstorm sweep --compare". */
#ifndef CMSTORM_STUDY_SERIES_H
#define CMSTORM_STUDY_SERIES_H

#include "render/comparison.h"

/**
 * struct row - one value of the varied key
 * @value: the value
 * @results: what each variant came to
 */
struct row {
	const char *value;
	struct result *results[VARIANTS];
};

/**
 * struct series - a series that has been run
 * @name: its file's, without its suffix
 * @key: what is varied
 * @rows: struct row
 * @sweep: the JSON that the rows point into
 */
struct series {
	char *name;
	char *key;
	GArray *rows;
	json_t *sweep;
};

/* Runs the cmstorm on PATH, as @argv[0], in @directory. Returns its output, or NULL. */
char *study_cmstorm(const char *directory, const char **argv, GError **error);

/**
 * series_run - run a series with the cmstorm on PATH
 * @path: its file
 * @directory: where the directories of the sweeps are kept
 * @error: set on failure
 *
 * Return: the series, for series_free(), or NULL.
 */
struct series *series_run(const char *path, const char *directory, GError **error);
void series_free(struct series *series);

#define for_each_row(row, series)						\
	for (const struct row *row = (const struct row *)(series)->rows->data;	\
	     row < (const struct row *)(series)->rows->data + (series)->rows->len; row++)

#endif /* CMSTORM_STUDY_SERIES_H */
