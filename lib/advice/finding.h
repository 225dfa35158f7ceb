/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A check looks at a host and adds what it finds to a diagnosis. It reads no file. */
#ifndef CMSTAT_CHECK_H
#define CMSTAT_CHECK_H

#include "advice/cause.h"
#include "advice/fix.h"
#include "base/error.h"
#include "base/text.h"
#include "model/host.h"

/* A lost connection weighs as much as the repeats of a request that times out. */
#define BLAME_FOR_LOSS 16

enum cmstat_exit {
	CMSTAT_HEALTHY,
	CMSTAT_FINDINGS,
	CMSTAT_CANNOT_TELL = STORM_EXIT_INPUT,
};

/**
 * struct finding - one thing found
 * @cause: what it is
 * @weight: its cause's, unless the evidence is weak
 * @port: where, or NULL for the whole host
 * @id: the first of the listeners or connections that it is about, or NULL
 * @summary: its cause's, unless there is a @doubt
 * @doubt: why this host alone cannot tell that, or NULL
 * @role: whose fault it is
 * @blame: how much of the trouble is this host's doing, in repeated messages
 * @shared: how much of @blame a slow peer, or a lost message, would cause just as well
 * @evidence: sentences with the figures that show it
 * @advice: what to do, or NULL
 * @lines: struct fix_line: the fix, and then what it needs to take effect
 * @hosts: on which hosts they go
 * @cost: what they cost, or NULL
 * @needs_module: only the patched module takes them
 */
struct finding {
	const struct cause_info *cause;
	enum finding_weight weight;
	const struct cm_port *port;
	const struct cm_id *id;
	const char *summary;
	const char *doubt;
	enum finding_role role;
	double blame;
	double shared;
	GPtrArray *evidence;
	char *advice;
	GArray *lines;
	const char *hosts;
	char *cost;
	bool needs_module;
};

/**
 * struct diagnosis - the work of all checks
 * @host: the host that is judged, or NULL for findings that are of no one host
 * @since: whether its counters are differences from a snapshot
 * @findings: struct finding
 * @lossless: its job is known to have lost no message, so one repeat means something
 */
struct diagnosis {
	struct cm_host *host;
	bool since;
	GPtrArray *findings;
	bool lossless;
};

static inline bool finding_is(const struct finding *finding, enum cause cause)
{
	return g_str_equal(finding->cause->id, causes[cause].id);
}

GPtrArray *findings_new(void);
struct finding *finding_add(struct diagnosis *diagnosis, enum cause cause,
			    const struct cm_port *port);
void finding_evidence(struct finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
void finding_advice(struct finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
void finding_cost(struct finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
void finding_line(struct finding *finding, const char *where, const char *format, ...)
	G_GNUC_PRINTF(3, 4);
void finding_withdraw_fix(struct finding *finding, const char *reason);
unsigned int diagnosis_count(const struct diagnosis *diagnosis, enum finding_weight weight);
enum cmstat_exit diagnosis_verdict(const struct diagnosis *diagnosis);

/* The checks. diagnose() runs all the others. */
void diagnose(struct diagnosis *diagnosis);
void check_ids(struct diagnosis *diagnosis);
void check_ports(struct diagnosis *diagnosis);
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
