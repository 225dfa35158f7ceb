// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Connections that one side ended with a REJ. No counter holds the reason. */
#include <inttypes.h>

#include "advice/host/counts.h"

#define RUN_TRACE "No counter holds a REJ's reason: run \"cmstat trace\" during a launch."

static void note_crossing(struct finding *finding, const struct port_tally *tally)
{
	uint64_t sent = finding->port->count[CM_SENT][CM_REJ];

	finding->blame = shared_blame(sent, tally->offered);
	finding_evidence(finding,
			 "It sent %" PRIu64 " REJs and received %" PRIu64 ", and has a connection in the other direction for each.",
			 sent, tally->rejected);
	finding_advice(finding, RUN_TRACE);
}

static void report_rejected(struct finding *finding, const struct port_tally *tally)
{
	finding_evidence(finding,
			 "%" PRIu64 " of %" PRIu64 " requests did not come up, and %" PRIu64 " REJs were received.",
			 tally->lost, tally->requests, finding->port->count[CM_RECEIVED][CM_REJ]);
	finding_advice(finding, RUN_TRACE);
}

static void report_withdrawn(struct finding *finding, const struct port_tally *tally)
{
	finding->blame = shared_blame(tally->withdrawn, tally->requests + tally->offered);
	finding_evidence(finding, "This host withdrew %" PRIu64 " of %" PRIu64 " requests%s.",
			 tally->withdrawn, tally->requests,
			 finding->port->count[CM_RETRIES][CM_REQ] ? "" : " before any retry");
	finding->doubt = "\"cmstat fleet\" shows whether one listener is behind it.";
}

static void report_refused(struct finding *finding, const struct port_tally *tally)
{
	finding->blame = BLAME_FOR_LOSS * (double)tally->refused;
	finding_evidence(finding, "It answered at least %" PRIu64 " of %" PRIu64 " requests with a REJ.",
			 tally->refused, tally->offered);
	finding_advice(finding, RUN_TRACE);
}

static void report_abandoned(struct finding *finding, const struct port_tally *tally)
{
	finding->blame = shared_blame(tally->abandoned, tally->requests + tally->offered);
	finding_evidence(finding, "Clients withdrew at least %" PRIu64 " of %" PRIu64 " requests.",
			 tally->abandoned, tally->offered);
}

/**
 * check_rejections - judge the REJs that a port has sent and received
 * @diagnosis: gets the findings
 * @port: the port
 */
void check_rejections(struct diagnosis *diagnosis, const struct cm_port *port)
{
	const struct port_tally tally = port_tally(port);
	enum cause rejected = tally.lost == tally.requests ? CAUSE_ALL_REJECTED : CAUSE_REJECTED;

	if (tally.crossing) {
		note_crossing(finding_add(diagnosis, CAUSE_CROSSED, port), &tally);
		return;
	}
	if (tally.rejected && tally.rejected <= tally.requests - tally.lost &&
	    strstr(diagnosis->host->setup.storage ?: "", "cifs"))
		report_rejected(finding_add(diagnosis, CAUSE_SMB_PORTS, port), &tally);
	else if (tally.rejected)
		report_rejected(finding_add(diagnosis, rejected, port), &tally);
	if (tally.withdrawn)
		report_withdrawn(finding_add(diagnosis, CAUSE_WITHDRAWN, port), &tally);
	if (tally.refused)
		report_refused(finding_add(diagnosis, CAUSE_HOST_REJECTS, port), &tally);
	if (tally.abandoned)
		report_abandoned(finding_add(diagnosis, CAUSE_DEADLINE, port), &tally);
}
