/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The listeners of a capture, by what they have cost their clients. */
#ifndef CMSTORM_CAPTURE_RANKING_H
#define CMSTORM_CAPTURE_RANKING_H

#include <jansson.h>

#include "advice/capture.h"

GHashTable *ranking_new(void);
void ranking_add(GHashTable *ranking, GHashTable *names, const struct connection *connection,
		 const struct judgement *judgement);
void ranking_print(GHashTable *ranking);
json_t *ranking_json(GHashTable *ranking);

#endif /* CMSTORM_CAPTURE_RANKING_H */
