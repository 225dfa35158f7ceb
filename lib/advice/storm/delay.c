// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "advice/storm/delay.h"

#include "base/table.h"
#include "advice/storm/loss.h"

#define LEAST_COST_S 1

/* Accepts are the limit of a launch if they take so long, and such a share of it. */
#define LONG_ACCEPTS_S 60
#define ACCEPTS_SHARE 0.8

struct load {
	double mads;
	double stalled_ns;
	bool listens;
};

double delay_floor_s(const struct plan *plan)
{
	g_autofree struct load *loads = g_new0(struct load, plan->n_hosts);
	double floor_ns = (double)plan_accept_limit_ns(plan);

	plan_for_each_request(request, plan) {
		struct load *listener = &loads[request->to / plan->job.ranks_per_host];

		listener->mads += plan_role(plan, request->to).job->datagram ? 1 : 2;
		listener->listens = true;
		loads[request->from / plan->job.ranks_per_host].mads++;
	}
	for (unsigned int i = 0; i < plan->n_events; i++)
		if (plan->events[i].action == STORM_STALL && !plan->events[i].at_ns)
			loads[plan->events[i].host].stalled_ns = (double)plan->events[i].duration_ns;
	for (unsigned int i = 0; i < plan->n_hosts; i++) {
		if (plan->hosts[i].mad_rate)
			floor_ns = MAX(floor_ns, 1e9 * loads[i].mads / plan->hosts[i].mad_rate);
		if (loads[i].listens)
			floor_ns = MAX(floor_ns, loads[i].stalled_ns);
	}
	return floor_ns / 1e9;
}

/* Something that hosts had so many of, and the host that had most. */
struct sum {
	double count;
	double most;
	unsigned int host;
};

static void add(struct sum *sum, unsigned int host, double count)
{
	sum->count += count;
	if (count > sum->most) {
		sum->most = count;
		sum->host = host;
	}
}

static bool is_among(const GArray *losses, enum cause cause)
{
	for (unsigned int i = 0; i < losses->len; i++)
		if (g_array_index(losses, struct loss, i).cause == cause)
			return true;
	return false;
}

static unsigned int count_withdrawn(const struct plan *plan, const struct raw_result *raw)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < plan->n_requests; i++)
		count += raw->outcomes[i].withdrawn;
	return count;
}

/* Whether some client of a listener in user space on @host has a deadline. */
static bool backlog_meets_deadline(const struct plan *plan, unsigned int host)
{
	plan_for_each_request(request, plan) {
		struct storm_role role = plan_role(plan, request->to);

		if (request->to / plan->job.ranks_per_host == host && role.job->deadline_ns &&
		    role.listener == STORM_LISTENER_USER)
			return true;
	}
	return false;
}

void delay_say_accepts(GString *text, const struct result *result)
{
	if (result->accept_limit_s < LONG_ACCEPTS_S ||
	    result->accept_limit_s < ACCEPTS_SHARE * result->waits.busy_s)
		return;
	g_string_append_printf(text, "%sThe accepts alone take %s, so they are the limit: ",
			       text->len ? " " : "", figure_seconds(result->accept_limit_s).text);
	cause_say(text, CAUSE_HOST_SLOW_WITH_MRAS);
}

char **delay_explain(const struct plan *plan, const struct topology *topology,
		     const struct raw_result *raw, const struct result *result)
{
	g_autoptr(GArray) losses = losses_find(plan, topology, raw);
	unsigned int withdrawn = count_withdrawn(plan, raw);
	double cost_s = result->waits.busy_s - delay_floor_s(plan);
	struct sum ring = {}, backlog = {};
	GPtrArray *texts = g_ptr_array_new();
	g_autofree char *cost = NULL;

	for (unsigned int i = 0; i < plan->n_hosts; i++) {
		add(&ring, i, raw->hosts[i].ring_drops);
		if (!raw->hosts[i].counters[PENDING_PARKED])
			add(&backlog, i, raw->hosts[i].refused);
	}
	if (cost_s >= LEAST_COST_S && !losses->len)
		cost = g_strdup_printf(" The waits for retries cost %s%.0f s.",
				       !!ring.count + !!backlog.count + !!withdrawn > 1 ?
				       "part of " : "up to ", cost_s);
	if (ring.count && !is_among(losses, CAUSE_RING))
		g_ptr_array_add(texts, g_strdup_printf(
			"%s MADs were dropped at a full receive ring, most at host %u (%s) [%s].%s %s A scenario calls it ring_size.",
			figure_count(ring.count).text, ring.host,
			topology_host_name(topology, ring.host), causes[CAUSE_RING].id, cost ?: "",
			causes[CAUSE_RING].fix));
	if (backlog.count && !losses->len)
		g_ptr_array_add(texts, g_strdup_printf(
			"%s requests were dropped at a full backlog, most at host %u (%s) [%s].%s %s",
			figure_count(backlog.count).text, backlog.host,
			topology_host_name(topology, backlog.host), causes[CAUSE_BACKLOG].id,
			cost ?: "",
			causes[backlog_meets_deadline(plan, backlog.host) ? CAUSE_BACKLOG_AND_DEADLINE :
									    CAUSE_BACKLOG].fix));
	if (withdrawn && !is_among(losses, CAUSE_DEADLINE))
		g_ptr_array_add(texts, g_strdup_printf(
			"%s attempts passed the clients' own deadline, and were made again [%s].%s %s",
			figure_count(withdrawn).text, causes[CAUSE_DEADLINE].id, cost ?: "",
			causes[CAUSE_DEADLINE].fix));
	g_ptr_array_add(texts, NULL);
	return (char **)g_ptr_array_free(texts, false);
}
