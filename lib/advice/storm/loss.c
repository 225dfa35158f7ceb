// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "advice/storm/loss.h"
#include "base/text.h"

#include <string.h>

/* A cause, and the host that is to blame for it. */
struct blame {
	enum cause cause;
	unsigned int host;
};

/* What the scenario did to a host. */
struct history {
	long long down_ns;	/* when it first went down, or G_MAXINT64 */
	long long out_ns;	/* when its cable was first pulled, or G_MAXINT64 */
	long long in_ns;	/* when that was last plugged in again, or G_MAXINT64 */
	double busy_ns;		/* its stalls and all its accepts */
};

struct inquiry {
	const struct plan *plan;
	const struct raw_result *raw;
	struct history *histories;
	long long *last_up_ns;	/* by program_at(): when the last connection to it came up */
};

/* A number for the job or the service of a rank, on its host. */
static size_t program_at(const struct plan *plan, unsigned int rank)
{
	return (size_t)plan_role(plan, rank).service * plan->n_hosts + rank / plan->job.ranks_per_host;
}

static void move_cable(struct history *history, const struct storm_event *event)
{
	if (event->action == STORM_UNLINK)
		history->out_ns = MIN(history->out_ns, event->at_ns);
	history->in_ns = event->action == STORM_RELINK ? event->at_ns : G_MAXINT64;
}

static bool unlinked_at(const struct history *history, long long at_ns)
{
	return history->out_ns <= at_ns && at_ns <= history->in_ns;
}

static struct history *read_histories(const struct plan *plan, const struct topology *topology)
{
	g_autoptr(GHashTable) by_cable = g_hash_table_new(NULL, NULL);
	struct history *histories = g_new(struct history, plan->n_hosts);

	for (unsigned int i = 0; i < plan->n_hosts; i++) {
		histories[i] = (struct history){ G_MAXINT64, G_MAXINT64, G_MAXINT64, 0 };
		g_hash_table_insert(by_cable, GUINT_TO_POINTER(topology_host_cable(topology, i)),
				    &histories[i]);
	}
	for (unsigned int i = 0; i < plan->n_events; i++) {
		const struct storm_event *event = &plan->events[i];
		struct history *cabled =
			g_hash_table_lookup(by_cable, GUINT_TO_POINTER(event->host));

		switch (event->action) {
		case STORM_UNLINK:
		case STORM_RELINK:
			if (cabled)
				move_cable(cabled, event);
			break;
		case STORM_STALL:
			histories[event->host].busy_ns += (double)event->duration_ns;
			break;
		case STORM_CRASH:
		case STORM_REBOOT:
		case STORM_ABORT:
		case STORM_UNLOAD:
		case STORM_UNPLUG:
			histories[event->host].down_ns =
				MIN(histories[event->host].down_ns, event->at_ns);
			break;
		default:
			break;
		}
	}
	for (unsigned int i = 0; i < plan->n_requests; i++) {
		struct history *listener = &histories[plan->requests[i].to / plan->job.ranks_per_host];

		listener->busy_ns += (double)plan->requests[i].accept_ns;
	}
	return histories;
}

static long long *find_last_ups(const struct plan *plan, const struct raw_result *raw)
{
	long long *last_ns = g_new0(long long, (plan->n_services + 1UL) * plan->n_hosts);

	for (unsigned int i = 0; i < plan->n_requests; i++) {
		long long *own_ns = &last_ns[program_at(plan, plan->requests[i].to)];

		*own_ns = MAX(*own_ns, raw->outcomes[i].up_ns);
	}
	return last_ns;
}

/* The causes that the scenario or a connection's outcome states outright, or CAUSE_NONE. */
static struct blame stated_cause(const struct inquiry *inquiry, const struct storm_request *request,
				 const struct storm_outcome *outcome)
{
	unsigned int per_host = inquiry->plan->job.ranks_per_host;
	unsigned int from = request->from / per_host, to = request->to / per_host;
	const struct history *client = &inquiry->histories[from], *listener = &inquiry->histories[to];
	long long ended_ns = outcome->status == STORM_HALF_OPEN || outcome->answered_ns == STORM_NEVER ?
			     inquiry->raw->end_ns : outcome->answered_ns;

	if (unlinked_at(client, ended_ns) || unlinked_at(listener, ended_ns))
		return (struct blame){ CAUSE_PORT_DOWN, unlinked_at(listener, ended_ns) ? to : from };
	if (outcome->status == STORM_FAILED && outcome->cause == STORM_CAUSE_PATH)
		return (struct blame){ CAUSE_PATH, to };
	if (outcome->status == STORM_REJECTED && outcome->rej_reason == REJ_STALE_CONNECTION)
		return (struct blame){ CAUSE_STALE, to };
	if (outcome->status == STORM_REJECTED && outcome->rej_reason == REJ_INVALID_SERVICE_ID &&
	    ended_ns <= plan_role(inquiry->plan, request->to).listen_ns)
		return (struct blame){ CAUSE_NOT_LISTENING, to };
	if (client->down_ns <= ended_ns)
		return (struct blame){ CAUSE_HOST_DOWN, from };
	if (listener->down_ns <= ended_ns)
		return (struct blame){ CAUSE_HOST_DOWN, to };
	if (outcome->status == STORM_FAILED && outcome->cause == STORM_CAUSE_LOCAL)
		return (struct blame){ CAUSE_SEND_FAILED, from };
	if (request->answer == STORM_ANSWER_ENOMEM)
		return (struct blame){ CAUSE_LISTENER_REFUSES, to };
	if (outcome->status == STORM_FAILED && outcome->cause == STORM_CAUSE_DEADLINE)
		return (struct blame){ CAUSE_DEADLINE, to };
	if (outcome->status == STORM_REJECTED &&
	    (request->answer != STORM_ANSWER_ACCEPT || request->follow_up == STORM_FOLLOW_REJECT))
		return (struct blame){ CAUSE_HOST_REJECTS, to };
	if (outcome->status == STORM_REJECTED && request->follow_up == STORM_FOLLOW_DECLINE)
		return (struct blame){ CAUSE_REPLIES_REJECTED, from };
	return (struct blame){ CAUSE_NONE, to };
}

static bool has_queues(const struct storm_host *host)
{
	return host->module == STORM_PATCHED && !strstr(host->options, "auto_mra=N");
}

static bool loses_mads(const struct storm_host *host)
{
	return host->loss_in_ppm || host->loss_out_ppm;
}

/* For a timeout, the first thing that is known to have stood in the way. */
static struct blame likely_cause(const struct inquiry *inquiry, const struct storm_request *request,
				 const struct storm_outcome *outcome)
{
	const struct plan *plan = inquiry->plan;
	unsigned int from = request->from / plan->job.ranks_per_host;
	unsigned int to = request->to / plan->job.ranks_per_host;
	const struct storm_host_stats *stats = &inquiry->raw->hosts[to];
	const struct storm_role role = plan_role(plan, request->to);
	bool slow = stats->peak_queue || inquiry->histories[to].busy_ns;
	bool failover = has_queues(&plan->hosts[to]) && plan_fails_over(plan, to, request);
	bool sent_mra = stats->counters[PENDING_MRA_SENT];

	if (stats->ring_drops)
		return (struct blame){ CAUSE_RING, to };
	if (inquiry->raw->hosts[from].ring_drops)
		return (struct blame){ CAUSE_RING, from };
	if (stats->counters[PENDING_DROPPED])
		return (struct blame){ CAUSE_MAX_PENDING, to };
	if ((loses_mads(&plan->hosts[from]) || loses_mads(&plan->hosts[to])) &&
	    (outcome->status == STORM_HALF_OPEN ||
	     inquiry->histories[to].busy_ns < (double)(outcome->answered_ns - outcome->begun_ns)))
		return (struct blame){ CAUSE_MADS_LOST, to };
	if (slow && failover && outcome->cause == STORM_CAUSE_REQ_TIMEOUT && !role.job->datagram) {
		if (inquiry->last_up_ns[program_at(plan, request->to)] >
		    (outcome->begun_ns + outcome->answered_ns) / 2 &&
		    plan->hosts[from].module == STORM_STOCK)
			return (struct blame){ CAUSE_FAILOVER_STOCK, to };
		if (!sent_mra || role.listener != STORM_LISTENER_USER)
			return (struct blame){ CAUSE_FAILOVER_SILENT, to };
	}
	if (plan->hosts[from].rtu_ns && outcome->cause != STORM_CAUSE_REQ_TIMEOUT)
		return (struct blame){ CAUSE_SLOW_RTU, from };
	if (stats->refused && !sent_mra && (!plan->n_services || role.listener == STORM_LISTENER_USER))
		return (struct blame){ role.job->deadline_ns ? CAUSE_BACKLOG_AND_DEADLINE :
							       CAUSE_BACKLOG, to };
	if (plan->hosts[to].alloc_failure_ppm && !slow)
		return (struct blame){ CAUSE_DROPPED, to };
	if (plan->hosts[from].listener == STORM_LISTENER_KERNEL && !has_queues(&plan->hosts[from]) &&
	    inquiry->raw->hosts[from].peak_queue &&
	    inquiry->histories[from].busy_ns > inquiry->histories[to].busy_ns)
		return (struct blame){ CAUSE_HOST_SLOW, from };
	if (slow && role.job->datagram)
		return (struct blame){ CAUSE_HOST_SLOW_NO_MRA_EXISTS, to };
	if (slow && (sent_mra || role.listener == STORM_LISTENER_USER))
		return (struct blame){ CAUSE_LISTENER_HUNG, to };
	if (slow)
		return (struct blame){ has_queues(&plan->hosts[to]) ? CAUSE_HOST_SLOW_WITH_MRAS :
								      CAUSE_HOST_SLOW, to };
	return (struct blame){ inquiry->raw->dropped || plan->noise.delay_ppm ?
			       CAUSE_MADS_LOST : CAUSE_UNEXPLAINED, to };
}

static int largest_first(const void *a, const void *b)
{
	const struct loss *x = a, *y = b;

	return (x->connections < y->connections) - (x->connections > y->connections);
}

GArray *losses_find(const struct plan *plan, const struct topology *topology,
		    const struct raw_result *raw)
{
	g_autofree struct history *histories = read_histories(plan, topology);
	g_autofree long long *last_up_ns = find_last_ups(plan, raw);
	g_autofree unsigned int *counts = g_new0(unsigned int, (size_t)CAUSES * plan->n_hosts);
	GArray *found = g_array_new(false, false, sizeof(struct loss));
	const struct inquiry inquiry = { plan, raw, histories, last_up_ns };
	struct loss losses[CAUSES] = {};

	for (unsigned int i = 0; i < plan->n_requests; i++) {
		struct blame stated, blame;
		unsigned int *by_host;
		struct loss *loss;

		if (raw->outcomes[i].status == STORM_ESTABLISHED)
			continue;
		stated = stated_cause(&inquiry, &plan->requests[i], &raw->outcomes[i]);
		blame = stated.cause ? stated :
				       likely_cause(&inquiry, &plan->requests[i], &raw->outcomes[i]);
		by_host = counts + (size_t)blame.cause * plan->n_hosts;
		loss = &losses[blame.cause];
		loss->cause = blame.cause;
		loss->timed_out = !stated.cause;
		loss->connections++;
		loss->hosts += !by_host[blame.host]++ && causes[blame.cause].role != ROLE_NONE;
		if (by_host[blame.host] + (blame.host < loss->host) > by_host[loss->host])
			loss->host = blame.host;
	}
	for (enum cause cause = 0; cause < CAUSES; cause++)
		if (losses[cause].connections)
			g_array_append_val(found, losses[cause]);
	g_array_sort(found, largest_first);
	return found;
}

struct loss loss_main(const struct plan *plan, const struct topology *topology,
		      const struct raw_result *raw)
{
	g_autoptr(GArray) losses = losses_find(plan, topology, raw);

	return losses->len ? g_array_index(losses, struct loss, 0) : (struct loss){};
}

void loss_say(GString *text, struct loss loss, const char *host)
{
	if (loss.hosts > 1)
		g_string_append_printf(text, "%s, like %u other%s: ", host, loss.hosts - 1,
				       plural(loss.hosts - 1));
	else if (loss.hosts)
		g_string_append_printf(text, "%s: ", host);
	cause_say(text, loss.cause);
}
