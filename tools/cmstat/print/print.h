/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* How cmstat prints. */
#ifndef CMSTAT_H
#define CMSTAT_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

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

#endif /* CMSTAT_H */
