// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Tells the hosts that caused the trouble from those that suffered it. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "advice/host/advise.h"
#include "advice/host/counts.h"
#include "advice/fleet/fleet.h"
#include "base/numbers.h"

/* A victim of one slow host has a small part of the repeats that this host has. */
#define SHARE_OF_THE_WORST 0.6
#define MOST_OF_ALL 0.75
#define FAR_ABOVE 4

static struct member *member_at(const struct fleet *fleet, guint index)
{
	return fleet->members->pdata[index];
}

static struct finding *find_cause(const struct member *member, enum cause cause)
{
	const GPtrArray *findings = member->diagnosis.findings;

	for (guint i = 0; i < findings->len; i++)
		if (finding_is(findings->pdata[i], cause))
			return findings->pdata[i];
	return NULL;
}

/* The strongest role among a member's problems. */
static enum finding_role role_of(const struct member *member)
{
	enum finding_role role = ROLE_NONE;

	for (guint i = 0; i < member->diagnosis.findings->len; i++) {
		const struct finding *finding = member->diagnosis.findings->pdata[i];

		if (finding->weight == FINDING_PROBLEM)
			role = MAX(role, finding->role);
	}
	return role;
}

/* A host that the job did not use is no finding, unless it used none. */
static void diagnose_members(struct fleet *fleet, bool lossless)
{
	bool used = false, seen = false;

	for (guint i = 0; i < fleet->members->len; i++) {
		struct member *member = member_at(fleet, i);

		if (member->interrupted)
			continue;
		member->diagnosis.lossless = lossless;
		diagnose(&member->diagnosis);
		seen = true;
		used |= !find_cause(member, CAUSE_CM_UNUSED);
	}
	for (guint i = 0; i < fleet->members->len; i++) {
		struct finding *unused = find_cause(member_at(fleet, i), CAUSE_CM_UNUSED);

		if (unused)
			unused->weight = FINDING_NOTE;
	}
	if (seen && !used)
		finding_evidence(finding_add(&fleet->diagnosis, CAUSE_CM_UNUSED, NULL),
				 "No host sent or received a connection request.");
}

/* The sums over all hosts overrule some of what one host's counters suggest. */
static void revise(struct member *member, const struct balance *balance)
{
	for (guint i = 0; i < member->diagnosis.findings->len; i++) {
		struct finding *finding = member->diagnosis.findings->pdata[i];
		bool of_duplicates = finding_is(finding, CAUSE_HOST_SLOW) ||
				     finding_is(finding, CAUSE_BACKLOG);

		if (of_duplicates && balance->doubled && !balance->retries)
			finding->weight = FINDING_NOTE;
	}
}

/*
 * Where messages are lost, a longer wait costs time, so it is only for the culprits. And where
 * replies are lost too, a victim is wrong about the listeners' receive queues.
 */
static void withdraw_fixes(struct member *member, const struct balance *balance)
{
	for (guint i = 0; i < member->diagnosis.findings->len; i++) {
		struct finding *finding = member->diagnosis.findings->pdata[i];

		if (member->standing == STANDING_CULPRIT && finding->role != ROLE_VICTIM)
			continue;
		if ((finding->role != ROLE_NONE && finding->needs_module) ||
		    (finding->role == ROLE_VICTIM && finding->lines->len &&
		     !balance->only_requests_lost))
			finding_withdraw_fix(finding,
					     "The job lost messages or connections, and this host's counters do not show the fix.");
	}
}

/* A host that has rebooted uses its QP numbers again, and its peers reject those as stale. */
static uint64_t stale_rejs(const struct fleet *fleet)
{
	uint64_t count = 0;

	for (guint i = 0; i < fleet->members->len; i++) {
		const struct member *member = member_at(fleet, i);
		const struct cm_host *host = member->interrupted ? member->diagnosis.host : NULL;

		for (guint port = 0; host && port < host->ports->len; port++)
			count += port_tally(host->ports->pdata[port]).rejected;
	}
	return count;
}

/* Returns whether a host that was out of reach explains the lost messages. */
static bool blame_outages(struct fleet *fleet, double lost)
{
	bool explained = false;

	for (guint i = 0; lost && i < fleet->members->len; i++) {
		struct member *member = member_at(fleet, i);
		struct finding *outage = find_cause(member, CAUSE_PORT_DOWN) ?: find_cause(member, CAUSE_LINK_FLAPPED);

		if (!outage && !member->interrupted && member->diagnosis.host->module == MODULE_ABSENT) {
			outage = finding_add(&member->diagnosis, CAUSE_CM_UNLOADED, NULL);
			finding_line(outage, "shell", "modprobe rdma_ucm");
		}
		explained |= outage || member->interrupted;
		if (!outage)
			continue;
		outage->weight = FINDING_PROBLEM;
		outage->role = ROLE_CULPRIT;
		outage->blame = lost + 1;
	}
	return explained;
}

static int by_blame(const void *a, const void *b)
{
	const struct member *one = *(struct member *const *)a, *other = *(struct member *const *)b;

	return COMPARE(other->blame, one->blame) ?: strverscmp(one->name, other->name);
}

static int by_own_blame(const void *a, const void *b)
{
	const struct finding *one = *(struct finding *const *)a, *other = *(struct finding *const *)b;

	return COMPARE(other->blame, one->blame);
}

static bool any_has(const struct fleet *fleet, enum cause cause)
{
	for (guint i = 0; i < fleet->members->len; i++)
		if (find_cause(member_at(fleet, i), cause))
			return true;
	return false;
}

/* REJs that may be of crossing requests count only if requests were rejected by an unknown host. */
static void rank(struct fleet *fleet)
{
	bool count_crossed = any_has(fleet, CAUSE_REJECTED) && !any_has(fleet, CAUSE_HOST_REJECTS);

	for (guint i = 0; i < fleet->members->len; i++) {
		struct member *member = member_at(fleet, i);
		GPtrArray *findings = member->diagnosis.findings;

		for (guint each = 0; each < findings->len; each++) {
			struct finding *finding = findings->pdata[each];

			if (finding->weight == FINDING_NOTE && !count_crossed)
				finding->blame = 0;
			member->blame += finding->blame;
		}
		g_ptr_array_sort(findings, by_own_blame);
	}
	g_ptr_array_sort(fleet->members, by_blame);
}

/**
 * struct noise - what explains some blame, without any host's being slow
 * @shared: of that which a peer may have caused: lost and doubled messages
 * @duplicates: of duplicates: doubled messages
 * @rejections: of REJs: those that were lost, or were for a host that has rebooted
 */
struct noise {
	double shared, duplicates, rejections;
};

/* Whether a host's own counters show its fault, whatever its peers and the fabric did. */
static bool is_proven(const struct member *member, const struct noise *noise)
{
	for (guint i = 0; i < member->diagnosis.findings->len; i++) {
		const struct finding *finding = member->diagnosis.findings->pdata[i];
		double floor = finding_is(finding, CAUSE_HOST_REJECTS) ? noise->rejections :
									 noise->duplicates;

		if (finding->weight == FINDING_PROBLEM && finding->role == ROLE_CULPRIT &&
		    (finding->blame - finding->shared > floor || !finding->blame))
			return true;
	}
	return false;
}

static const struct cause_info *main_cause(const struct member *member)
{
	return ((const struct finding *)member->diagnosis.findings->pdata[0])->cause;
}

/*
 * Both ends of a connection count its trouble, so a culprit has as much as all its victims. The
 * hosts after the worst are culprits too if they have the same trouble, leave room for victims,
 * and come close to the worst or stand far above the rest.
 */
static guint count_worst(const struct fleet *fleet, const struct noise *noise)
{
	const struct member *worst = member_at(fleet, 0);
	guint hosts = fleet->members->len, count = 0;
	double theirs = 0, all = 0;

	for (guint i = 0; i < hosts; i++)
		all += member_at(fleet, i)->blame;
	for (guint i = 0; i < hosts; i++) {
		const struct member *member = member_at(fleet, i);
		double next = i + 1 < hosts ? member_at(fleet, i + 1)->blame : 0;
		bool close = member->blame >= SHARE_OF_THE_WORST * worst->blame;

		if (member->blame < 1 || member->blame <= noise->shared ||
		    main_cause(member) != main_cause(worst))
			break;
		theirs += member->blame;
		if (i && theirs > all * MOST_OF_ALL)
			return close ? is_proven(worst, noise) : count;
		if (close || (next && member->blame >= FAR_ABOVE * next))
			count = i + 1;
	}
	return count == 1 && hosts > 1 && member_at(fleet, 1)->blame == worst->blame ? 0 : count;
}

static enum standing find_standing(struct member *member, bool culprit)
{
	if (culprit) {
		((struct finding *)member->diagnosis.findings->pdata[0])->weight = FINDING_PROBLEM;
		return STANDING_CULPRIT;
	}
	if (role_of(member) != ROLE_NONE)
		return STANDING_VICTIM;
	if (diagnosis_count(&member->diagnosis, FINDING_UNKNOWN))
		return STANDING_UNKNOWN;
	return diagnosis_count(&member->diagnosis, FINDING_PROBLEM) ? STANDING_OTHER :
								      STANDING_HEALTHY;
}

/*
 * A library that keeps one of two crossing requests does so on every host. So REJs are no such
 * thing if they come from one host, while the others connect among themselves and reject nothing.
 */
static void blame_sole_rejecter(struct fleet *fleet)
{
	uint64_t rejs = fleet->sum.count[CM_SENT][CM_REJ];

	for (guint i = 0; rejs > 1 && i < fleet->members->len; i++) {
		const struct cm_port *own = &member_at(fleet, i)->sum;
		struct finding *crossed = find_cause(member_at(fleet, i), CAUSE_CROSSED), *finding;

		if (!crossed || own->count[CM_SENT][CM_REJ] < rejs ||
		    2 * rejs < first_received(own, CM_REQ) ||
		    first_sent(&fleet->sum, CM_REP) <= first_sent(own, CM_REP) + first_sent(own, CM_RTU))
			continue;
		finding = finding_add(&member_at(fleet, i)->diagnosis, CAUSE_HOST_REJECTS, crossed->port);
		finding->blame = (double)(BLAME_FOR_LOSS * rejs);
		finding_evidence(finding, "It sent all %" PRIu64 " REJs of the job.", rejs);
	}
}

/* A port that went down after the job's connections were made has harmed none of them. */
static void excuse_ports(struct fleet *fleet)
{
	for (guint i = 0; i < fleet->members->len; i++) {
		struct finding *down = find_cause(member_at(fleet, i), CAUSE_PORT_DOWN);
		const struct cm_port *own = &member_at(fleet, i)->sum;

		if (down && cm_port_made_connections(own))
			down->role = ROLE_NONE;
	}
}

static enum cause find_doubt(const struct fleet *fleet, bool trouble, bool outage)
{
	if (fleet_count(fleet, STANDING_CULPRIT))
		return CAUSE_NONE;
	if (outage || trouble)
		return outage ? CAUSE_CULPRIT_UNSEEN : CAUSE_UNEXPLAINED;
	if (any_has(fleet, CAUSE_CROSSED))
		return CAUSE_ONLY_CROSSED;
	return fleet->sum.count[CM_RECEIVED][CM_SIDR_REP] ? CAUSE_SIDR_UNSEEN : CAUSE_NONE;
}

/**
 * fleet_judge - diagnose each host, and rank them
 * @fleet: from fleet_load()
 */
void fleet_judge(struct fleet *fleet)
{
	struct balance balance = fleet_balance(fleet);
	uint64_t stale = stale_rejs(fleet);
	const struct noise noise = {
		.shared = (double)(balance.lost_in_setup + balance.doubled +
				   BLAME_FOR_LOSS * (balance.lost_rejs + stale)),
		.duplicates = (double)balance.doubled,
		.rejections = (double)(BLAME_FOR_LOSS * (balance.lost_rejs + stale)),
	};
	bool trouble = false, lossy = port_tally(&fleet->sum).lost, outage;
	guint worst;
	enum cause doubt;

	diagnose_members(fleet, !balance.lost_in_setup && !balance.doubled);
	blame_sole_rejecter(fleet);
	if (!balance.lost)
		excuse_ports(fleet);
	for (guint i = 0; i < fleet->members->len; i++) {
		revise(member_at(fleet, i), &balance);
		trouble |= role_of(member_at(fleet, i)) != ROLE_NONE;
	}
	outage = trouble && (blame_outages(fleet, balance.lost ? noise.shared + 1 : 0) || stale);
	if (outage || !trouble)
		balance.lost = 0;
	if (outage || (!trouble && balance.retries))
		balance.doubled = 0;
	fleet_check_balance(fleet, &balance);
	rank(fleet);
	worst = count_worst(fleet, &noise);
	for (guint i = 0; i < fleet->members->len; i++) {
		struct member *member = member_at(fleet, i);

		member->standing =
			find_standing(member, trouble && (i < worst || is_proven(member, &noise)));
		if (noise.shared || balance.lost || lossy)
			withdraw_fixes(member, &balance);
	}
	doubt = find_doubt(fleet, trouble, outage);
	if (doubt)
		finding_add(&fleet->diagnosis, doubt, NULL);
}

/**
 * fleet_count - count hosts
 * @fleet: a fleet that is judged
 * @standing: which to count
 *
 * Return: their number.
 */
unsigned int fleet_count(const struct fleet *fleet, enum standing standing)
{
	unsigned int count = 0;

	for (guint i = 0; i < fleet->members->len; i++)
		count += member_at(fleet, i)->standing == standing;
	return count;
}

/**
 * fleet_verdict - sum up
 * @fleet: a fleet that is judged
 *
 * Return: the exit status, as that of one host.
 */
enum cmstat_exit fleet_verdict(const struct fleet *fleet)
{
	enum cmstat_exit verdict = diagnosis_verdict(&fleet->diagnosis);

	for (guint i = 0; i < fleet->members->len && verdict != CMSTAT_FINDINGS; i++)
		verdict = diagnosis_verdict(&member_at(fleet, i)->diagnosis) ?: verdict;
	return verdict;
}
