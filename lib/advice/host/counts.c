// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>

#include <rdma/iba_time.h>

#include "advice/host/counts.h"

/* One stray repeat, or fewer than one in twenty, is ordinary loss. */
#define MIN_REPEATS 2
#define REPEAT_SHARE 20

/**
 * port_tally - work out a port's connections
 * @port: the port
 *
 * Return: the figures.
 */
struct port_tally port_tally(const struct cm_port *port)
{
	uint64_t rejs_out = port->count[CM_SENT][CM_REJ], rejs_in = port->count[CM_RECEIVED][CM_REJ];
	uint64_t connected = first_sent(port, CM_RTU), confirmed = first_received(port, CM_RTU);
	/* A duplicate of a request that has ended draws a REJ as well. */
	uint64_t first_rejs_out = excess(rejs_out, port->count[CM_DUPLICATES][CM_REQ]);
	struct port_tally tally = {
		.requests = first_sent(port, CM_REQ),
		.offered = first_received(port, CM_REQ),
		.accepted = first_sent(port, CM_REP),
	};
	uint64_t not_up = excess(tally.offered, confirmed);

	tally.lost = excess(tally.requests, connected);
	tally.withdrawn = MIN(tally.lost, excess(first_rejs_out, not_up));
	tally.rejected = MIN(tally.lost - tally.withdrawn, rejs_in);
	tally.timed_out = tally.lost - tally.withdrawn - tally.rejected;
	tally.unconfirmed = excess(MIN(tally.accepted, tally.offered),
				   port->count[CM_RECEIVED][CM_RTU]);
	tally.refused = MIN(tally.offered, excess(first_rejs_out, tally.lost));
	tally.abandoned = MIN(not_up, excess(rejs_in, tally.lost));

	/* Each of a crossing pair's hosts ends up with the other request. */
	tally.crossing = (rejs_in || rejs_out) && rejs_in == tally.lost &&
			 rejs_out == excess(tally.offered, tally.accepted) &&
			 rejs_in <= tally.accepted && rejs_out <= connected;
	return tally;
}

/**
 * weigh_repeats - whether retries or duplicates are many
 * @diagnosis: says over what time they were counted
 * @repeats: how many there are
 * @messages: among how many messages
 *
 * Return: FINDING_NOTE if they are not worth a word; FINDING_UNKNOWN if there are enough to end
 * a connection, but they may be of any time since the boot.
 */
enum finding_weight weigh_repeats(const struct diagnosis *diagnosis, uint64_t repeats,
				  uint64_t messages)
{
	if (repeats && diagnosis->lossless && diagnosis->since)
		return FINDING_PROBLEM;
	if (repeats >= (diagnosis->lossless ? 1 : MIN_REPEATS) && repeats * REPEAT_SHARE >= messages)
		return FINDING_PROBLEM;
	if (repeats < IBA_CM_MAX_RETRIES)
		return FINDING_NOTE;
	return diagnosis->since ? FINDING_PROBLEM : FINDING_UNKNOWN;
}

/**
 * cite_share - give a message's repeats as evidence, if it has any
 * @finding: a finding of a port
 * @repeats: CM_RETRIES or CM_DUPLICATES; each follows the group that it is part of
 * @message: the message
 */
void cite_share(struct finding *finding, enum cm_group repeats, enum cm_message message)
{
	const char *name = cm_message_labels[message];
	uint64_t part = finding->port->count[repeats][message];
	uint64_t whole = MAX(finding->port->count[repeats - 1][message], part);

	if (part)
		finding_evidence(finding, "%" PRIu64 " of %" PRIu64 " %ss %s were %s (%.*f %%).",
				 part, whole, name, cm_groups[repeats - 1].name,
				 cm_groups[repeats].name, part * 100 < whole ? 2 : 0,
				 100.0 * (double)part / (double)whole);
}

/**
 * report_diluted - say that repeats are too old, or too few, to be judged
 * @diagnosis: gets the finding
 * @port: the port
 * @repeats: CM_RETRIES or CM_DUPLICATES
 *
 * Return: the finding.
 */
struct finding *report_diluted(struct diagnosis *diagnosis, const struct cm_port *port,
			       enum cm_group repeats)
{
	static const enum cm_message repeated[] = { CM_REQ, CM_REP, CM_DREQ, CM_SIDR_REQ };
	struct finding *finding;

	finding = finding_add(diagnosis,
			      repeats == CM_RETRIES ? CAUSE_PEERS_WERE_SLOW : CAUSE_HOST_WAS_SLOW, port);
	for (size_t i = 0; i < G_N_ELEMENTS(repeated); i++)
		cite_share(finding, repeats, repeated[i]);
	return finding;
}
