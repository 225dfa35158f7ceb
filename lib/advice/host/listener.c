// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What a port's duplicates and unanswered requests say of its own host. */
#include <inttypes.h>
#include <limits.h>

#include <rdma/iba_time.h>

#include "advice/host/advise.h"
#include "advice/host/counts.h"
#include "model/timeouts.h"

#define SLOW_ANSWER_MS 1000

/* So many repeats for each connection are more than a few slow peers cause. */
#define REPEATS_OF_A_CULPRIT 4

/* Fewer are no reason to replace a kernel module. */
#define REPEATS_FOR_THE_MODULE 4

/**
 * struct slowness - the messages that peers had to repeat
 * @own: those that only this host can have caused
 * @shared: those that a peer whose CM queue is blocked causes just as well
 * @messages: the messages among which they are
 */
struct slowness {
	uint64_t own;
	uint64_t shared;
	uint64_t messages;
};

/*
 * A stock host with a blocked queue does not see the answers that it has been sent. So both ends
 * of its connections repeat their messages, and both count duplicates.
 */
static struct slowness measure_slowness(const struct cm_port *port, const struct port_tally *tally)
{
	const uint64_t *duplicates = port->count[CM_DUPLICATES], *retries = port->count[CM_RETRIES];
	const uint64_t *received = port->count[CM_RECEIVED];
	uint64_t unused_reps = excess(received[CM_REP], first_sent(port, CM_RTU));
	uint64_t dreqs = excess(duplicates[CM_DREQ], port->count[CM_SENT][CM_DREQ]);
	struct slowness slowness = {
		.own = excess(duplicates[CM_REQ], retries[CM_REP]) +
		       excess(duplicates[CM_REP], retries[CM_RTU] + retries[CM_REQ]) +
		       duplicates[CM_SIDR_REQ] + excess(dreqs, retries[CM_DREP]),
		.shared = MIN(duplicates[CM_REQ] + tally->unconfirmed, retries[CM_REP]) +
			  MIN(duplicates[CM_RTU], retries[CM_REP]) +
			  MIN(dreqs, retries[CM_DREP]),
		.messages = received[CM_REQ] + received[CM_SIDR_REQ],
	};

	/* Only a listener's callback blocks the queue. */
	if (tally->offered)
		slowness.shared += MIN(unused_reps, retries[CM_REQ]);
	if (duplicates[CM_REP])
		slowness.messages += received[CM_REP];
	if (duplicates[CM_DREQ])
		slowness.messages += received[CM_DREQ];
	return slowness;
}

static bool sends_mras(const struct cm_host *host)
{
	return host->parameter[CM_PARAM_AUTO_MRA] == 1;
}

static uint64_t mras_sent(const struct cm_port *port)
{
	return MAX(port->count[CM_SENT][CM_MRA], port->pending[PENDING_MRA_SENT]);
}

static double granted_s(int mra_exp)
{
	return IBA_CM_MAX_RETRIES * (iba_time_to_ms(mra_exp) / 1e3);
}

/* With MRAs going out, the host is slow but safe until a peer's tries are spent. */
static void advise_patched_host(struct finding *finding, const struct cm_host *host)
{
	const uint64_t *pending = finding->port->pending;
	double wait_s = (double)pending[PENDING_MAX_WAIT_MS] / 1e3;
	int exp = host->parameter[CM_PARAM_MRA_TIMEOUT];

	finding_evidence(finding,
			 "Since ib_cm was loaded, its slowest answer took %.1f s, and up to %" PRIu64 " messages waited at once; %" PRIu64 " wait now.",
			 wait_s, pending[PENDING_PEAK], pending[PENDING_CURRENT]);
	finding_advice(finding,
		       "Its MRAs keep a peer waiting for %.0f s or more, unless the peer has a deadline of its own or is a client of storage.",
		       granted_s(exp));
	if (2 * wait_s <= granted_s(exp) || exp == IBA_TIME_MAX)
		return;
	while (exp < IBA_TIME_MAX && 2 * wait_s > granted_s(exp))
		exp++;
	finding_advice(finding, "The longest wait took over half of that: ask for more.");
	advise_option(finding, host, CM_PARAM_MRA_TIMEOUT, exp);
	finding_cost(finding, "A listener here that hangs is noticed after %.0f s or more.",
		     granted_s(exp));
}

static enum cause kind_of_slowness(const struct cm_host *host, const struct cm_port *port)
{
	const uint64_t *duplicates = port->count[CM_DUPLICATES];

	/* On stock, rdma_cm asks for time once a listener in user space has the request. */
	if (sends_mras(host) || (duplicates[CM_REQ] && mras_sent(port) >= duplicates[CM_REQ] &&
				 first_sent(port, CM_REP) <= port->count[CM_RECEIVED][CM_RTU]))
		return CAUSE_HOST_SLOW_WITH_MRAS;
	if (!duplicates[CM_REQ] && !duplicates[CM_REP] &&
	    (duplicates[CM_DREQ] || duplicates[CM_SIDR_REQ]))
		return CAUSE_HOST_SLOW_NO_MRA_EXISTS;
	return CAUSE_HOST_SLOW;
}

/* The patched module times its answers to REQs and REPs, so it knows whether it was slow. */
static bool timed_itself_slow(const struct diagnosis *diagnosis, const struct cm_port *port)
{
	const uint64_t *pending = port->pending;
	double try_ms = 1e3 * cm_port_waits(diagnosis->host, port).try_s;

	if (mras_sent(port))
		return pending[PENDING_CURRENT] || pending[PENDING_MAX_WAIT_MS] >= SLOW_ANSWER_MS;
	return (double)pending[PENDING_MAX_WAIT_MS] >= 2 * try_ms;
}

static bool is_certain(const struct diagnosis *diagnosis, const struct cm_port *port,
		       const struct slowness *slowness)
{
	const uint64_t *duplicates = port->count[CM_DUPLICATES];
	uint64_t connections = first_sent(port, CM_REQ) + first_received(port, CM_REQ);

	if (sends_mras(diagnosis->host) && (duplicates[CM_REQ] || duplicates[CM_REP]))
		return timed_itself_slow(diagnosis, port);
	return weigh_repeats(diagnosis, slowness->own, slowness->messages) != FINDING_NOTE ||
	       slowness->own + slowness->shared >= REPEATS_OF_A_CULPRIT * connections;
}

static void check_pace(struct diagnosis *diagnosis, const struct cm_port *port,
		       const struct port_tally *tally)
{
	struct slowness slowness = measure_slowness(port, tally);
	uint64_t repeats = slowness.own + slowness.shared;
	enum finding_weight weight = weigh_repeats(diagnosis, repeats, slowness.messages);
	enum cause cause = kind_of_slowness(diagnosis->host, port);
	struct finding *finding;

	if (weight == FINDING_NOTE)
		return;
	if (weight == FINDING_UNKNOWN) {
		report_diluted(diagnosis, port, CM_DUPLICATES)->blame = (double)repeats;
		return;
	}
	finding = finding_add(diagnosis, cause, port);
	finding->blame = (double)repeats;
	if (!sends_mras(diagnosis->host) || !timed_itself_slow(diagnosis, port))
		finding->shared = (double)slowness.shared;
	cite_share(finding, CM_DUPLICATES, CM_REQ);
	cite_share(finding, CM_DUPLICATES, CM_REP);
	cite_share(finding, CM_DUPLICATES, CM_DREQ);
	cite_share(finding, CM_DUPLICATES, CM_SIDR_REQ);
	if (tally->unconfirmed)
		finding_evidence(finding, "%" PRIu64 " of its %" PRIu64 " REPs got no RTU.",
				 tally->unconfirmed, tally->accepted);
	finding_evidence(finding, "It asked for more time with %" PRIu64 " MRA%s.", mras_sent(port),
			 plural(mras_sent(port)));
	if (!is_certain(diagnosis, port, &slowness)) {
		finding->role = ROLE_UNCLEAR;
		finding->summary = "this host may be too slow for its peers";
		finding->doubt = "A blocked CM queue at either end gives these counts, and so does a network that delays messages. \"cmstat fleet\" tells which it is.";
	}
	if (sends_mras(diagnosis->host))
		advise_patched_host(finding, diagnosis->host);
	if (cause != CAUSE_HOST_SLOW || repeats < REPEATS_FOR_THE_MODULE)
		return;
	if (mras_sent(port))
		finding_advice(finding, "The module saves connections, but shortens no accept.");
	advise_module(finding, diagnosis->host);
}

static bool check_hang(struct diagnosis *diagnosis, const struct cm_port *port,
		       const struct port_tally *tally)
{
	const struct cm_host *host = diagnosis->host;
	uint64_t waiting = sends_mras(host) ? port->pending[PENDING_CURRENT] : tally->offered;
	int exp = sends_mras(host) ? host->parameter[CM_PARAM_MRA_TIMEOUT] : RDMA_CM_MRA_EXP;
	struct finding *finding;
	double waited_s;

	if (!waiting || mras_sent(port) < 2 * waiting || tally->accepted ||
	    port->count[CM_SENT][CM_REJ])
		return false;
	waited_s = (double)mras_sent(port) / (double)waiting *
		   (iba_req_try_ms(exp, cm_port_waits(host, port).packet_life_exp) / 1e3);
	finding = finding_add(diagnosis, CAUSE_LISTENER_HUNG, port);
	finding->blame = (double)MAX(mras_sent(port), BLAME_FOR_LOSS * waiting);
	finding_evidence(finding,
			 "%" PRIu64 " request%s waited for about %.0f minutes, going by %" PRIu64 " MRAs, and none was answered.",
			 waiting, waiting == 1 ? " has" : "s have", waited_s / 60, mras_sent(port));
	finding_line(finding, "shell", "rdma resource show cm_id");
	return true;
}

/*
 * Stock has no counter for a REQ that a full backlog refused. It is one that was
 * neither answered nor a duplicate, as is a REQ that still waits; so count only
 * those beyond the most that can be waiting. Each that waits holds an ID and,
 * after one try, has drawn a duplicate.
 */
static uint64_t vanished_reqs(const struct cm_host *host, const struct cm_port *port,
			      uint64_t unanswered)
{
	uint64_t waiting = port->count[CM_DUPLICATES][CM_REQ];

	if (sends_mras(host))
		return excess(unanswered, port->pending[PENDING_CURRENT] + port->pending[PENDING_DROPPED]);
	if (port->cm_ids >= 0)
		waiting = MIN(waiting, (uint64_t)port->cm_ids);
	if (host->max_backlog > 0)
		waiting = MIN(waiting, (uint64_t)host->max_backlog);
	return excess(unanswered, waiting);
}

static int round_up_count(uint64_t count)
{
	return count > INT_MAX / 2 ? INT_MAX : 1 << g_bit_storage(count - 1);
}

static bool has_repeats(const struct cm_port *port)
{
	return port->count[CM_DUPLICATES][CM_REQ] || port->count[CM_RETRIES][CM_REQ] ||
	       port->pending[PENDING_DROPPED];
}

static void report_dropped(struct diagnosis *diagnosis, const struct cm_port *port, uint64_t vanished,
			   uint64_t unanswered, bool held_some)
{
	struct finding *finding = finding_add(diagnosis, CAUSE_DROPPED, port);

	finding->blame = (double)vanished;
	finding_evidence(finding,
			 "%" PRIu64 " of %" PRIu64 " REQs received were neither answered nor known as duplicates.",
			 unanswered, port->count[CM_RECEIVED][CM_REQ]);
	if (held_some && !sends_mras(diagnosis->host))
		finding_advice(finding,
			       "Or the program has asked rdma_listen() for a small backlog, which was full. The patched ib_cm would count such requests, and keep them until there is room.");
}

static void check_backlog(struct diagnosis *diagnosis, const struct cm_port *port,
			  const struct port_tally *tally)
{
	const struct cm_host *host = diagnosis->host;
	uint64_t backlog = host->max_backlog > 0 ? host->max_backlog : DEFAULT_BACKLOG;
	uint64_t unanswered = excess(tally->offered, tally->accepted + port->count[CM_SENT][CM_REJ] +
					excess(port->count[CM_RECEIVED][CM_REJ], tally->rejected));
	uint64_t parked = port->pending[PENDING_PARKED];
	uint64_t vanished = parked ? 0 : vanished_reqs(host, port, unanswered);
	/* Each request that a backlog has held was answered, withdrawn or repeated. */
	uint64_t held = excess(port->count[CM_RECEIVED][CM_REQ], unanswered);
	struct finding *finding;

	if (!parked && weigh_repeats(diagnosis, vanished, tally->offered) == FINDING_NOTE)
		return;
	if (!parked && (sends_mras(host) || held < backlog)) {
		report_dropped(diagnosis, port, vanished, unanswered, held);
		return;
	}
	finding = finding_add(diagnosis, CAUSE_BACKLOG, port);
	/* Requests that were parked for less than one try have lost nothing. */
	if (parked && !has_repeats(port))
		finding->weight = FINDING_NOTE;
	if (parked && !port->count[CM_DUPLICATES][CM_REQ])
		finding->role = ROLE_NONE;
	finding->blame = (double)vanished;
	if (parked)
		finding_evidence(finding,
				 "%" PRIu64 " REQ%s had to be parked behind a full backlog.",
				 parked, plural(parked));
	else
		finding_evidence(finding,
				 "%" PRIu64 " of %" PRIu64 " REQs received were neither answered nor known as duplicates. A full backlog drops them like that; a CM queue that is still blocked looks the same.",
				 unanswered, port->count[CM_RECEIVED][CM_REQ]);
	if (host->max_backlog > 0)
		finding_evidence(finding, "net.rdma_ucm.max_backlog is %" PRIu64 ".", backlog);
	if (tally->abandoned) {
		finding_withdraw_fix(finding, causes[CAUSE_BACKLOG_AND_DEADLINE].fix);
		return;
	}
	if (parked)
		finding_advice(finding, "Parked requests are not lost, but they wait.");
	fix_lines_of_setting(finding->lines, FIX_BACKLOG,
			     round_up_count(MAX(backlog + (parked ?: unanswered), DEFAULT_BACKLOG)));
	finding_line(finding, "shell", "sysctl -p " BACKLOG_CONF);
	finding_cost(finding, "%s", fix_cost(FIX_BACKLOG));
}

static void check_pending_table(struct diagnosis *diagnosis, const struct cm_port *port)
{
	int limit = diagnosis->host->parameter[CM_PARAM_MAX_PENDING];
	uint64_t dropped = port->pending[PENDING_DROPPED];
	struct finding *finding;

	if (!dropped)
		return;
	finding = finding_add(diagnosis, CAUSE_MAX_PENDING, port);
	finding->blame = (double)dropped;
	finding_evidence(finding, "It dropped %" PRIu64 " REQ%s; max_pending is %d.",
			 dropped, plural(dropped), limit);
	advise_option(finding, diagnosis->host, CM_PARAM_MAX_PENDING,
		      MAX(round_up_count(limit + dropped), cm_params[CM_PARAM_MAX_PENDING].initial));
	finding_cost(finding, "%s", fix_cost(FIX_MAX_PENDING));
}

/**
 * check_listener - judge how a port has answered its peers
 * @diagnosis: gets the findings
 * @port: the port
 */
void check_listener(struct diagnosis *diagnosis, const struct cm_port *port)
{
	const struct port_tally tally = port_tally(port);

	if (!check_hang(diagnosis, port, &tally))
		check_pace(diagnosis, port, &tally);
	check_backlog(diagnosis, port, &tally);
	check_pending_table(diagnosis, port);
}
