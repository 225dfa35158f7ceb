/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* How cmstat prints. */
#ifndef CMSTAT_H
#define CMSTAT_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "advice/capture.h"
#include "advice/fleet/fleet.h"
#include "input/sysfs/snapshot.h"

/* Of every JSON document. It rises only if a key changes its meaning. */
#define CMSTAT_JSON_VERSION SNAPSHOT_VERSION

/* output.c */
void cmstat_print_wrapped(const char *lead, const char *text);
void cmstat_print_json(json_t *object, bool one_line);

/* findings.c */
extern const char *const verdict_names[], *const finding_role_names[];
void finding_print_body(const struct finding *finding);
void finding_print(const struct finding *finding);
void diagnosis_print(const struct diagnosis *diagnosis);
json_t *findings_json(const struct diagnosis *diagnosis, enum finding_weight weight);
json_t *diagnosis_json(const struct diagnosis *diagnosis);

/* fleet.c */
void fleet_print(const struct fleet *fleet);
json_t *fleet_json(const struct fleet *fleet);

/* connection.c: a connection of a capture or a trace */
extern const char *const connection_outcome_names[OUTCOMES];
json_t *connection_json(const struct connection *connection, const struct judgement *judgement,
			double start_s);

/* ranking.c */
GHashTable *ranking_new(void);
void ranking_add(GHashTable *ranking, GHashTable *names, const struct connection *connection,
		 const struct judgement *judgement);
void ranking_print(GHashTable *ranking);
json_t *ranking_json(GHashTable *ranking);

#endif /* CMSTAT_H */
