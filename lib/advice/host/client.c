// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What a port's retries say of its peers. */
#include <inttypes.h>

#include <rdma/iba_time.h>

#include "advice/host/advise.h"
#include "advice/host/counts.h"

static enum finding_weight weigh(const struct diagnosis *diagnosis, const struct cm_port *port,
				 enum cm_message message)
{
	return weigh_repeats(diagnosis, port->count[CM_RETRIES][message],
			     port->count[CM_SENT][message]);
}

/* Without retries, a request that is not up yet may only be waiting for its RTU. */
static uint64_t count_timeouts(const struct cm_host *host, const struct cm_port *port)
{
	const struct port_tally tally = port_tally(port);
	uint64_t answers = first_received(port, CM_REP) + tally.rejected + tally.withdrawn;
	uint64_t sidr = excess(first_sent(port, CM_SIDR_REQ), port->count[CM_RECEIVED][CM_SIDR_REP]);

	if (port->count[CM_RETRIES][CM_REQ] + 1 >= (uint64_t)cm_port_waits(host, port).tries)
		return tally.timed_out + sidr;
	return MIN(tally.timed_out, excess(tally.requests, answers)) + sidr;
}

static void name_own_limits(struct finding *finding, const struct cm_host *host)
{
	int tries = cm_port_waits(host, finding->port).tries;

	if (host->parameter[CM_PARAM_MAX_TIMEOUT] >= 0 && finding->port->count[CM_RECEIVED][CM_MRA])
		finding_advice(finding, "Here, max_timeout cuts what an MRA asks for to %.1f s.",
			       iba_time_to_ms(host->parameter[CM_PARAM_MAX_TIMEOUT]) / 1e3);
	if (tries <= IBA_CM_MAX_RETRIES)
		finding_advice(finding, "Here, max_cm_retries allows only %d of %d tries.", tries,
			       IBA_CM_MAX_RETRIES + 1);
}

/* A longer timeout makes each lost message cost more time, so it is only for a clear case. */
static bool mostly_repeated(const struct cm_port *port, enum cm_message message)
{
	return port->count[CM_RETRIES][message] >= MAX(first_sent(port, message) / 2, 1);
}

static void advise_after_timeouts(struct finding *finding, const struct cm_host *host)
{
	finding_advice(finding,
		       "If they are alive and cannot be fixed, the patched ib_cm gives them more time from here, with cm_response_timeout=%d. If they hang or drop messages, that only makes the launch slower.",
		       advice_longer_timeout(host));
	if (host->parameter[CM_PARAM_FAILOVER_TIMEOUT] < 0)
		finding_advice(finding, "With it, failover_timeout=%d keeps storage as it is.",
			       host->consumer_timeout_exp);
	finding_advice(finding, ADVICE_OUTSIDE_CM);
}

static void advise_client(struct finding *finding, const struct cm_host *host, uint64_t timeouts)
{
	const struct cm_port *port = finding->port;
	uint64_t retries = port->count[CM_RETRIES][CM_REQ], mras = port->count[CM_RECEIVED][CM_MRA];
	/* A queue that is slow, and not only short, would also repeat many of its REPs. */
	bool only_drops = !mras && retries > 100 * (port->count[CM_DUPLICATES][CM_REP] +
						    port->count[CM_RETRIES][CM_REP]);

	name_own_limits(finding, host);
	if (timeouts) {
		advise_after_timeouts(finding, host);
	} else if (mras == retries && mostly_repeated(port, CM_REQ) &&
		   host->module == MODULE_PATCHED) {
		finding_advice(finding,
			       "No request timed out. A longer timeout here avoids the retries, but saves no time.");
		advise_longer_timeout(finding, host);
	} else if (only_drops && port_tally(port).lost == 0) {
		finding_advice(finding,
			       "If no host has a finding of its own, the listeners' receive queues overflow, which no counter shows. Do not raise a timeout: each dropped message would wait longer.");
		/* Only a host that alone has filled such a queue often has seen that it drains fast. */
		if (first_sent(port, CM_REQ) >= 4 * (uint64_t)recv_queue_size(host))
			advise_recv_queue(finding, host, "the hosts that accept the connections");
	}
}

static void report_peers(struct diagnosis *diagnosis, const struct cm_port *port, uint64_t timeouts)
{
	struct cm_waits waits = cm_port_waits(diagnosis->host, port);
	uint64_t mras = port->count[CM_RECEIVED][CM_MRA];
	struct finding *finding;

	finding = finding_add(diagnosis, mras ? CAUSE_PEERS_SLOW : CAUSE_PEERS_SILENT, port);
	cite_share(finding, CM_RETRIES, CM_REQ);
	cite_share(finding, CM_RETRIES, CM_REP);
	cite_share(finding, CM_RETRIES, CM_SIDR_REQ);
	if (mras)
		finding_evidence(finding, "Peers asked for more time with %" PRIu64 " MRA%s.", mras,
				 plural(mras));
	else
		finding_evidence(finding,
				 "No peer asked for more time with an MRA: it is stuck behind its queue or a full backlog, or is down, or messages are lost.");
	if (timeouts)
		finding_evidence(finding,
				 "%" PRIu64 " of %" PRIu64 " requests got no answer in time. A silent peer has %.1f s, in %d tries.",
				 timeouts, first_sent(port, CM_REQ) + first_sent(port, CM_SIDR_REQ),
				 waits.total_s, waits.tries);
	advise_client(finding, diagnosis->host, timeouts);
}

static void report_peers_gone(struct diagnosis *diagnosis, const struct cm_port *port,
			      uint64_t unanswered)
{
	struct finding *finding = finding_add(diagnosis, CAUSE_TEARDOWN_UNANSWERED, port);
	struct cm_waits waits = cm_port_waits(diagnosis->host, port);
	double short_s = (QUICK_TEARDOWN_RETRIES + 1) *
			 (iba_req_try_ms(QUICK_TEARDOWN_EXP, waits.packet_life_exp) / 1e3);

	finding_evidence(finding, "%" PRIu64 " of %" PRIu64 " DREQs got no answer, each after %.0f s.",
			 unanswered, first_sent(port, CM_DREQ), waits.total_s);
	if (short_s < waits.total_s)
		finding_advice(finding,
			       "With the patched ib_cm, " QUICK_TEARDOWN " makes that %.0f s. The cost: a request to a slow peer then fails just as quickly, unless the peer sends an MRA.",
			       short_s);
}

static void report_teardown(struct diagnosis *diagnosis, const struct cm_port *port, bool alone)
{
	/* Two DREQs that cross need no DREP. */
	uint64_t unanswered = excess(first_sent(port, CM_DREQ), port->count[CM_RECEIVED][CM_DREP] +
							       port->count[CM_RECEIVED][CM_DREQ]);
	struct finding *finding;

	if (unanswered) {
		report_peers_gone(diagnosis, port, unanswered);
		return;
	}
	finding = finding_add(diagnosis, CAUSE_TEARDOWN_SLOW, port);
	cite_share(finding, CM_RETRIES, CM_DREQ);
	if (alone && mostly_repeated(port, CM_DREQ) &&
	    port->count[CM_RECEIVED][CM_DREP] >= first_sent(port, CM_DREQ)) {
		finding_advice(finding, "Only a longer timeout spares the retries.");
		advise_longer_timeout(finding, diagnosis->host);
	} else {
		finding_advice(finding,
			       "A longer timeout would prolong the wait for a peer that is gone, or that drops messages.");
	}
}

/**
 * check_client - judge the messages that a port had to repeat
 * @diagnosis: gets the findings
 * @port: the port
 */
void check_client(struct diagnosis *diagnosis, const struct cm_port *port)
{
	enum finding_weight setup = MAX(weigh(diagnosis, port, CM_REQ), weigh(diagnosis, port, CM_REP));
	enum finding_weight teardown = weigh(diagnosis, port, CM_DREQ);
	uint64_t timeouts = count_timeouts(diagnosis->host, port);

	/* One connection that used up its tries ends a job, however many came up. */
	setup = timeouts ? FINDING_PROBLEM : MAX(setup, weigh(diagnosis, port, CM_SIDR_REQ));
	if (setup == FINDING_PROBLEM)
		report_peers(diagnosis, port, timeouts);
	if (teardown == FINDING_PROBLEM)
		report_teardown(diagnosis, port, setup != FINDING_PROBLEM);
	if (MAX(setup, teardown) == FINDING_UNKNOWN)
		report_diluted(diagnosis, port, CM_RETRIES);
}
