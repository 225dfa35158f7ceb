// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Connections that one side ended with a REJ. No counter holds the reason. */
#include <inttypes.h>

#include "check/tally.h"

#define TAKE_A_CAPTURE "No counter holds a REJ's reason: take a capture, and run \"cmstat capture\" on it."

static void note_crossing(struct diagnosis *diagnosis, const struct cm_port *port,
			  const struct port_tally *tally)
{
	struct finding *finding;

	finding = finding_add(diagnosis, FINDING_NOTE, "requests-crossed", port,
			      "some requests were rejected, as is usual where they cross");
	finding->role = ROLE_UNCLEAR;
	finding->blame = shared_blame(port->count[CM_SENT][CM_REJ], tally->offered);
	finding_evidence(finding,
			 "It sent %" PRIu64 " REJs and received %" PRIu64 ", and has a connection in the other direction for each.",
			 port->count[CM_SENT][CM_REJ], tally->rejected);
	finding_advice(finding,
		       "libfabric's ofi_rxm and Lustre keep one of two requests that cross. If the job uses neither, they are lost connections. " TAKE_A_CAPTURE);
}

static void report_rejected(struct diagnosis *diagnosis, const struct cm_port *port,
			    const struct port_tally *tally)
{
	struct finding *finding;

	finding = finding_add(diagnosis, FINDING_PROBLEM, "requests-rejected", port,
			      tally->lost == tally->requests ? "no request came up: peers reject them" :
							       "peers reject requests");
	finding->role = ROLE_VICTIM;
	finding_evidence(finding,
			 "%" PRIu64 " of %" PRIu64 " requests did not come up, and %" PRIu64 " REJs were received.",
			 tally->lost, tally->requests, port->count[CM_RECEIVED][CM_REJ]);
	finding_advice(finding,
		       "No timeout helps. Most often nothing listens on that port yet, or the program refuses the client. " TAKE_A_CAPTURE);
}

static void report_withdrawn(struct diagnosis *diagnosis, const struct cm_port *port,
			     const struct port_tally *tally)
{
	struct finding *finding;

	finding = finding_add(diagnosis, FINDING_PROBLEM, "requests-withdrawn", port,
			      "a program here withdraws its requests");
	finding->role = ROLE_UNCLEAR;
	finding->blame = shared_blame(tally->withdrawn, tally->requests + tally->offered);
	finding_evidence(finding, "This host withdrew %" PRIu64 " of %" PRIu64 " requests%s.",
			 tally->withdrawn, tally->requests,
			 port->count[CM_RETRIES][CM_REQ] ? "" : " before any retry");
	finding_advice(finding,
		       "The program has a deadline of its own, or it exited, or it refused the replies. No CM timeout and no MRA helps: raise that deadline, or make the listener faster.");
	finding->doubt = "\"cmstat fleet\" shows whether one listener is behind it.";
}

static void report_refused(struct diagnosis *diagnosis, const struct cm_port *port,
			   const struct port_tally *tally)
{
	struct finding *finding;

	finding = finding_add(diagnosis, FINDING_PROBLEM, "host-rejects", port,
			      "this host rejects requests");
	finding->role = ROLE_CULPRIT;
	finding->blame = BLAME_FOR_LOSS * (double)tally->refused;
	finding_evidence(finding, "It answered at least %" PRIu64 " of %" PRIu64 " requests with a REJ.",
			 tally->refused, tally->offered);
	finding_advice(finding,
		       "No timeout helps. See whether the program was listening, and what its log says. " TAKE_A_CAPTURE);
}

static void report_abandoned(struct diagnosis *diagnosis, const struct cm_port *port,
			     const struct port_tally *tally)
{
	struct finding *finding;

	finding = finding_add(diagnosis, FINDING_PROBLEM, "clients-withdrew", port,
			      "clients give up on this host");
	finding->role = ROLE_UNCLEAR;
	finding->blame = shared_blame(tally->abandoned, tally->requests + tally->offered);
	finding_evidence(finding, "Clients withdrew at least %" PRIu64 " of %" PRIu64 " requests.",
			 tally->abandoned, tally->offered);
	finding_advice(finding,
		       "The listener is slower than the clients' own deadline, or they exited. No CM timeout and no MRA helps: make it accept faster, start fewer clients at once, or raise their deadline.");
}

/**
 * check_rejections - judge the REJs that a port has sent and received
 * @diagnosis: gets the findings
 * @port: the port
 */
void check_rejections(struct diagnosis *diagnosis, const struct cm_port *port)
{
	const struct port_tally tally = port_tally(port);

	if (tally.crossing) {
		note_crossing(diagnosis, port, &tally);
		return;
	}
	if (tally.rejected)
		report_rejected(diagnosis, port, &tally);
	if (tally.withdrawn)
		report_withdrawn(diagnosis, port, &tally);
	if (tally.refused)
		report_refused(diagnosis, port, &tally);
	if (tally.abandoned)
		report_abandoned(diagnosis, port, &tally);
}
