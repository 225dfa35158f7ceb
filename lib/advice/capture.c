// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Says what became of a connection. A side that gives up sends nothing, so a
 * timeout is inferred: from the tries that the REQ allows, or from a silence
 * that is much longer than the wait between two tries.
 */
#include <stdio.h>
#include <string.h>

#include <rdma/iba_time.h>

#include "advice/capture.h"
#include "base/numbers.h"
#include "model/timeouts.h"

static G_GNUC_PRINTF(4, 5) void rule(struct judgement *judgement, enum connection_outcome outcome,
				     const char *sign, const char *format, ...)
{
	va_list args;

	judgement->outcome = outcome;
	judgement->sign = sign;
	va_start(args, format);
	g_vsnprintf(judgement->reason, sizeof(judgement->reason), format, args);
	va_end(args);
}

static const struct sightings *tries_of(const struct connection *connection,
					enum cm_subject subject)
{
	return &connection->seen[subject == CM_ABOUT_REQ ? CM_REQ : CM_REP];
}

static bool tries_spent(const struct connection *connection, enum cm_subject subject)
{
	return tries_of(connection, subject)->count > connection->req.retries;
}

/* The most that the sender of a REQ or a REP waits after one try. */
static int64_t wait_us(const struct connection *connection, enum cm_subject subject)
{
	const struct cm_packet *req = &connection->req;
	int exp = subject == CM_ABOUT_REQ ? req->timeout_exp : req->rep_timeout_exp;

	exp = MAX(exp, connection->mra_exp[subject]);
	return 1000 * ((int64_t)iba_time_to_ms(exp) + iba_time_to_ms(req->ack_timeout_exp));
}

/* A short MRA, which asks for the REQ's own timeout, gives a patched client its tries again. */
static bool has_new_tries(const struct connection *connection)
{
	const struct sightings *seen = connection->seen;

	return seen[CM_REQ].count > connection->req.retries + 1U && connection->mras[CM_ABOUT_REQ] &&
	       connection->mra_exp[CM_ABOUT_REQ] == connection->req.timeout_exp &&
	       seen[CM_REQ].last_us - seen[CM_MRA].last_us <
	       connection->req.retries * wait_us(connection, CM_ABOUT_REQ) / 2;
}

static bool gave_up(const struct connection *connection, enum cm_subject subject, int64_t end_us)
{
	const struct sightings *tries = tries_of(connection, subject);

	/* A capture often ends with the last try, since nothing follows it. */
	if (tries->count > 1 && tries_spent(connection, subject) &&
	    (subject != CM_ABOUT_REQ || !has_new_tries(connection)))
		return true;
	return end_us - tries->last_us > 2 * wait_us(connection, subject);
}

/* A sender's waits are all as long as its last, except after an MRA. */
static bool came_too_late(const struct connection *connection, int64_t answer_us)
{
	const struct sightings *req = &connection->seen[CM_REQ];
	int64_t wait = wait_us(connection, CM_ABOUT_REQ);

	if (connection->sidr && req->count > 1)
		return answer_us - req->last_us > (req->last_us - req->first_us) / (req->count - 1);
	return tries_spent(connection, CM_ABOUT_REQ) && answer_us - req->last_us > wait;
}

static void judge_late(const struct connection *connection, const char *answer, int64_t answer_us,
		       struct judgement *judgement)
{
	rule(judgement, OUTCOME_FAILED, "late-answer",
	     "timed out: the %s came after %.1f s, when the active side had given up", answer,
	     seconds_of(answer_us - connection->req.time_us));
}

static void judge_rejected(const struct connection *connection, struct judgement *judgement)
{
	const char *side = connection->rej_by_active ? "active" : "passive";
	unsigned int code = connection->rej_reason;

	judgement->duration_us = connection->seen[CM_REJ].first_us - connection->req.time_us;
	if (!connection->rej_by_active && came_too_late(connection, connection->seen[CM_REJ].first_us))
		judge_late(connection, "REJ", connection->seen[CM_REJ].first_us, judgement);
	else if (code == REJ_STALE_CONNECTION && connection->shares_guid)
		rule(judgement, OUTCOME_REJECTED, "rejected",
		     "REJ %u from the %s side: another address has used the same node GUID and queue pair number",
		     code, side);
	else if (code == REJ_TIMEOUT)
		rule(judgement, OUTCOME_FAILED, "abandoned", "the %s side stopped waiting (REJ %u)",
		     side, code);
	else
		rule(judgement, OUTCOME_REJECTED, "rejected", "REJ %u from the %s side: %s", code,
		     side, cm_rej_reason(code));
}

static void judge_unanswered(const struct connection *connection, int64_t end_us,
			     struct judgement *judgement)
{
	unsigned int reqs = connection->seen[CM_REQ].count, mras = connection->mras[CM_ABOUT_REQ];
	int64_t last_mra_us = connection->seen[CM_MRA].last_us;
	int64_t last_req_us = connection->seen[CM_REQ].last_us;

	judgement->duration_us = last_req_us - connection->req.time_us;
	if (!gave_up(connection, CM_ABOUT_REQ, end_us))
		rule(judgement, OUTCOME_UNFINISHED, reqs > 1 ? "waiting" : NULL,
		     "the capture ends with no answer yet to %u REQ%s", reqs, plural(reqs));
	else if (!mras)
		rule(judgement, OUTCOME_FAILED, "no-answer",
		     "timed out: no answer to %u REQ%s; the peer is overloaded, down or out of reach",
		     reqs, plural(reqs));
	else if (last_req_us - last_mra_us > wait_us(connection, CM_ABOUT_REQ) / 2)
		rule(judgement, OUTCOME_FAILED, "peer-fell-silent",
		     "timed out: the peer asked for time (MRA), then fell silent");
	else
		rule(judgement, OUTCOME_FAILED, "never-accepted",
		     "timed out: the peer is alive (%u MRA%s), but its listener never answered",
		     mras, plural(mras));
}

/* A REP stops its REQ's retries, even if the program is slow to confirm it. */
static bool hears_no_rep(const struct connection *connection)
{
	const struct sightings *seen = connection->seen;

	return seen[CM_REQ].last_us - seen[CM_REP].first_us > wait_us(connection, CM_ABOUT_REQ);
}

static void judge_unconfirmed(const struct connection *connection, int64_t end_us,
			      struct judgement *judgement)
{
	const struct sightings *req = &connection->seen[CM_REQ], *rep = &connection->seen[CM_REP];

	judgement->duration_us = rep->last_us - req->first_us;
	if (came_too_late(connection, rep->first_us))
		judge_late(connection, "REP", rep->first_us, judgement);
	else if (hears_no_rep(connection) && gave_up(connection, CM_ABOUT_REP, end_us))
		rule(judgement, OUTCOME_FAILED, "no-rtu",
		     "timed out: the REQs went on after %u REP%s, so the active side hears nothing",
		     rep->count, plural(rep->count));
	else if (gave_up(connection, CM_ABOUT_REP, end_us))
		rule(judgement, OUTCOME_FAILED, "no-rtu", "timed out: no RTU for %u REP%s",
		     rep->count, plural(rep->count));
	else
		rule(judgement, OUTCOME_UNFINISHED,
		     req->count > 1 || rep->count > 1 ? "waiting" : NULL,
		     "the capture ends with no RTU yet for %u REP%s", rep->count,
		     plural(rep->count));
}

/* A passive side that spends all its tries although RTUs reach it has not read them. */
static bool is_half_open(const struct connection *connection)
{
	const struct sightings *rep = &connection->seen[CM_REP], *rtu = &connection->seen[CM_RTU];

	if (!rtu->count || !tries_spent(connection, CM_ABOUT_REP) || connection->mras[CM_ABOUT_REP])
		return false;
	return rep->last_us > rtu->first_us ||
	       rtu->first_us - rep->last_us > wait_us(connection, CM_ABOUT_REP);
}

static void judge_established(const struct connection *connection, int64_t slow_us,
			      struct judgement *judgement)
{
	const struct sightings *req = &connection->seen[CM_REQ], *rep = &connection->seen[CM_REP];
	const struct sightings *rtu = &connection->seen[CM_RTU];
	int64_t answer_us = (rep->count ? rep : rtu)->first_us - req->first_us;
	int64_t confirm_us = rep->count && rtu->count ? rtu->first_us - rep->first_us : 0;

	judgement->duration_us = answer_us + confirm_us;
	if (is_half_open(connection)) {
		rule(judgement, OUTCOME_HALF_OPEN, "rtu-unheard",
		     "the active side sent its RTU, but the passive side spent all %u REPs without taking it",
		     rep->count);
		return;
	}
	judgement->slow = judgement->duration_us >= slow_us || req->count > 1 || rep->count > 1;
	if (!judgement->slow)
		rule(judgement, OUTCOME_ESTABLISHED, NULL, "up at the first try");
	else if (confirm_us > answer_us)
		rule(judgement, OUTCOME_ESTABLISHED, "slow-rtu",
		     "the active side took %.1f s to confirm the REP", seconds_of(confirm_us));
	else if (req->count == 1 && rep->count > 1 && answer_us < slow_us)
		rule(judgement, OUTCOME_ESTABLISHED, "rtu-repeated",
		     "the passive side lost the RTU, or was slow to take it");
	else if (connection->mras[CM_ABOUT_REQ])
		rule(judgement, OUTCOME_ESTABLISHED, "slow-accept",
		     "the listener took %.1f s, and its host asked for time (MRA)",
		     seconds_of(answer_us));
	else
		rule(judgement, OUTCOME_ESTABLISHED, "slow-answer",
		     "the REP came after %.1f s%s", seconds_of(answer_us),
		     req->count > 1 ? " and no MRA: a queue, a full backlog or loss" : "");
}

static void judge_sidr(const struct connection *connection, int64_t end_us, int64_t slow_us,
		       struct judgement *judgement)
{
	const struct sightings *req = &connection->seen[CM_REQ], *rep = &connection->seen[CM_REP];
	const struct sightings *rej = &connection->seen[CM_REJ];
	bool refused = rej->count && (!rep->count || rej->first_us <= rep->first_us);

	judgement->duration_us = (refused ? rej : rep)->first_us - req->first_us;
	if (!rep->count && !refused)
		judge_unanswered(connection, end_us, judgement);
	else if (came_too_late(connection, (refused ? rej : rep)->first_us))
		judge_late(connection, "SIDR REP", (refused ? rej : rep)->first_us, judgement);
	else if (tries_spent(connection, CM_ABOUT_REQ) &&
		 req->last_us > (refused ? rej : rep)->first_us)
		rule(judgement, OUTCOME_FAILED, "answer-unheard",
		     "timed out: the active side spent all its tries without taking the answer");
	else if (refused)
		rule(judgement, OUTCOME_REJECTED, "rejected", "a SIDR REP with status %u refuses it",
		     connection->rej_reason);
	else
		judge_established(connection, slow_us, judgement);
}

/**
 * connection_judge_teardown - say whether a connection's teardown was slow
 * @connection: what was seen of it
 * @judgement: gets a sign, a reason and a cause if so, unless it has a sign
 */
void connection_judge_teardown(const struct connection *connection, struct judgement *judgement)
{
	const struct sightings *dreq = &connection->seen[CM_DREQ];

	/* One from each side is no retry. */
	if (judgement->sign || MAX(connection->dreqs[0], connection->dreqs[1]) < 2)
		return;
	rule(judgement, judgement->outcome, "slow-teardown", "%u DREQs over %.1f s, and %s",
	     dreq->count, seconds_of(dreq->last_us - dreq->first_us),
	     connection->seen[CM_DREP].count ? "then a DREP" : "no DREP");
	judgement->cause = CAUSE_TEARDOWN_SLOW;
}

/**
 * connection_is_silent - whether both ends have stopped trying
 * @connection: what was seen of it
 * @now_us: the time up to which all of its messages were seen
 *
 * Return: true if none has come for twice as long as an end waits between two tries.
 */
bool connection_is_silent(const struct connection *connection, int64_t now_us)
{
	int64_t wait = MAX(wait_us(connection, CM_ABOUT_REQ), wait_us(connection, CM_ABOUT_REP));
	int64_t last_us = 0;

	/* Only a REQ has the timeouts. */
	if (!connection->seen[CM_REQ].count || connection->sidr)
		wait = 1000LL * iba_req_try_ms(OFED_TIMEOUT_EXP, OPENSM_PACKET_LIFE_EXP);
	for (int i = 0; i < CM_CONNECTION_MESSAGES; i++)
		last_us = MAX(last_us, connection->seen[i].last_us);
	return now_us - last_us > 2 * wait;
}

/**
 * rej_cause - what a listener's REJ points to
 * @reason: its code
 *
 * Return: the cause.
 */
enum cause rej_cause(unsigned int reason)
{
	switch (reason) {
	case 1 ... REJ_NO_RESOURCES:
		return CAUSE_REJ_RESOURCES;
	case REJ_TIMEOUT:
	case REJ_INVALID_COMM_ID:
	case 30:
		return CAUSE_REJ_FORGOTTEN;
	case REJ_INVALID_SERVICE_ID:
		return CAUSE_NOT_LISTENING;
	case REJ_STALE_CONNECTION:
		return CAUSE_STALE;
	case 12 ... 23:
	case 26:
	case 32 ... 33:
		return CAUSE_REJ_PATH;
	case 24 ... 25:
		return CAUSE_REJ_REDIRECT;
	case REJ_CONSUMER:
		return CAUSE_HOST_REJECTS;
	default:
		return CAUSE_REJ_PARAMETERS;
	}
}

/* A silence has many causes, so only some signs point to a host. */
static enum cause find_cause(const struct connection *connection, const char *sign)
{
	static const struct {
		const char *sign;
		enum cause cause;
	} signs[] = {
		{ "no-answer", CAUSE_NO_ANSWER },
		{ "rtu-unheard", CAUSE_HOST_SLOW },
		{ "slow-accept", CAUSE_HOST_SLOW_WITH_MRAS },
		{ "never-accepted", CAUSE_LISTENER_HUNG },
		{ "peer-fell-silent", CAUSE_HOST_DOWN },
		{ "slow-rtu", CAUSE_SLOW_RTU },
	};

	if (g_str_equal(sign, "late-answer"))
		return connection->sidr ? CAUSE_HOST_SLOW_NO_MRA_EXISTS :
		       connection->mras[CM_ABOUT_REQ] ? CAUSE_HOST_SLOW_WITH_MRAS : CAUSE_HOST_SLOW;
	if (g_str_equal(sign, "no-rtu") && hears_no_rep(connection))
		return CAUSE_ONE_WAY;
	if (g_str_equal(sign, "abandoned") && connection->rej_by_active)
		return CAUSE_DEADLINE;
	if (g_str_equal(sign, "rejected") && !connection->sidr &&
	    connection->rej_reason == REJ_STALE_CONNECTION)
		return connection->shares_guid ? CAUSE_SHARED_GUID : CAUSE_STALE;
	if (g_str_equal(sign, "rejected") && connection->rej_by_active)
		return CAUSE_REPLIES_REJECTED;
	if (g_str_equal(sign, "rejected"))
		return connection->sidr ? CAUSE_HOST_REJECTS : rej_cause(connection->rej_reason);
	for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
		if (g_str_equal(sign, signs[i].sign))
			return signs[i].cause;
	return CAUSE_PEERS_SILENT;
}

/**
 * connection_judge - say what became of a connection's setup
 * @connection: what was seen of it
 * @end_us: when the capture ends; INT64_MAX if nothing more will be sent
 * @slow_us: the time from which a setup without retries counts as slow
 * @judgement: the answer
 */
void connection_judge(const struct connection *connection, int64_t end_us, int64_t slow_us,
		      struct judgement *judgement)
{
	const struct sightings *seen = connection->seen;
	/* Data can stand in for the RTU; a DREQ then shows that the connection was up. */
	bool came_up = seen[CM_RTU].count || (seen[CM_REP].count && seen[CM_DREQ].count);

	/* A listener can take its REP back until it has the RTU. A later REJ is for a stale REQ. */
	if (seen[CM_REJ].count && !connection->rej_by_active &&
	    connection->rej_reason != REJ_STALE_CONNECTION)
		came_up = false;

	memset(judgement, 0, sizeof(*judgement));
	if (!seen[CM_REQ].count)
		rule(judgement, OUTCOME_EARLIER, NULL, "up before the capture began");
	else if (connection->sidr)
		judge_sidr(connection, end_us, slow_us, judgement);
	else if (came_up)
		judge_established(connection, slow_us, judgement);
	else if (seen[CM_REJ].count)
		judge_rejected(connection, judgement);
	else if (seen[CM_REP].count)
		judge_unconfirmed(connection, end_us, judgement);
	else
		judge_unanswered(connection, end_us, judgement);
	judgement->cause = judgement->sign ? find_cause(connection, judgement->sign) : CAUSE_NONE;
}
