/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A connection of a capture or a trace, as JSON. */
#ifndef PRINT_CONNECTION_H
#define PRINT_CONNECTION_H

#include <jansson.h>

#include "advice/capture.h"

extern const char *const connection_outcome_names[OUTCOMES];

json_t *connection_json(const struct connection *connection, const struct judgement *judgement,
			double start_s);

#endif
