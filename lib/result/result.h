/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A storm's result: the JSON object that --json prints and [expect] is held to. */
#ifndef CMSTORM_RESULT_H
#define CMSTORM_RESULT_H

#include <jansson.h>
#include <stdio.h>

#include "result/outcome.h"
#include "topology/routing.h"

/* The result's "version". Keys may be added under it; none changes its meaning. */
#define RESULT_VERSION 1

/* Most entries in "worst_hosts". */
#define RESULT_WORST_HOSTS 5

/**
 * struct result_fabric - what a result says of the fabric
 * @topology: the cabling
 * @carriage: how MADs travelled
 * @routing: the engine whose routes were in force at the end
 */
struct result_fabric {
	const struct topology *topology;
	enum fabric_carriage carriage;
	const char *routing;
};

/* Sums up a storm. Returns a new reference. */
json_t *result_new(const struct plan *plan, const struct outcome *outcome,
		   const struct result_fabric *fabric);

/* Reads a stored result. Returns a new reference, or NULL with @error set to bad input. */
json_t *result_read(const char *path, GError **error);

/* The value at a path such as "mads.req" or "worst_hosts.0.host", borrowed, or NULL. */
json_t *result_get(const json_t *result, const char *path);

/* The number at a path; NAN if there is none, as for a time that never came. */
double result_number(const json_t *result, const char *path);

/* Whether cmload measured it on real hosts. What only the simulator can know is then null. */
static inline bool result_is_real(const json_t *result)
{
	return json_object_get(result, "real");
}

/* A result with every key, of which only the types mean anything. Returns a new reference. */
json_t *result_template(void);

/* The path of each number and word in @result, in order, for g_strfreev(). */
char **result_list_paths(const json_t *result);

/* The same for result_template(). A result may lack those under "worst_hosts". */
char **result_paths(void);

#endif /* CMSTORM_RESULT_H */
