// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "input/result.h"
#include "model/result_fields.h"

#define MAX_FILE_BYTES (64 << 20)

static bool check(const struct text *text, const struct result *result, GError **error)
{
	static const char *const needed[] = {
		"version", "connections.requested", "connections.established", "time_s",
		"mads.total", "fabric.hosts",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(needed); i++)
		if (isnan(result_figure(result, result_field_find(needed[i], NULL))))
			return text_fail(text, 0, error,
					 "it has no %s, so it is no result of cmload or of cmstorm run",
					 needed[i]);
	return result->version <= RESULT_VERSION ||
	       text_fail(text, 0, error, "version %.0f is newer than this program",
			 result->version);
}

static struct result *parse(struct text *text, GError **error)
{
	g_autofree char *rest = NULL;
	json_auto_t *json = NULL;
	unsigned int first = 0;
	json_error_t fault;
	struct result *result;

	text_strip_escapes(text);
	while (first < text->n_lines && *g_strchug(text->lines[first]) != '{')
		first++;
	if (first == text->n_lines) {
		text_fail(text, 0, error, "it holds no JSON; save a result with --json");
		return NULL;
	}
	rest = g_strjoinv("\n", text->lines + first);
	json = json_loads(rest, JSON_DISABLE_EOF_CHECK, &fault);
	result = json ? result_from_json(json) : NULL;
	if (!result)
		text_fail(text, first + MAX(fault.line, 1), error, "%s", fault.text);
	else if (!check(text, result, error))
		g_clear_pointer(&result, result_free);
	return result;
}

struct result *result_read(const char *path, GError **error)
{
	struct text *text = text_read(path, MAX_FILE_BYTES, error);
	struct result *result = text ? parse(text, error) : NULL;

	text_free(text);
	return result;
}
