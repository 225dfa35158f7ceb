// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Reads a result that --json has printed, with whatever a shell or a launcher put around it. */
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "result/result.h"

#define MAX_FILE_BYTES (64 << 20)

static bool check(const struct text *text, const json_t *result, GError **error)
{
	static const char *const needed[] = {
		"version", "connections.requested", "connections.established", "time_s",
		"mads.total", "fabric.hosts",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(needed); i++)
		if (isnan(result_number(result, needed[i])))
			return text_fail(text, 0, error,
					 "it has no %s, so it is no result of cmload or of cmstorm run",
					 needed[i]);
	return result_number(result, "version") <= RESULT_VERSION ||
	       text_fail(text, 0, error, "version %.0f is newer than this program",
			 result_number(result, "version"));
}

static json_t *parse(struct text *text, GError **error)
{
	g_autofree char *rest = NULL;
	unsigned int first = 0;
	json_error_t fault;
	json_t *result;

	text_strip_escapes(text);
	while (first < text->n_lines && *g_strchug(text->lines[first]) != '{')
		first++;
	if (first == text->n_lines) {
		text_fail(text, 0, error, "it holds no JSON; save a result with --json");
		return NULL;
	}
	rest = g_strjoinv("\n", text->lines + first);
	result = json_loads(rest, JSON_DISABLE_EOF_CHECK, &fault);
	if (!result)
		text_fail(text, first + MAX(fault.line, 1), error, "%s", fault.text);
	else if (!check(text, result, error))
		g_clear_pointer(&result, json_decref);
	return result;
}

json_t *result_read(const char *path, GError **error)
{
	struct text *text = text_read(path, MAX_FILE_BYTES, error);
	json_t *result = text ? parse(text, error) : NULL;

	text_free(text);
	return result;
}
