/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The plain keys of a snapshot. One table for each object serves writing and reading. */
#ifndef CMSTORM_SYSFS_FIELDS_H
#define CMSTORM_SYSFS_FIELDS_H

#include <jansson.h>
#include <stddef.h>

/* A table ends in one without a key. What is not known is null in the JSON. */
struct field {
	const char *key;
	enum { FIELD_TEXT, FIELD_TEXTS, FIELD_NUMBER, FIELD_FLAG } type;
	size_t offset;
};

/* The first two are of a struct cm_host, then struct cm_port and struct module_option. */
extern const struct field host_fields[], setup_fields[], port_fields[], option_fields[];
/* Of a struct process, and then of a struct cm_id: any, a listener and a connection. */
extern const struct field process_fields[], id_fields[], listener_fields[], connection_fields[];

void fields_write(json_t *object, const struct field *fields, const void *record);
const char *fields_read(const json_t *object, const struct field *fields, void *record);

#endif /* CMSTORM_SYSFS_FIELDS_H */
