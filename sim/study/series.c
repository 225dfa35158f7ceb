// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "study/series.h"

#include <string.h>

#include "base/text.h"
#include "model/result_fields.h"

#define MAX_FILE_BYTES 65536
#define VARY_PREFIX "# vary: "

/* The key with its values, for g_free(). */
static char *read_vary(const char *path, GError **error)
{
	struct text *text = text_read(path, MAX_FILE_BYTES, error);
	char *vary = NULL;

	for (unsigned int i = 0; text && i < text->n_lines && !vary; i++)
		if (g_str_has_prefix(text->lines[i], VARY_PREFIX))
			vary = g_strdup(text->lines[i] + strlen(VARY_PREFIX));
	if (text && !vary)
		text_fail(text, 0, error, "no line starts with \"" VARY_PREFIX "\"");
	text_free(text);
	return vary;
}

char *study_cmstorm(const char *directory, const char **argv, GError **error)
{
	g_autofree char *program = g_find_program_in_path(*argv);
	g_autofree char *output = NULL;
	int status;

	*argv = program ?: *argv;
	if (g_spawn_sync(directory, (char **)argv, NULL, 0, NULL, NULL, &output, NULL, &status, error) &&
	    g_spawn_check_exit_status(status, error))
		return g_steal_pointer(&output);
	g_prefix_error(error, "cmstorm %s %s: ", argv[1], argv[2]);
	return NULL;
}

struct series *series_run(const char *path, const char *directory, GError **error)
{
	g_autofree char *absolute = g_canonicalize_filename(path, NULL);
	g_autofree char *vary = read_vary(path, error);
	const char *argv[] = { "cmstorm", "sweep", absolute, "--vary", vary, "--compare", "--json",
			       "--set", "fabric.carriage=tables", NULL };
	g_autofree char *output = vary ? study_cmstorm(directory, argv, error) : NULL;
	struct series *series;
	struct row row;
	size_t index;
	json_t *run;

	if (!output)
		return NULL;
	series = g_new(struct series, 1);
	series->name = g_path_get_basename(path);
	series->name[strcspn(series->name, ".")] = '\0';
	series->key = g_strndup(vary, strcspn(vary, "="));
	series->rows = g_array_new(false, false, sizeof(struct row));
	series->sweep = json_loads(output, 0, NULL);
	json_array_foreach(json_object_get(series->sweep, "runs"), index, run) {
		row.value = json_string_value(json_object_get(json_object_get(run, "settings"),
							      series->key));
		row.results[index % VARIANTS] = result_from_json(json_object_get(run, "result"));
		if (index % VARIANTS == VARIANTS - 1)
			g_array_append_val(series->rows, row);
	}
	return series;
}

void series_free(struct series *series)
{
	for_each_row(row, series)
		for (enum variant variant = 0; variant < VARIANTS; variant++)
			result_free(row->results[variant]);
	json_decref(series->sweep);
	g_array_unref(series->rows);
	g_free(series->key);
	g_free(series->name);
	g_free(series);
}
