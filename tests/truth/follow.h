/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Follows advice on a simulated host, from the printed lines, as an administrator would. */
#ifndef TESTS_TRUTH_FOLLOW_H
#define TESTS_TRUTH_FOLLOW_H

#include <jansson.h>
#include <stdlib.h>

#include "base/error.h"
#include "model/plan.h"

#define OPTIONS_IB_CM "options ib_cm "

static inline const char *text_of(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static inline bool needs_module(const json_t *advice)
{
	return json_is_true(json_object_get(advice, "needs_module"));
}

/* @entry has a "line", and "where" it goes. */
static inline void follow_line(struct storm_host *host, const json_t *entry)
{
	const char *line = text_of(entry, "line");

	if (g_str_equal(line, "echo 1 > /sys/module/ib_cm/parameters/auto_mra"))
		g_strlcat(host->options, " auto_mra=Y", sizeof(host->options));
	if (g_str_equal(text_of(entry, "where"), "shell") || g_str_has_prefix(line, "install "))
		return;
	if (g_str_has_prefix(line, OPTIONS_IB_CM))
		g_strlcat(host->options, line + strlen(OPTIONS_IB_CM) - 1, sizeof(host->options));
	else if (g_str_has_prefix(line, "net.rdma_ucm.max_backlog"))
		host->backlog = atoi(strchr(line, '=') + 1);
	else if (g_str_has_prefix(line, "options ib_core recv_queue_size"))
		host->ring_size = atoi(strchr(line, '=') + 1);
	else
		g_error("no way to follow \"%s\"", line);
}

/* One of the fixes of "cmstorm tune --json". A change to the program has no line. */
static inline void follow_fix(struct storm_host *host, const json_t *fix)
{
	const json_t *lines = json_object_get(fix, "lines");

	if (needs_module(fix))
		plan_set_module(host, "");
	for (size_t i = 0; i < json_array_size(lines); i++)
		follow_line(host, json_array_get(lines, i));
	if (json_is_true(json_object_get(fix, "needs_program")))
		host->backlog = json_integer_value(json_object_get(json_object_get(fix, "settings"),
								   "max_backlog"));
}

/* What "cmstorm COMMAND FILE OPTION VALUE --json" prints; NULL, with @error set, if that is no JSON. */
static inline json_t *ask_cmstorm(const char *command, const char *file, const char *option,
				  const char *value, GError **error)
{
	const char *argv[] = { "cmstorm", command, file, option, value, "--json", NULL };
	g_autofree char *complaint = NULL;
	g_autofree char *output = NULL;
	json_t *json;

	if (!g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output,
			  &complaint, NULL, error))
		return NULL;
	json = json_loads(output, 0, NULL);
	if (!json)
		error_broken(error, "%s: %s", file, complaint);
	return json;
}

#endif /* TESTS_TRUTH_FOLLOW_H */
