// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Why a scenario whose figures match the capture's may still not tell what a fix will do. */
#include <math.h>

#include "advice/fix.h"
#include "base/table.h"
#include "import/seen_storm.h"

/* A host that keeps nobody waiting for so long leaves nothing to fix. */
#define LONG_WAIT_US (5 * G_USEC_PER_SEC)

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
		troubled |= request_failed(request) || request->end_us - request->start_us > LONG_WAIT_US;
	}
	if (!troubled || !timed)
		return NULL;
	if (host->stalls->len)
		storm_us = MAX(storm_us, count * (double)host->accept_us +
			       (double)g_array_index(host->stalls, struct stall, host->stalls->len - 1).end_us);
	storm_us = MAX(storm_us, count * (double)host->accept_us);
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

char *find_doubt(const struct seen_storm *storm)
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
	return doubt;
}
