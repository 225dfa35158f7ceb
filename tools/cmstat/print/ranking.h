/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The listeners of a capture, by what they have cost their clients. */
#ifndef CMSTORM_CAPTURE_RANKING_H
#define CMSTORM_CAPTURE_RANKING_H

#include <jansson.h>

#include "advice/capture.h"

struct ranking;

struct ranking *ranking_new(GHashTable *names);
void ranking_free(struct ranking *ranking);
void ranking_add(struct ranking *ranking, const struct connection *connection,
		 const struct judgement *judgement);
void ranking_print(struct ranking *ranking);
json_t *ranking_json(struct ranking *ranking);

#endif /* CMSTORM_CAPTURE_RANKING_H */
