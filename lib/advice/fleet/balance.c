// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* No host counts a message that never reaches its CM. The sums over all hosts show it. */
#include <inttypes.h>

#include "base/hostlist.h"
#include "advice/host/advise.h"
#include "advice/host/counts.h"
#include "advice/fleet/fleet.h"

#define LEAST_REPEATS 8
#define STANDS_OUT 1.8

static void add_host(struct cm_port *sum, const struct cm_host *host)
{
	for (guint i = 0; host && i < host->ports->len; i++) {
		const struct cm_port *port = host->ports->pdata[i];

		for (int group = 0; group < CM_GROUPS; group++)
			for (int message = 0; message < CM_MESSAGES; message++)
				sum->count[group][message] += port->count[group][message];
	}
}

static const struct cm_port *add_up(struct fleet *fleet)
{
	for (guint i = 0; i < fleet->members->len; i++) {
		struct member *member = fleet->members->pdata[i];

		add_host(&member->sum, member->diagnosis.host);
		add_host(&fleet->sum, member->diagnosis.host);
	}
	return &fleet->sum;
}

static uint64_t repeats_of(const struct cm_port *sum)
{
	const uint64_t *retries = sum->count[CM_RETRIES];

	return retries[CM_REQ] + retries[CM_REP] + retries[CM_DREQ] + retries[CM_SIDR_REQ];
}

/**
 * fleet_balance - set what all hosts sent against what they received
 * @fleet: the hosts; it and each of them get their sum
 *
 * Return: what does not add up.
 */
struct balance fleet_balance(struct fleet *fleet)
{
	const struct cm_port *sum = add_up(fleet);
	const uint64_t *sent = sum->count[CM_SENT], *received = sum->count[CM_RECEIVED];
	const uint64_t *retries = sum->count[CM_RETRIES], *duplicates = sum->count[CM_DUPLICATES];
	uint64_t missing = 0, to_outside, from_outside;
	struct balance balance = {};

	/* A connection to a host elsewhere leaves a REQ and an RTU over; one from there, its answers. */
	to_outside = excess(first_sent(sum, CM_RTU), first_sent(sum, CM_REP));
	from_outside = excess(received[CM_REQ], 2 * sent[CM_REQ]) ?:
		       excess(first_received(sum, CM_RTU), 2 * sent[CM_RTU]);
	for (int message = 0; message < CM_MESSAGES; message++)
		if (!from_outside || message == CM_REQ || message == CM_RTU)
			missing += excess(sent[message], received[message]);
	missing = excess(missing, 2 * to_outside + excess(received[CM_DREP], sent[CM_DREP]) +
			 excess(first_sent(sum, CM_REP), first_sent(sum, CM_REQ)));

	balance.outside = to_outside || from_outside;
	balance.lost = MIN(missing, cm_port_total(sum, CM_RETRIES) + port_tally(sum).lost);
	balance.lost_in_setup = MIN(excess(missing, excess(sent[CM_DREQ], received[CM_DREQ])),
				    retries[CM_REQ] + retries[CM_REP] + retries[CM_SIDR_REQ] +
				    port_tally(sum).lost);
	balance.lost_rejs = MIN(balance.lost, excess(sent[CM_REJ], received[CM_REJ]));
	balance.only_requests_lost = sent[CM_REP] && 100 * excess(sent[CM_REP], received[CM_REP]) <=
						     excess(sent[CM_REQ], received[CM_REQ]);
	balance.sent = cm_port_total(sum, CM_SENT);
	balance.retries = repeats_of(sum);

	/* Where most requests have no sender here, nor need their duplicates have one. */
	if (received[CM_REQ] + received[CM_SIDR_REQ] <= 2 * (sent[CM_REQ] + sent[CM_SIDR_REQ]))
		balance.doubled = excess(duplicates[CM_REQ] + duplicates[CM_REP] +
					 duplicates[CM_SIDR_REQ], balance.retries);
	return balance;
}

/* A receive queue overflows only once it has been filled. */
static bool may_have_overflowed(const struct member *member)
{
	const struct cm_host *host = member->diagnosis.host;

	return host && cm_port_total(&member->sum, CM_RECEIVED) >= (uint64_t)recv_queue_size(host);
}

/* Duplicates may mean that the queue is slow already, and a longer one would be slower. */
static bool has_duplicates(const struct member *member)
{
	return member->sum.count[CM_DUPLICATES][CM_REQ] || member->sum.count[CM_DUPLICATES][CM_REP];
}

static void cite_lost(struct finding *finding, const struct balance *balance)
{
	finding_evidence(finding, "%" PRIu64 " of the %" PRIu64 " messages that all hosts sent reached none of them.",
			 balance->lost, balance->sent);
}

static void blame_ring(struct member *member, const struct balance *balance)
{
	struct finding *finding = finding_add(&member->diagnosis, CAUSE_RING, NULL);

	finding->blame = (double)(BLAME_FOR_LOSS * balance->lost);
	cite_lost(finding, balance);
	finding_evidence(finding,
			 "Nearly all were requests, and only this host received enough to fill a queue.");
	if (!has_duplicates(member))
		advise_recv_queue(finding, member->diagnosis.host, "this host");
}

/*
 * A host that loses what it is sent repeats many of its own messages, while each of its peers
 * repeats only those for that host. Returns NULL unless one host stands out so.
 */
static struct member *find_loser(const struct fleet *fleet, const struct balance *balance)
{
	struct member *worst = NULL;
	double most = 0, second = 0, its_sent = 0;

	for (guint i = 0; i < fleet->members->len; i++) {
		struct member *member = fleet->members->pdata[i];
		double repeats = (double)excess(repeats_of(&member->sum), member->sum.count[CM_RECEIVED][CM_MRA]);

		second = MAX(second, MIN(repeats, most));
		if (repeats > most) {
			most = repeats;
			its_sent = (double)cm_port_total(&member->sum, CM_SENT);
			worst = member;
		}
	}
	if (most < LEAST_REPEATS || most < STANDS_OUT * second || 2 * (double)balance->lost < most ||
	    most / its_sent < STANDS_OUT * ((double)balance->retries - most) /
			      ((double)balance->sent - its_sent))
		return NULL;
	return worst;
}

static void report_lost(struct fleet *fleet, const struct balance *balance)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	g_autofree char *folded = NULL;
	struct member *suspect = NULL, *loser = find_loser(fleet, balance);
	struct finding *finding;
	bool slow = !balance->only_requests_lost;

	for (guint i = 0; i < fleet->members->len; i++) {
		struct member *member = fleet->members->pdata[i];

		if (may_have_overflowed(member)) {
			g_ptr_array_add(names, member->name);
			suspect = member;
			slow |= has_duplicates(member);
		}
	}
	if (suspect && names->len == 1 && balance->only_requests_lost && !balance->outside) {
		blame_ring(suspect, balance);
		return;
	}
	if (loser) {
		finding = finding_add(&loser->diagnosis, CAUSE_LOST_HERE, NULL);
		finding->blame = (double)(BLAME_FOR_LOSS * balance->lost);
		cite_lost(finding, balance);
		finding_evidence(finding, "It has repeated far more of its messages than any other host.");
		return;
	}
	finding = finding_add(&fleet->diagnosis, CAUSE_MADS_LOST, NULL);
	cite_lost(finding, balance);
	finding_advice(finding,
		       "Or they go to hosts that have no snapshot here: add those of the job's other peers, such as storage servers. \"cmstat trace\" on a client names the peers that do not answer.");
	if (!suspect)
		return;
	folded = hostlist_fold(names);
	finding_evidence(finding, "These received enough to overflow a receive queue: %s.",
			 hostlist_shorten(folded));
	finding_advice(finding, "If one of those does overflow: %s", causes[CAUSE_RING].fix);
	if (!slow)
		advise_recv_queue(finding, suspect->diagnosis.host, "the hosts that received that much");
}

/**
 * fleet_check_balance - report the messages that were lost or doubled on their way
 * @fleet: gets the findings, or one of its members does
 * @balance: from fleet_balance(), less what a host that was down explains
 */
void fleet_check_balance(struct fleet *fleet, const struct balance *balance)
{
	struct finding *finding;

	if (balance->lost)
		report_lost(fleet, balance);
	if (!balance->doubled)
		return;
	finding = finding_add(&fleet->diagnosis, CAUSE_MADS_DOUBLED, NULL);
	finding_evidence(finding, "Hosts received %" PRIu64 " more duplicates than they sent retries.",
			 balance->doubled);
}
