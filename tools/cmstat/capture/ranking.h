/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The listeners of a capture, by what they have cost their clients. */
#ifndef CMSTAT_RANKING_H
#define CMSTAT_RANKING_H

#include "capture/trace.h"

struct ranking;

struct ranking *ranking_new(GHashTable *names);
void ranking_free(struct ranking *ranking);
void ranking_add(struct ranking *ranking, const struct connection *connection,
		 const struct verdict *verdict);
void ranking_print(struct ranking *ranking);
json_t *ranking_json(struct ranking *ranking);

#endif /* CMSTAT_RANKING_H */
