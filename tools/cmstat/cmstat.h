/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What all parts of cmstat share: exit statuses and ways to print. */
#ifndef CMSTAT_H
#define CMSTAT_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/text.h"
#include "sysfs/snapshot.h"

/* Of every JSON document. It rises only if a key changes its meaning. */
#define CMSTAT_JSON_VERSION SNAPSHOT_VERSION

enum cmstat_exit {
	CMSTAT_HEALTHY,
	CMSTAT_FINDINGS,
	CMSTAT_CANNOT_TELL = STORM_EXIT_INPUT,
};

void cmstat_print_wrapped(const char *lead, const char *text);
const char *cmstat_shorten_list(char *list);
json_t *cmstat_json_document(void);
void cmstat_print_json(json_t *document, bool one_line);

#endif /* CMSTAT_H */
