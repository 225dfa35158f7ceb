/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Many hosts, known by their snapshots, and who among them is at fault. */
#ifndef CMSTAT_FLEET_H
#define CMSTAT_FLEET_H

#include "advice/finding.h"

enum standing {
	STANDING_HEALTHY,
	STANDING_CULPRIT,
	STANDING_VICTIM,
	STANDING_UNKNOWN,
	STANDING_OTHER,		/* its findings are not about connections */
};

/**
 * struct member - one host
 * @name: its short name
 * @source: the name that its file or its lines' label gives it
 * @damage: why its snapshot cannot be read, or NULL
 * @diagnosis: its host is NULL without a snapshot
 * @interrupted: it is missing, or its counters began anew, so it may have lost messages
 * @blame: the sum of its findings'
 * @standing: the verdict on it
 * @sum: the counts of all its ports
 */
struct member {
	char *name;
	char *source;
	char *damage;
	struct diagnosis diagnosis;
	bool interrupted;
	double blame;
	enum standing standing;
	struct cm_port sum;
};

/**
 * struct fleet - the hosts of a job
 * @members: struct member; once judged, the most blamed come first
 * @diagnosis: the findings that are of no one host
 * @sum: the counts of all hosts
 */
struct fleet {
	GPtrArray *members;
	struct diagnosis diagnosis;
	struct cm_port sum;
};

/**
 * struct balance - what all hosts sent, against what all received
 * @lost: messages that reached none of them, and that had to be repeated
 * @lost_in_setup: those of them that are no part of a teardown
 * @only_requests_lost: of what is lost, at most a hundredth is listeners' REPs
 * @lost_rejs: the REJs among them
 * @retries: REQs, REPs and DREQs that were sent again
 * @doubled: duplicates that no host sent
 * @outside: there were connections with hosts that have no snapshot here
 * @sent: all messages
 */
struct balance {
	uint64_t lost;
	uint64_t lost_in_setup;
	bool only_requests_lost;
	uint64_t lost_rejs;
	uint64_t retries;
	uint64_t doubled;
	bool outside;
	uint64_t sent;
};

/* balance.c */
struct balance fleet_balance(struct fleet *fleet);
void fleet_check_balance(struct fleet *fleet, const struct balance *balance);

/* judge.c */
void fleet_judge(struct fleet *fleet);
unsigned int fleet_count(const struct fleet *fleet, enum standing standing);
enum cmstat_exit fleet_verdict(const struct fleet *fleet);

#endif /* CMSTAT_FLEET_H */
