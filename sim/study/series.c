// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "study/series.h"

#include <string.h>

#include "base/text.h"
#include "model/result_fields.h"

#define MAX_FILE_BYTES 65536
#define VARY_PREFIX "# vary: "

static bool read_comment(struct series *series, GError **error)
{
	struct text *text = text_read(series->path, MAX_FILE_BYTES, error);

	for (unsigned int i = 0; text && i < text->n_lines && !series->vary; i++)
		if (g_str_has_prefix(text->lines[i], VARY_PREFIX))
			series->vary = g_strdup(text->lines[i] + strlen(VARY_PREFIX));
	if (series->vary)
		series->key = g_strndup(series->vary, strcspn(series->vary, "="));
	else if (text)
		text_fail(text, 0, error, "no line starts with \"" VARY_PREFIX "\"");
	text_free(text);
	return series->vary;
}

static bool sweep(struct series *series, const char *directory, GError **error)
{
	g_autofree char *program = g_find_program_in_path("cmstorm");
	g_autofree char *path = g_canonicalize_filename(series->path, NULL);
	char *argv[] = { program ? program : "cmstorm", "sweep", path, "--vary", series->vary,
			 "--compare", "--json", "--set", "fabric.carriage=tables", NULL };
	g_autofree char *output = NULL;
	int status;

	if (!g_spawn_sync(directory, argv, NULL, 0, NULL, NULL, &output, NULL, &status, error) ||
	    !g_spawn_check_exit_status(status, error)) {
		g_prefix_error(error, "%s: cmstorm sweep: ", series->path);
		return false;
	}
	series->sweep = json_loads(output, 0, NULL);
	return true;
}

struct series *series_run(const char *path, const char *directory, GError **error)
{
	struct series *series = g_new0(struct series, 1);
	struct row row;
	size_t index;
	json_t *run;

	series->path = g_strdup(path);
	series->name = g_path_get_basename(path);
	series->name[strcspn(series->name, ".")] = '\0';
	series->rows = g_array_new(false, false, sizeof(struct row));
	if (!read_comment(series, error) || !sweep(series, directory, error)) {
		series_free(series);
		return NULL;
	}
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
	g_free(series->vary);
	g_free(series->key);
	g_free(series->name);
	g_free(series->path);
	g_free(series);
}
