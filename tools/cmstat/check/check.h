/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A check looks at a host and adds what it finds to a diagnosis. It reads no file. */
#ifndef CMSTAT_CHECK_H
#define CMSTAT_CHECK_H

#include "cmstat.h"
#include "sysfs/host.h"

/* A lost connection weighs as much as the repeats of a request that times out. */
#define BLAME_FOR_LOSS 16

enum finding_weight {
	FINDING_NOTE,		/* worth knowing; the host may still be healthy */
	FINDING_UNKNOWN,	/* something could not be seen */
	FINDING_PROBLEM,
	FINDING_WEIGHTS
};

/* The host's part in connections that were slow or lost. */
enum finding_role {
	ROLE_NONE,
	ROLE_VICTIM,
	ROLE_UNCLEAR,	/* only a comparison with its peers can tell */
	ROLE_CULPRIT,
};

/* @where is a file, or "shell". */
struct finding_line {
	const char *where;
	char *text;
};

/**
 * struct finding - one thing found
 * @weight: what it does to the verdict
 * @id: its kind, which scripts rely on
 * @port: where, or NULL for the whole host
 * @summary: what is wrong, in one line
 * @if_culprit: the summary once a comparison has shown that the host is at fault, or NULL
 * @doubt: why this host alone cannot tell that, or NULL
 * @role: whose fault it is
 * @blame: how much of the trouble is this host's doing, in repeated messages
 * @evidence: sentences with the figures that show it
 * @advice: what to do, or NULL
 * @lines: struct finding_line: the fix, and then what it needs to take effect
 * @hosts: on which hosts they go
 * @cost: what they cost, or NULL
 * @needs_module: only the patched module takes them
 */
struct finding {
	enum finding_weight weight;
	const char *id;
	const struct cm_port *port;
	const char *summary;
	const char *if_culprit;
	const char *doubt;
	enum finding_role role;
	double blame;
	GPtrArray *evidence;
	char *advice;
	GArray *lines;
	const char *hosts;
	char *cost;
	bool needs_module;
};

/**
 * struct diagnosis - the work of all checks
 * @host: the patient, or NULL for findings that are of no one host
 * @since: whether its counters are differences from a snapshot
 * @findings: struct finding
 */
struct diagnosis {
	struct cm_host *host;
	bool since;
	GPtrArray *findings;
};

/* finding.c */
GPtrArray *findings_new(void);
struct finding *finding_add(struct diagnosis *diagnosis, enum finding_weight weight,
			    const char *id, const struct cm_port *port, const char *summary);
void finding_evidence(struct finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
void finding_advice(struct finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
void finding_cost(struct finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
void finding_line(struct finding *finding, const char *where, const char *format, ...)
	G_GNUC_PRINTF(3, 4);
void finding_withdraw_fix(struct finding *finding, const char *reason);
unsigned int diagnosis_count(const struct diagnosis *diagnosis, enum finding_weight weight);
enum cmstat_exit diagnosis_verdict(const struct diagnosis *diagnosis);

/* report.c */
extern const char *const verdict_names[], *const finding_role_names[];
void finding_print_body(const struct finding *finding);
void finding_print(const struct finding *finding);
void diagnosis_print(const struct diagnosis *diagnosis);
json_t *findings_json(const struct diagnosis *diagnosis, enum finding_weight weight);
void diagnosis_add_json(const struct diagnosis *diagnosis, json_t *object);

/* The checks. diagnose() runs all the others. */
void diagnose(struct diagnosis *diagnosis);
void check_ports(struct diagnosis *diagnosis);
void report_unused(struct diagnosis *diagnosis, const char *evidence);
void check_client(struct diagnosis *diagnosis, const struct cm_port *port);
void check_listener(struct diagnosis *diagnosis, const struct cm_port *port);
void check_rejections(struct diagnosis *diagnosis, const struct cm_port *port);
bool cm_cannot_load(const struct cm_host *host);
void check_loaded(struct diagnosis *diagnosis);
void check_setup(struct diagnosis *diagnosis);
void check_roce_mtu(struct diagnosis *diagnosis);
void check_regions(struct diagnosis *diagnosis);
void check_smc(struct diagnosis *diagnosis);

#endif /* CMSTAT_CHECK_H */
