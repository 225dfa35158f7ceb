/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A check looks at a host and adds what it finds to a diagnosis. */
#ifndef CMSTAT_CHECK_H
#define CMSTAT_CHECK_H

#include "cmstat.h"
#include "sysfs/host.h"

enum finding_weight {
	FINDING_NOTE,		/* worth knowing; the host may still be healthy */
	FINDING_UNKNOWN,	/* something could not be seen */
	FINDING_PROBLEM,
};

/**
 * struct finding - one thing found
 * @weight: what it does to the verdict
 * @id: its kind, which scripts rely on
 * @port: where, or NULL for the whole host
 * @summary: what is wrong, in one line
 * @evidence: sentences with the figures that show it
 * @advice: what to do, or NULL
 * @line: the line to set or to run, or NULL
 * @where: where that line goes
 */
struct finding {
	enum finding_weight weight;
	const char *id;
	const struct cm_port *port;
	const char *summary;
	GPtrArray *evidence;
	char *advice;
	char *line;
	const char *where;
};

/**
 * struct diagnosis - the work of all checks
 * @host: the patient
 * @since: whether its counters are differences from a snapshot
 * @findings: struct finding
 */
struct diagnosis {
	struct cm_host *host;
	bool since;
	GPtrArray *findings;
};

GPtrArray *findings_new(void);
struct finding *finding_add(struct diagnosis *diagnosis, enum finding_weight weight,
			    const char *id, const struct cm_port *port, const char *summary);
void finding_evidence(struct finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
void finding_advice(struct finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
void finding_line(struct finding *finding, const char *where, const char *format, ...)
	G_GNUC_PRINTF(3, 4);
void finding_option(struct finding *finding, enum cm_parameter parameter, int value);
enum cmstat_exit diagnosis_verdict(const struct diagnosis *diagnosis);
void diagnosis_print(const struct diagnosis *diagnosis);
json_t *diagnosis_json(const struct diagnosis *diagnosis);

void check_traffic(struct diagnosis *diagnosis);
void check_setup(struct diagnosis *diagnosis);
void check_roce_mtu(struct diagnosis *diagnosis);
void check_regions(struct diagnosis *diagnosis);
void check_smc(struct diagnosis *diagnosis);

#endif /* CMSTAT_CHECK_H */
