// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Adds to the judgement of a connection's messages what only its own host can see. */
#include <errno.h>
#include <inttypes.h>

#include "base/numbers.h"
#include "trace/attempt.h"

static const struct sightings *sightings_of(const struct attempt *attempt)
{
	static const struct sightings none[CM_CONNECTION_MESSAGES];

	return attempt->wire ? attempt->wire->seen : none;
}

static G_GNUC_PRINTF(5, 6) void rule(struct judgement *judgement, enum connection_outcome outcome,
				     const char *sign, enum cause cause, const char *format, ...)
{
	va_list args;

	*judgement = (struct judgement){ outcome, sign, cause, .duration_us = judgement->duration_us };
	va_start(args, format);
	g_vsnprintf(judgement->reason, sizeof(judgement->reason), format, args);
	va_end(args);
}

static bool has_failed(const struct attempt *attempt)
{
	return attempt->result != CMA_NO_EVENT && attempt->result != CMA_ESTABLISHED;
}

static void judge_result(const struct attempt *attempt, struct judgement *judgement)
{
	const char *why = g_strerror(-attempt->status);

	switch (attempt->result) {
	case CMA_ADDR_ERROR:
		rule(judgement, OUTCOME_FAILED, "address-error",
		     attempt->status == -ENODEV ? CAUSE_NO_RDMA_DEVICE : CAUSE_ADDRESS, "ADDR_ERROR: %s", why);
		break;
	case CMA_ROUTE_ERROR:
		rule(judgement, OUTCOME_FAILED, "route-error",
		     attempt->status == -ETIMEDOUT ? CAUSE_PATH : CAUSE_ROUTE, "ROUTE_ERROR: %s", why);
		break;
	case CMA_REJECTED:
		rule(judgement, OUTCOME_REJECTED, "rejected", rej_cause(attempt->status), "REJ %d: %s",
		     attempt->status, cm_rej_reason(attempt->status));
		break;
	case CMA_UNREACHABLE:
		rule(judgement, OUTCOME_FAILED, "no-answer", CAUSE_NO_ANSWER, "UNREACHABLE: %s",
		     attempt->status < 0 ? why : "the peer has refused it");
		break;
	case CMA_ESTABLISHED:
		rule(judgement, OUTCOME_ESTABLISHED, NULL, CAUSE_NONE, "up, says rdma_cm");
		break;
	case CMA_DEVICE_REMOVAL:
		rule(judgement, OUTCOME_FAILED, "device-removed", CAUSE_CONNECT_ERROR, "its adapter was removed");
		break;
	default:
		rule(judgement, OUTCOME_FAILED, "connect-error", CAUSE_CONNECT_ERROR, "CONNECT_ERROR: %s", why);
	}
	judgement->duration_us = attempt->result_us - attempt->start_us;
}

static bool was_not_offered(const struct attempt *attempt, const struct moment *moment)
{
	return attempt->passive && moment->callbacks->seen && attempt->ends.local.port && !attempt->offered_us;
}

/* Callbacks have taken most of its first try. Later ones do not explain why that was unanswered. */
static bool is_behind_callbacks(const struct attempt *attempt, const struct moment *moment)
{
	const struct callbacks *callbacks = moment->callbacks;
	int64_t try_us = attempt->wire ? attempt->wire->first_wait_us : 0;
	int64_t busy_us = try_us ? attempt->retry_busy_us : callbacks_busy_us(callbacks, moment->now_us);

	return 2 * (busy_us - attempt->busy_us) > (try_us ?: moment->now_us - attempt->start_us) &&
	       (callbacks->shared || callbacks->port == attempt->ends.local.port);
}

static void explain_refusals(const struct attempt *attempt, struct judgement *judgement)
{
	rule(judgement, judgement->outcome, "backlog-full",
	     attempt->process.kernel ? CAUSE_LISTENER_REFUSES : CAUSE_BACKLOG,
	     "its listener had no room for it, %u time%s", attempt->refusals, plural(attempt->refusals));
}

/* Says why this host has not answered a REQ. Returns false if that cannot be told. */
static bool explain_silence(const struct attempt *attempt, const struct moment *moment,
			    struct judgement *judgement)
{
	const struct callbacks *callbacks = moment->callbacks;
	g_autofree char *blocker = process_text(&callbacks->process);
	enum connection_outcome outcome = judgement->outcome;

	if (attempt->in_callback)
		rule(judgement, outcome, "listener-blocked", CAUSE_PROCESS_STUCK,
		     "its listener's callback has not returned for %.1f s",
		     seconds_of(moment->now_us - attempt->offered_us));
	else if (attempt->refused)
		explain_refusals(attempt, judgement);
	else if (attempt->offered_us)
		rule(judgement, outcome, "not-accepted", CAUSE_PROCESS_STUCK,
		     "its listener was told %.1f s ago, and has not answered",
		     seconds_of(moment->now_us - attempt->offered_us));
	else if (is_behind_callbacks(attempt, moment))
		rule(judgement, outcome, "queue-blocked", CAUSE_PROCESS_STUCK,
		     "it waits behind the callback of %s, on port %" PRIu32, blocker, callbacks->port);
	else if (was_not_offered(attempt, moment) && !attempt->wire->seen[CM_MRA].count)
		rule(judgement, outcome, "dropped", CAUSE_DROPPED,
		     "no listener was offered it, and nothing was sent back");
	else
		return false;
	return true;
}

static void explain_wait(const struct attempt *attempt, const struct moment *moment,
			 struct judgement *judgement)
{
	const struct sightings *seen = sightings_of(attempt);

	if (attempt->passive && !seen[CM_REP].count) {
		if (!explain_silence(attempt, moment, judgement))
			rule(judgement, judgement->outcome, seen[CM_MRA].count ? "never-accepted" : "no-answer",
			     seen[CM_MRA].count ? CAUSE_HOST_SLOW_WITH_MRAS : CAUSE_HOST_SLOW,
			     "this host has not answered %u REQ%s", seen[CM_REQ].count,
			     plural(seen[CM_REQ].count));
		return;
	}
	if (!attempt->passive && seen[CM_REP].count && attempt->event == CMA_CONNECT_RESPONSE)
		rule(judgement, judgement->outcome, "not-confirmed", CAUSE_PROCESS_STUCK,
		     "the REP came %.1f s ago, and the program has not confirmed it",
		     seconds_of(moment->now_us - seen[CM_REP].first_us));
	else if (judgement->outcome == OUTCOME_UNFINISHED && seen[CM_REP].count)
		rule(judgement, OUTCOME_UNFINISHED, "waiting", CAUSE_REQUEST_STUCK, "no RTU yet for %u REP%s",
		     seen[CM_REP].count, plural(seen[CM_REP].count));
	else if (judgement->outcome == OUTCOME_UNFINISHED && seen[CM_REQ].count)
		rule(judgement, OUTCOME_UNFINISHED, "waiting", CAUSE_REQUEST_STUCK,
		     "no answer yet to %u REQ%s%s", seen[CM_REQ].count, plural(seen[CM_REQ].count),
		     seen[CM_MRA].count ? ", but the listener's host is alive (MRA)" : "");
}

/* A request to this host has come up. */
static void explain_delay(const struct attempt *attempt, const struct moment *moment,
			  struct judgement *judgement)
{
	if (attempt_phase_us(attempt, PHASE_REP) < moment->slow_us)
		return;
	if (attempt->refusals)
		explain_refusals(attempt, judgement);
	else if (judgement->cause == CAUSE_PEERS_SILENT)
		judgement->cause = CAUSE_HOST_SLOW;
	judgement->slow = true;
}

/* A request to this host has ended in a REJ, with no REP. */
static void explain_rej(const struct attempt *attempt, const struct moment *moment,
			struct judgement *judgement)
{
	if (judgement->cause == CAUSE_DEADLINE && judgement->duration_us >= moment->slow_us)
		explain_silence(attempt, moment, judgement);
	else if (judgement->cause == CAUSE_HOST_REJECTS && was_not_offered(attempt, moment))
		rule(judgement, OUTCOME_REJECTED, "rejected", CAUSE_REJ_BY_RDMA_CM,
		     "REJ %d from rdma_cm itself: no listener was offered it", REJ_CONSUMER);
}

/* A program may hold an ID whose route is resolved, and never connect it. */
static enum ruling judge_unsent(const struct attempt *attempt, const struct moment *moment,
				struct judgement *judgement)
{
	bool resolving = attempt->resolve_us && attempt->event == CMA_NO_EVENT;

	if (!moment->last)
		return RULING_NOT_YET;
	judgement->outcome = OUTCOME_UNFINISHED;
	judgement->duration_us = moment->now_us - attempt->start_us;
	if (!moment->callbacks->seen || judgement->duration_us < moment->slow_us ||
	    !(resolving || attempt->in_callback || attempt->refused))
		return RULING_NONE;
	if (resolving)
		rule(judgement, OUTCOME_UNFINISHED, "waiting", CAUSE_ADDRESS, "its address is not resolved yet");
	else
		explain_wait(attempt, moment, judgement);
	return RULING_MADE;
}

/* Without an answer, a connection is over only when the kernel says so, or both ends are silent. */
static enum ruling judge_unanswered(const struct attempt *attempt, const struct moment *moment,
				    struct judgement *judgement)
{
	bool over = has_failed(attempt) || connection_is_silent(attempt->wire, moment->now_us);

	if (!over && !moment->last)
		return RULING_NOT_YET;
	if (over) {
		connection_judge(attempt->wire, INT64_MAX, moment->slow_us, judgement);
		judgement->duration_us += attempt->wire->req.time_us - attempt->start_us;
	} else {
		rule(judgement, OUTCOME_UNFINISHED, NULL, CAUSE_NONE, "the trace ends first");
		judgement->duration_us = moment->now_us - attempt->start_us;
	}
	if (has_failed(attempt))
		judgement->duration_us = attempt->result_us - attempt->start_us;
	if (over || judgement->duration_us >= moment->slow_us)
		explain_wait(attempt, moment, judgement);
	return RULING_MADE;
}

/**
 * attempt_judge - say what has become of a connection's setup
 * @attempt: this host's end of it
 * @moment: when
 * @judgement: the answer, after RULING_MADE
 *
 * Return: the ruling. Where events may be lost, only what was seen counts, and no silence.
 */
enum ruling attempt_judge(const struct attempt *attempt, const struct moment *moment,
			  struct judgement *judgement)
{
	const struct connection *wire = attempt->wire;
	bool blind = attempt->start_us <= moment->lost_until_us;
	enum ruling ruling;

	*judgement = (struct judgement){ .outcome = OUTCOME_UNFINISHED };
	if (wire)
		connection_judge(wire, moment->now_us, moment->slow_us, judgement);
	if (judgement->outcome == OUTCOME_EARLIER)
		return RULING_NONE;
	if (wire && (judgement->outcome == OUTCOME_ESTABLISHED || wire->seen[CM_REJ].count)) {
		judgement->duration_us += wire->req.time_us - attempt->start_us;
		if (attempt->passive && judgement->outcome == OUTCOME_ESTABLISHED)
			explain_delay(attempt, moment, judgement);
		else if (attempt->passive && !blind && !wire->sidr && !wire->seen[CM_REP].count)
			explain_rej(attempt, moment, judgement);
		return RULING_MADE;
	}
	if (attempt->result != CMA_NO_EVENT && (!wire || blind || attempt->result != CMA_UNREACHABLE)) {
		judge_result(attempt, judgement);
		return RULING_MADE;
	}
	ruling = (wire ? judge_unanswered : judge_unsent)(attempt, moment, judgement);
	return ruling == RULING_MADE && blind ? RULING_LOST : ruling;
}

/**
 * attempt_judge_teardown - say whether a connection's teardown was slow
 * @attempt: this host's end of it, which has had a DREQ
 * @moment: when
 * @judgement: the answer, after RULING_MADE
 *
 * Return: the ruling.
 */
enum ruling attempt_judge_teardown(const struct attempt *attempt, const struct moment *moment,
				   struct judgement *judgement)
{
	const struct connection *wire = attempt->wire;
	bool answered = wire->seen[CM_DREP].count;

	if (!answered && !moment->last && !connection_is_silent(wire, moment->now_us))
		return RULING_NOT_YET;
	*judgement = (struct judgement){
		.outcome = wire->seen[CM_REQ].count ? OUTCOME_ESTABLISHED : OUTCOME_EARLIER,
		.duration_us = attempt_phase_us(attempt, PHASE_TEARDOWN),
	};
	connection_judge_teardown(wire, judgement);
	if (!judgement->sign)
		return RULING_NONE;
	if (wire->dreqs[!attempt->passive] > 1)
		judgement->cause = answered ? CAUSE_TEARDOWN_SLOW : CAUSE_TEARDOWN_STUCK;
	else
		judgement->cause = answered && judgement->duration_us < moment->slow_us ? CAUSE_MADS_LOST :
										      CAUSE_PROCESS_STUCK;
	return !answered && wire->seen[CM_DREQ].first_us <= moment->lost_until_us ? RULING_LOST : RULING_MADE;
}

static int64_t span_us(int64_t from_us, int64_t to_us)
{
	return from_us && to_us ? MAX(to_us - from_us, 0) : -1;
}

/**
 * attempt_phase_us - how long a phase took
 * @attempt: this host's end of a connection
 * @phase: the phase
 *
 * Return: the time, or -1 unless both its ends were seen. A teardown may end with its last DREQ.
 */
int64_t attempt_phase_us(const struct attempt *attempt, enum phase phase)
{
	const struct sightings *seen = sightings_of(attempt);
	const int64_t times_us[] = {
		attempt->resolve_us, attempt->address_us, attempt->route_us, seen[CM_REQ].first_us,
		seen[CM_REP].first_us, seen[CM_RTU].first_us,
	};

	if (phase == PHASE_TEARDOWN)
		return span_us(seen[CM_DREQ].first_us, seen[CM_DREP].first_us ?: seen[CM_DREQ].last_us);
	return span_us(times_us[phase], times_us[phase + 1]);
}
