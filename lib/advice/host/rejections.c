// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Connections that one side ended with a REJ. No counter holds the reason. */
#include <inttypes.h>

#include "advice/host/counts.h"

#define RUN_TRACE "No counter holds a REJ's reason: run \"cmstat trace\" during a launch."

/**
 * check_rejections - judge the REJs that a port has sent and received
 * @diagnosis: gets the findings
 * @port: the port
 */
void check_rejections(struct diagnosis *diagnosis, const struct cm_port *port)
{
	const struct port_tally tally = port_tally(port);
	uint64_t sent = port->count[CM_SENT][CM_REJ], connections = tally.requests + tally.offered;
	enum cause rejected = tally.lost == tally.requests ? CAUSE_ALL_REJECTED : CAUSE_REJECTED;
	struct finding *finding;

	if (tally.crossing) {
		finding = finding_add(diagnosis, CAUSE_CROSSED, port);
		finding->blame = shared_blame(sent, tally.offered);
		finding_evidence(finding,
				 "It sent %" PRIu64 " REJs and received %" PRIu64 ", and has a connection in the other direction for each.",
				 sent, tally.rejected);
		finding_advice(finding, RUN_TRACE);
		return;
	}
	if (tally.rejected <= tally.requests - tally.lost &&
	    strstr(diagnosis->host->setup.storage ?: "", "cifs"))
		rejected = CAUSE_SMB_PORTS;
	if (tally.rejected) {
		finding = finding_add(diagnosis, rejected, port);
		finding_evidence(finding,
				 "%" PRIu64 " of %" PRIu64 " requests did not come up, and %" PRIu64 " REJs were received.",
				 tally.lost, tally.requests, port->count[CM_RECEIVED][CM_REJ]);
		finding_advice(finding, RUN_TRACE);
	}
	if (tally.withdrawn) {
		finding = finding_add(diagnosis, CAUSE_WITHDRAWN, port);
		finding->blame = shared_blame(tally.withdrawn, connections);
		finding_evidence(finding, "This host withdrew %" PRIu64 " of %" PRIu64 " requests%s.",
				 tally.withdrawn, tally.requests,
				 port->count[CM_RETRIES][CM_REQ] ? "" : " before any retry");
		finding->doubt = "\"cmstat fleet\" shows whether one listener is behind it.";
	}
	if (tally.refused) {
		finding = finding_add(diagnosis, CAUSE_HOST_REJECTS, port);
		finding->blame = BLAME_FOR_LOSS * (double)tally.refused;
		finding_evidence(finding, "It answered at least %" PRIu64 " of %" PRIu64 " requests with a REJ.",
				 tally.refused, tally.offered);
		finding_advice(finding, RUN_TRACE);
	}
	if (tally.abandoned) {
		finding = finding_add(diagnosis, CAUSE_DEADLINE, port);
		finding->blame = shared_blame(tally.abandoned, connections);
		finding_evidence(finding, "Clients withdrew at least %" PRIu64 " of %" PRIu64 " requests.",
				 tally.abandoned, tally.offered);
	}
}
