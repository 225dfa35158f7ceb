// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "search/promises.h"

#include <rdma/iba_time.h>
#include <string.h>

#include "model/frame.h"
#include "model/timeouts.h"

/* The timer wheel is up to an eighth late. */
#define LATE 1.125
#define TICK_NS 1e7
/* Of a storm's connections, so many may be lost to full receive rings beyond what stock loses. */
#define MOST_RING_SHARE 0.2

/* What the wire has shown of a connection's last attempt. Times may be STORM_NEVER. */
struct attempt {
	uint32_t comm_id;
	unsigned int attempts, copies, lost;
	long long start_ns, answer_ns, last_mra_ns;
	bool had_short_mra;
	/* Of its earlier attempts */
	bool left_silent_server, was_accepted;
	/* The first long MRA that was sent, and the first that the fabric delivered */
	long long long_sent_ns, long_ns;
	unsigned int long_exp, copies_at_long;
};

/* A MAD, as far as it matters here. */
struct sighting {
	long long at_ns;
	enum cm_message kind;
	unsigned int request, from, mra_exp;
	uint32_t comm_id;
	struct storm_private_data req;
	bool lost;
};

/* @answers has the times at which each rank has answered a request. */
struct run {
	const struct plan *plan;
	const struct raw_result *raw, *stock;
	struct attempt *attempts;
	GArray **answers;
	double try_ns, delay_ns;
};

static void watch_mad(void *data, const struct mad_record *record)
{
	struct sighting seen = {
		.at_ns = record->at_ns,
		.kind = record->kind,
		.request = (unsigned int)record->request,
		.from = record->from,
		.mra_exp = record->mad[MAD_MRA_TIMEOUT] >> 3,
		.lost = record->lost,
	};

	memcpy(&seen.comm_id, record->mad + (record->kind == CM_REQ ? MAD_LOCAL_ID : MAD_REMOTE_ID),
	       sizeof(seen.comm_id));
	memcpy(&seen.req, record->mad + MAD_REQ_PRIVATE_DATA, sizeof(seen.req));
	if (record->request >= 0)
		g_array_append_val(data, seen);
}

struct guest_observer promises_observer(void)
{
	return (struct guest_observer){
		.mad = watch_mad,
		.data = g_array_new(false, false, sizeof(struct sighting)),
	};
}

static const struct storm_host *host_of(const struct plan *plan, unsigned int rank)
{
	return &plan->hosts[rank / plan->job.ranks_per_host];
}

static void note_mra(const struct run *run, struct attempt *attempt, const struct sighting *mra)
{
	bool is_short = mra->mra_exp == run->plan->job.response_timeout &&
			mra->mra_exp < RDMA_CM_MRA_EXP;

	attempt->had_short_mra |= is_short;
	if (!is_short && attempt->long_sent_ns == STORM_NEVER) {
		attempt->long_sent_ns = mra->at_ns;
		attempt->long_exp = mra->mra_exp;
	}
	if (mra->lost)
		return;
	attempt->last_mra_ns = mra->at_ns;
	if (!is_short && attempt->long_ns == STORM_NEVER) {
		attempt->long_ns = mra->at_ns;
		attempt->copies_at_long = attempt->copies;
	}
}

static double long_mra_ns(const struct run *run, const struct attempt *attempt)
{
	return 1e6 * iba_req_try_ms((int)attempt->long_exp, (int)run->raw->packet_life);
}

/* When stock would give up after the first long MRA that was delivered, if timers were exact. */
static double stock_gives_up_ns(const struct run *run, const struct attempt *attempt)
{
	double left = MAX(run->plan->job.retries + 2.0 - attempt->copies_at_long, 1);

	return (double)attempt->long_ns + left * long_mra_ns(run, attempt);
}

static bool ends_sooner(const struct run *run, unsigned int i, long long end_ns)
{
	return run->attempts[i].long_ns != STORM_NEVER &&
	       (double)end_ns < stock_gives_up_ns(run, &run->attempts[i]);
}

static bool fails_over(const struct plan *plan, unsigned int i)
{
	return plan_fails_over(plan, plan->requests[i].to / plan->job.ranks_per_host, &plan->requests[i]);
}

static double all_tries_ns(const struct run *run)
{
	return (run->plan->job.retries + 1) * run->try_ns - TICK_NS;
}

static bool leaves_silent_server(const struct run *run, unsigned int i, long long end_ns)
{
	return ends_sooner(run, i, end_ns) && fails_over(run->plan, i) &&
	       (double)(end_ns - run->attempts[i].last_mra_ns) >= all_tries_ns(run);
}

static void note(struct run *run, const struct sighting *seen)
{
	unsigned int listener = run->plan->requests[seen->request].to;
	struct attempt *attempt = &run->attempts[seen->request];
	bool from_server = seen->from == listener / run->plan->job.ranks_per_host;
	bool current = seen->comm_id == attempt->comm_id;

	if (seen->kind == CM_REQ && seen->req.attempt > attempt->attempts)
		*attempt = (struct attempt){
			.comm_id = seen->comm_id, .attempts = seen->req.attempt,
			.start_ns = seen->at_ns, .answer_ns = STORM_NEVER, .last_mra_ns = STORM_NEVER,
			.long_sent_ns = STORM_NEVER, .long_ns = STORM_NEVER,
			.left_silent_server = attempt->left_silent_server || (attempt->attempts &&
					      leaves_silent_server(run, seen->request, seen->at_ns)),
			.was_accepted = attempt->was_accepted ||
					(attempt->attempts && attempt->answer_ns != STORM_NEVER),
		};
	attempt->copies += seen->kind == CM_REQ;
	attempt->lost += seen->lost;
	/* An ID that has come back after a reboot makes an old REP look current. */
	attempt->was_accepted |= from_server && seen->kind == CM_REP &&
				 (!current || attempt->attempts > 1);
	if (from_server && current && seen->kind == CM_MRA)
		note_mra(run, attempt, seen);
	if (!from_server || (seen->kind != CM_REP && seen->kind != CM_REJ) ||
	    (current && attempt->answer_ns != STORM_NEVER))
		return;
	g_array_append_val(run->answers[listener], seen->at_ns);
	if (current)
		attempt->answer_ns = seen->at_ns;
}

static bool drops_mads(const struct storm_host *host)
{
	return host->mad_rate || host->alloc_failure_ppm;
}

/* Whether nothing goes wrong but for slow listeners, and MADs that the fabric loses. */
static bool is_orderly(const struct run *run)
{
	bool orderly = !run->plan->noise.delay_ppm;

	for (unsigned int i = 0; i < run->plan->n_hosts; i++)
		orderly &= !drops_mads(&run->plan->hosts[i]);
	for (unsigned int i = 0; i < run->plan->n_events; i++)
		orderly &= run->plan->events[i].action == STORM_STALL;
	for (unsigned int i = 0; i < run->plan->n_requests; i++)
		orderly &= !run->raw->outcomes[i].ghosts;
	return orderly;
}

/* All the time that a rank can spend before it answers, or -1 if it may refuse a request. */
static double busy_ns(const struct plan *plan, unsigned int rank)
{
	const struct storm_host *host = host_of(plan, rank);
	unsigned int attempts = plan->job.redials + 1, sent = 0;
	double sum = 0;

	plan_for_each_request(request, plan) {
		if (request->to != rank)
			continue;
		if (request->answer == STORM_ANSWER_ENOMEM)
			return -1;
		sum += (double)request->accept_ns * attempts;
		sent += attempts;
	}
	for (unsigned int i = 0; i < plan->n_events; i++)
		if (&plan->hosts[plan->events[i].host] == host)
			sum += (double)plan->events[i].duration_ns;
	return sum && host->listener == STORM_LISTENER_USER && sent > host->backlog ? -1 : sum;
}

/* Whether its client is sure to have acted on the first long MRA that was delivered, at once. */
static bool took_long_mra(const struct run *run, unsigned int i)
{
	const struct storm_host *client = host_of(run->plan, run->plan->requests[i].from);

	return run->attempts[i].long_ns != STORM_NEVER && client->module != STORM_STOCK &&
	       !drops_mads(client) && !run->delay_ns;
}

static long long wait_ns(const struct storm_outcome *outcome)
{
	return MAX(outcome->answered_ns, outcome->up_ns) - outcome->begun_ns;
}

/* Whether a connection has fared worse than in the run on stock, in the promise's way. */
static bool is_behind_stock(const struct run *run, unsigned int i, enum promise promise)
{
	double own_ns = (double)wait_ns(&run->raw->outcomes[i]);
	double stock_ns = (double)wait_ns(&run->stock->outcomes[i]);

	return promise == PROMISE_NOT_SOONER ? own_ns + TICK_NS < stock_ns : own_ns > stock_ns + TICK_NS;
}

/* A variant has promised nothing. It is at fault only where stock does better. */
static void count(const struct run *run, unsigned int i, struct promises *promises,
		  enum promise promise, bool held)
{
	promises->checked[promise]++;
	promises->broken[promise] +=
		!held && (!run->plan->n_variants || !run->stock || is_behind_stock(run, i, promise));
}

static bool waited_as_stock(const struct run *run, unsigned int i)
{
	long long end_ns = run->raw->outcomes[i].answered_ns;

	return (double)(end_ns - run->raw->outcomes[i].begun_ns) >= all_tries_ns(run) &&
	       (!took_long_mra(run, i) || !ends_sooner(run, i, end_ns) ||
		leaves_silent_server(run, i, end_ns));
}

/* Whether its listener, from @from_ns on, was never silent for over the client's tries plus two. */
static bool saw_progress(const struct run *run, unsigned int i, double from_ns, long long end_ns)
{
	const GArray *answers = run->answers[run->plan->requests[i].to];
	long long last_ns = run->attempts[i].start_ns, longest_ns = 0;

	for (guint n = 0; n < answers->len && g_array_index(answers, long long, n) < end_ns; n++) {
		long long at_ns = g_array_index(answers, long long, n);

		if ((double)at_ns > from_ns)
			longest_ns = MAX(longest_ns, at_ns - MAX(last_ns, (long long)from_ns));
		last_ns = MAX(last_ns, at_ns);
	}
	return (double)MAX(longest_ns, end_ns - last_ns) <=
	       (run->plan->job.retries + 3) * run->try_ns * LATE + 2 * run->delay_ns;
}

/* By when a client must have given up after rdma_cm's MRA, unless its listener makes progress. */
static double stock_limit_ns(const struct run *run, unsigned int i)
{
	const struct attempt *attempt = &run->attempts[i];
	double mra_ns = long_mra_ns(run, attempt), from_ns = (double)attempt->long_ns;

	/* From its third copy on, jitter may have put the client one ahead of stock. */
	if (took_long_mra(run, i) && !attempt->had_short_mra)
		return from_ns + (stock_gives_up_ns(run, attempt) - from_ns +
				  (attempt->copies_at_long > 2) * mra_ns) * LATE;
	/* Any of its tries may have brought the MRA that counted. */
	return (double)attempt->long_sent_ns +
	       (run->plan->job.retries + 1) * (run->try_ns + mra_ns) * LATE + run->delay_ns;
}

static bool fails_over_in_time(const struct run *run, unsigned int i)
{
	const struct attempt *attempt = &run->attempts[i];
	const struct storm_host *server = host_of(run->plan, run->plan->requests[i].to);
	long long end_ns = run->raw->outcomes[i].answered_ns;

	if (attempt->answer_ns != STORM_NEVER)
		end_ns = MIN(end_ns, attempt->answer_ns);
	/* A long MRA is an excuse if it is rdma_cm's, and not if a variant sends it by itself. */
	if (attempt->long_sent_ns == STORM_NEVER || attempt->long_sent_ns >= end_ns ||
	    (server->module == STORM_VARIANT && server->listener != STORM_LISTENER_USER))
		return saw_progress(run, i, 0, end_ns);
	return (double)end_ns <= stock_limit_ns(run, i) ||
	       saw_progress(run, i, stock_limit_ns(run, i), end_ns);
}

static void check_request(const struct run *run, unsigned int i, bool orderly,
			  struct promises *promises)
{
	const struct plan *plan = run->plan;
	const struct storm_request *request = &plan->requests[i];
	const struct storm_host *client = host_of(plan, request->from);
	const struct storm_host *server = host_of(plan, request->to);
	const struct storm_outcome *outcome = &run->raw->outcomes[i];
	const struct attempt *attempt = &run->attempts[i];
	double busy = orderly && server->module != STORM_STOCK ? busy_ns(plan, request->to) : -1;
	long long answer_ns = client->module != STORM_STOCK ? outcome->answered_ns : attempt->answer_ns;

	if (outcome->attempts != attempt->attempts || outcome->cause == STORM_CAUSE_LOCAL)
		return;
	if (client->module != STORM_STOCK && outcome->cause == STORM_CAUSE_REQ_TIMEOUT)
		count(run, i, promises, PROMISE_NOT_SOONER, waited_as_stock(run, i));
	/* An answer that the server has failed to send is progress, but does not show. */
	if (fails_over(plan, i) && outcome->answered_ns != STORM_NEVER && !server->alloc_failure_ppm)
		count(run, i, promises, PROMISE_FAILOVER, fails_over_in_time(run, i));
	if (busy >= 0 && !plan->noise.loss_ppm && answer_ns != STORM_NEVER)
		count(run, i, promises, PROMISE_OWN_LISTENER,
		      (double)(answer_ns - attempt->start_ns) <= busy + TICK_NS);
	if (!busy && attempt->lost && client->module != STORM_STOCK && !client->rtu_ns &&
	    outcome->status == STORM_ESTABLISHED)
		count(run, i, promises, PROMISE_LOST_MAD,
		      (double)(outcome->up_ns - attempt->start_ns) <= attempt->lost * run->try_ns * LATE);
}

static bool reboots(const struct plan *plan, unsigned int rank)
{
	for (unsigned int i = 0; i < plan->n_events; i++)
		if (plan->events[i].action == STORM_REBOOT &&
		    plan->events[i].host == rank / plan->job.ranks_per_host)
			return true;
	return false;
}

static bool drops_at_ring(const struct run *run, unsigned int rank)
{
	return run->raw->hosts[rank / run->plan->job.ranks_per_host].ring_drops;
}

/* A connection that stock keeps is lost. */
static void look_for_exception(const struct run *run, unsigned int i, struct promises *promises)
{
	const struct storm_outcome *outcome = &run->raw->outcomes[i];
	const struct attempt *attempt = &run->attempts[i];

	if (attempt->left_silent_server ||
	    (outcome->cause == STORM_CAUSE_REQ_TIMEOUT &&
	     leaves_silent_server(run, i, outcome->answered_ns)))
		promises->excepted[EXCEPTION_SILENT_FAILOVER]++;
	else if (attempt->was_accepted && reboots(run->plan, run->plan->requests[i].from) &&
		 (outcome->rej_reason == REJ_STALE_CONNECTION || outcome->status == STORM_HALF_OPEN))
		promises->excepted[EXCEPTION_REBOOTED_CLIENT]++;
	else if ((drops_at_ring(run, run->plan->requests[i].from) ||
		  drops_at_ring(run, run->plan->requests[i].to)) &&
		 promises->excepted[EXCEPTION_FULL_RING] < MOST_RING_SHARE * run->plan->n_requests)
		promises->excepted[EXCEPTION_FULL_RING]++;
}

struct promises promises_check(const struct guest_observer *observer, const struct plan *plan,
			       const struct raw_result *raw, const struct raw_result *stock)
{
	unsigned int ranks = plan->n_hosts * plan->job.ranks_per_host;
	const GArray *sightings = observer->data;
	struct promises promises = {};
	struct run run;
	bool orderly;

	run = (struct run){
		.plan = plan,
		.raw = raw,
		.stock = stock,
		.attempts = g_new0(struct attempt, plan->n_requests),
		.answers = g_new(GArray *, ranks),
		.try_ns = 1e6 * iba_req_try_ms((int)plan->job.response_timeout,
					       (int)raw->packet_life),
		.delay_ns = plan->noise.delay_ppm ? (double)plan->noise.max_delay_ns : 0,
	};
	for (unsigned int i = 0; i < ranks; i++)
		run.answers[i] = g_array_new(false, false, sizeof(long long));
	for (guint i = 0; i < sightings->len; i++)
		note(&run, &g_array_index(sightings, struct sighting, i));
	orderly = is_orderly(&run);
	for (unsigned int i = 0; i < plan->n_requests; i++) {
		check_request(&run, i, orderly, &promises);
		if (stock && stock->outcomes[i].status == STORM_ESTABLISHED &&
		    raw->outcomes[i].status != STORM_ESTABLISHED)
			look_for_exception(&run, i, &promises);
	}
	for (unsigned int i = 0; i < ranks; i++)
		g_array_unref(run.answers[i]);
	g_free(run.answers);
	g_free(run.attempts);
	return promises;
}
