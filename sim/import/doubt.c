// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Why a scenario whose figures match the capture's may still not tell what a fix will do. */
#include <math.h>

#include "advice/fix.h"
#include "base/table.h"
#include "import/seen_storm.h"

/* A host that keeps nobody waiting for so long leaves nothing to fix. */
#define LONG_WAIT_US (5 * G_USEC_PER_SEC)

static bool is_troubled(const struct request *request)
{
	return request_failed(request) || request->end_us - request->start_us > LONG_WAIT_US;
}

static char *doubt_drops(const struct seen_host *host)
{
	if (host->idle_gaps && !host->may_be_ring)
		return g_strdup_printf("%s paused until the next retries came, so it may have dropped requests where the scenario has a short stall. \"cmstat fleet\" shows a full receive ring; if it does, put mad_rate and ring_size in the place of such stalls.",
				       host->name);
	if (!host->may_be_ring)
		return NULL;
	return g_strdup_printf("Two causes fit the requests that %s dropped: a full backlog, which the scenario assumes, or a full receive ring. \"cmstat fleet\" tells them apart. To fix both, raise %s there to %u, and ib_core's %s to %d.",
			       host->name, fix_name(FIX_BACKLOG),
			       MAX(power_of_two_for(host->served->len), DEFAULT_BACKLOG),
			       fix_name(FIX_RING), MAX_RECV_QUEUE_SIZE);
}

/*
 * Once fixed, a storm lasts as long as its busiest listener's accepts. The scenario gives each
 * their mean. Both that and the next launch's own sum are off by chance, which two standard
 * deviations cover.
 */
static char *doubt_accepts(const struct seen_storm *storm, const struct seen_host *host)
{
	g_autofree unsigned int *by_rank = g_new0(unsigned int, storm->ranks);
	double count = 0, timed = host->accepts, error_us, storm_us = 0;
	bool troubled = false;

	for (guint i = 0; i < host->served->len; i++) {
		const struct request *request = host->served->pdata[i];

		by_rank[request->rank] += !request->attempt;
		count = MAX(count, by_rank[request->rank]);
		storm_us = MAX(storm_us, (double)(request->service->port ? request->service->skew_us :
										request->ready_us));
		troubled |= is_troubled(request);
	}
	if (!troubled || !timed)
		return NULL;
	storm_us = MAX(storm_us, count * (double)host->accept_us);
	/* A fixed storm may be over before a stall begins. */
	for (guint i = 0; i < host->stalls->len; i++) {
		const struct stall *stall = &g_array_index(host->stalls, struct stall, i);

		if ((double)stall->start_us <= storm_us)
			storm_us = MAX(storm_us, count * (double)host->accept_us + (double)stall->end_us);
	}
	error_us = 2 * host->deviation_us * sqrt(count + count * count / timed);
	if (error_us <= MAX(TOLERANCE * storm_us, TOLERANCE_S * G_USEC_PER_SEC))
		return NULL;
	return g_strdup_printf("The %u accepts of %s that were timed took from %s to %s, so the next launch may differ by %.0f %%. Capture a larger launch, or write that range as its accept_time: tune then tries many seeds.",
			       host->accepts, host->name, figure_seconds((double)host->least_us / 1e6).text,
			       figure_seconds((double)host->most_us / 1e6).text, 100 * error_us / storm_us);
}

static char *doubt_times(const struct seen_host *host)
{
	int64_t gave_up_us = NEVER_US;

	for (guint i = 0; i < host->made->len; i++) {
		const struct request *request = host->made->pdata[i];
		/* A service's clients keep no captured times. */
		bool timed = !request->after && !request->service->port;

		if (!request->attempt && (request->after_failure || (timed && request->start_us >= gave_up_us)))
			return g_strdup_printf("%s sent a request at %s, after another had failed, and perhaps only for that reason. The scenario keeps that time under any fix. If the program tries again, take such requests out of the list of pairs, and set redials.",
					       host->name, figure_seconds((double)request->start_us / 1e6).text);
		if (request_failed(request) && request->end_us - request->start_us > G_USEC_PER_SEC)
			gave_up_us = MIN(gave_up_us, request->end_us - request_slack_us(request));
	}
	return NULL;
}

/* A listener in the kernel blocks its host's CM, which then reads REPs and RTUs late. */
static bool may_block(const struct seen_host *host)
{
	bool blocks = host->listener == STORM_LISTENER_KERNEL;

	for (guint i = 0; i < host->parts->len; i++)
		blocks |= ((const struct seen_host *)host->parts->pdata[i])->listener == STORM_LISTENER_KERNEL;
	return blocks;
}

/* A client answers every copy of a REP, and a listener stops repeating it at the first RTU. */
static bool lost_message(const struct request *request)
{
	const struct connection *seen = request->seen;
	const struct sightings *rep = &seen->seen[CM_REP], *rtu = &seen->seen[CM_RTU];

	if (!rtu->count || !rep->count)
		return false;
	if (rep->last_us > rtu->first_us + TIMER_SLACK_US && !may_block(request->to))
		return true;
	return rep->count > rtu->count + seen->mras[CM_ABOUT_REP] && !request->from->rtu_us &&
	       ABS(rtu->last_us - rep->last_us) < TIMER_SLACK_US;
}

static char *doubt_loss(const struct seen_storm *storm)
{
	const struct request *first = NULL;
	unsigned int count = 0;

	for_each_request(request, storm)
		if (lost_message(request) && !count++)
			first = request;
	if (!first)
		return NULL;
	return g_strdup_printf("In %s of %s requests, first from %s to %s, a REP or an RTU was lost or read late, and nothing in the scenario does that. Add the cause that \"cmstat fleet\" shows: mad_rate and ring_size for a full receive ring, listener = kernel for a blocked queue, or else the fabric's loss.",
			       figure_count(count).text, figure_count(storm->requests->len).text,
			       first->from->name, first->to->name);
}

/* A request counts as ended at its REP. That is too early if the client's host was slow to read it. */
static char *doubt_end(const struct seen_storm *storm)
{
	for_each_request(request, storm) {
		const struct sightings *rtu = &request->seen->seen[CM_RTU];
		double rtu_s = (double)(rtu->first_us - storm->origin_us) / G_USEC_PER_SEC;

		if (rtu->count && rtu_s > storm->time_s && !times_agree(storm->time_s, rtu_s) &&
		    !request->from->rtu_us && !may_block(request->from))
			return g_strdup_printf("%s confirmed a REP only at %s, and nothing in the scenario delays it. Give that host an rtu_time if its program is slow, or a mad_rate if its kernel is.",
					       request->from->name, figure_seconds(rtu_s).text);
	}
	return NULL;
}

/* A section has one timeout and one count of retries, which decide how long its clients wait. */
static char *doubt_timeouts(const struct seen_service *service)
{
	const struct request *first = NULL;

	for (guint i = 0; i < service->requests->len; i++) {
		const struct request *request = service->requests->pdata[i];
		const struct cm_packet *req = &request->seen->req;

		if (!is_troubled(request))
			continue;
		first = first ?: request;
		if (req->timeout_exp != first->seen->req.timeout_exp || req->retries != first->seen->req.retries)
			return g_strdup_printf("%s asked for response_timeout %u and %u retries, and %s for %u and %u, but the scenario gives both the same. Set the lower values, so that a fix holds for both.",
					       first->from->name, first->seen->req.timeout_exp, first->seen->req.retries,
					       request->from->name, req->timeout_exp, req->retries);
	}
	return NULL;
}

/* A host that has fallen behind answers the copies of a REQ too, but not those that its ring has dropped. */
static char *doubt_reps(const struct seen_storm *storm, const struct result *simulated)
{
	double captured = (double)storm->trace->messages[CM_REP], sent = simulated->mads.by_kind[CM_REP];
	bool troubled = false;

	for_each_request(request, storm)
		troubled |= is_troubled(request);
	if (!troubled || sent <= (1 + TOLERANCE) * captured)
		return NULL;
	return g_strdup_printf("The simulation sends %s REPs, and the capture has only %s, so a listener's host may have dropped REQs. \"cmstat fleet\" shows a full receive ring; if it does, give that host a mad_rate and a ring_size.",
			       figure_count(sent).text, figure_count(captured).text);
}

char *find_doubt(const struct seen_storm *storm, const struct result *simulated)
{
	char *doubt = NULL;

	for_each_host(host, storm) {
		doubt = doubt ?: doubt_drops(host);
		for (guint i = 0; i < host->parts->len; i++)
			doubt = doubt ?: doubt_drops(host->parts->pdata[i]);
	}
	for_each_host(host, storm) {
		doubt = doubt ?: doubt_times(host) ?: doubt_accepts(storm, host);
		for (guint i = 0; i < host->parts->len; i++)
			doubt = doubt ?: doubt_accepts(storm, host->parts->pdata[i]);
	}
	for (guint i = 0; i < storm->services->len; i++)
		doubt = doubt ?: doubt_timeouts(storm->services->pdata[i]);
	return doubt ?: doubt_loss(storm) ?: doubt_end(storm) ?: doubt_reps(storm, simulated);
}
