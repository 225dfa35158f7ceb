/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The table of a result's keys, from which its JSON, its CSV and [expect] are made. */
#ifndef MODEL_RESULT_FIELDS_H
#define MODEL_RESULT_FIELDS_H

#include "model/result.h"

/**
 * struct result_field - one key. The table ends in one without a path.
 * @path: such as "mads.req" or "worst_hosts.0.host"
 * @offset: in struct result
 * @type: of its value. All but a word are doubles.
 * @simulated: only the simulator can know it
 * @of_service: each service has it too
 * @worst: it is there if so many worst hosts are. Lists of keys have only the first host's.
 */
struct result_field {
	const char *path;
	size_t offset;
	enum { RESULT_COUNT, RESULT_SECONDS, RESULT_WORD } type;
	bool simulated;
	bool of_service;
	unsigned int worst;
};

extern const struct result_field result_fields[];

#define for_each_result_field(field) \
	for (const struct result_field *field = result_fields; field->path; field++)

/* NULL, with the nearest path in @error, if there is none. */
const struct result_field *result_field_find(const char *path, GError **error);

/* A figure's value, or NAN; and a word's, or NULL. */
double result_figure(const struct result *result, const struct result_field *field);
const char *result_word(const struct result *result, const struct result_field *field);

/* Each returns a new reference: a field's value, and what --json prints. */
json_t *result_field_json(const struct result *result, const struct result_field *field);
json_t *result_json(const struct result *result);

/* For result_free(). What @json lacks is unknown. */
struct result *result_from_json(json_t *json);

/* Makes a result that of a real run. */
void result_forget_simulated(struct result *result);

#endif
