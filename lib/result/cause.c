// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "result/cause.h"

#include <string.h>

enum culprit {
	CULPRIT_NONE,
	CULPRIT_DIALLER,
	CULPRIT_LISTENER,
};

static const struct {
	enum culprit culprit;
	const char *text;
} kinds[CAUSE_KINDS] = {
	[CAUSE_PATH] = { CULPRIT_NONE,
		"the SA did not answer their path record queries in time. The CM is not at fault, and the module cannot help; a path record cache does." },
	[CAUSE_DIALLER_DOWN] = { CULPRIT_DIALLER, "went down while connecting." },
	[CAUSE_LISTENER_DOWN] = { CULPRIT_LISTENER, "went down." },
	[CAUSE_UNLINKED] = { CULPRIT_NONE, "the client's or the listener's cable was out." },
	[CAUSE_SEND] = { CULPRIT_DIALLER, "could not send." },
	[CAUSE_TURNED_DOWN] = { CULPRIT_LISTENER, "rejected them, as the scenario says." },
	[CAUSE_DECLINED] = { CULPRIT_DIALLER, "rejected their REPs, as the scenario says." },
	[CAUSE_FAILOVER_SILENT] = { CULPRIT_LISTENER,
		"accepted nothing for all of their tries. Its port is one of failover_services, so it did not ask for more time (MRA), as on stock. If it is only slow, raise failover_timeout on the clients." },
	[CAUSE_FAILOVER_STOCK] = { CULPRIT_LISTENER,
		"had not reached them when their tries ran out. Its port is one of failover_services, for which only patched clients wait longer. Run the patched module on the clients, or have them connect again." },
	[CAUSE_ALWAYS_REFUSED] = { CULPRIT_LISTENER,
		"refused them with -ENOMEM each time, as the scenario says." },
	[CAUSE_DEADLINE] = { CULPRIT_LISTENER,
		"had not answered by the clients' own deadline. No CM timeout changes that: the listener must accept faster, or the program must wait longer." },
	[CAUSE_STALE] = { CULPRIT_LISTENER,
		"still had a connection with the client's QP number (REJ 10, stale). The next attempt succeeds." },
	[CAUSE_RING] = { CULPRIT_LISTENER,
		"dropped MADs at a full receive ring, and a dropped request earns no MRA. Try a larger ring, or the patched module on the clients, which spreads out their retries." },
	[CAUSE_DIALLER_RING] = { CULPRIT_DIALLER,
		"dropped replies at a full receive ring. Try a larger ring, or fewer requests in flight." },
	[CAUSE_MAX_PENDING] = { CULPRIT_LISTENER,
		"dropped requests past max_pending, until their tries ran out. Raise it." },
	[CAUSE_BACKLOG] = { CULPRIT_LISTENER,
		"dropped requests in silence at a full backlog, until their tries ran out. Raise the backlog, or let the patched module park them." },
	[CAUSE_DIALLER_BUSY] = { CULPRIT_DIALLER,
		"left the replies to its own requests waiting behind slow accepts, until they timed out." },
	[CAUSE_DATAGRAM] = { CULPRIT_LISTENER,
		"answered too late, and SIDR has no MRA. Only a longer cm_response_timeout on the clients helps." },
	[CAUSE_NO_MRA] = { CULPRIT_LISTENER,
		"was too slow, and did not ask for more time (MRA) while requests waited, so their tries ran out. Run the patched module there with auto_mra on, or raise cm_response_timeout on the clients." },
	[CAUSE_OUTLASTED] = { CULPRIT_LISTENER,
		"asked for more time (MRA), but did not answer within what the clients grant." },
	[CAUSE_SLOW_RTU] = { CULPRIT_DIALLER,
		"did not confirm the REP (RTU) before its tries ran out." },
	[CAUSE_FABRIC] = { CULPRIT_NONE, "MADs were lost or late on the fabric." },
	[CAUSE_OTHER] = { CULPRIT_LISTENER, "did not complete them. A capture, such as that of --pcap, shows why." },
};

/* What the scenario did to a host. */
struct history {
	long long down_ns;	/* when it first went down, or G_MAXINT64 */
	long long out_ns;	/* when its cable was first pulled, or G_MAXINT64 */
	long long in_ns;	/* when that was last plugged in again, or G_MAXINT64 */
	double busy_ns;		/* its stalls and all its accepts */
	long long last_up_ns;	/* when the last connection to it came up */
};

struct inquiry {
	const struct plan *plan;
	const struct outcome *outcome;
	struct history *histories;
};

const char *cause_text(enum cause_kind kind)
{
	return kinds[kind].text;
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

static struct history *read_histories(const struct plan *plan, const struct topology *topology,
				      const struct outcome *outcome)
{
	g_autoptr(GHashTable) by_cable = g_hash_table_new(NULL, NULL);
	struct history *histories = g_new(struct history, plan->n_hosts);

	for (unsigned int i = 0; i < plan->n_hosts; i++) {
		histories[i] = (struct history){ G_MAXINT64, G_MAXINT64, G_MAXINT64, 0, 0 };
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
	for (unsigned int i = 0; i < plan->n_dials; i++) {
		struct history *listener = &histories[plan->dials[i].to / plan->job.ranks_per_host];

		listener->busy_ns += (double)plan->dials[i].accept_ns;
		listener->last_up_ns = MAX(listener->last_up_ns, outcome->fates[i].up_ns);
	}
	return histories;
}

/* The causes that the scenario or the fate states outright, or CAUSE_OTHER. */
static enum cause_kind stated_cause(const struct inquiry *inquiry, const struct storm_dial *dial,
				    const struct storm_fate *fate)
{
	unsigned int per_host = inquiry->plan->job.ranks_per_host;
	const struct history *dialler = &inquiry->histories[dial->from / per_host];
	const struct history *listener = &inquiry->histories[dial->to / per_host];
	long long ended_ns = fate->outcome == STORM_HALF_OPEN || fate->answered_ns == STORM_NEVER ?
			     inquiry->outcome->end_ns : fate->answered_ns;

	if (unlinked_at(dialler, ended_ns) || unlinked_at(listener, ended_ns))
		return CAUSE_UNLINKED;
	if (fate->outcome == STORM_FAILED && fate->cause == STORM_CAUSE_PATH)
		return CAUSE_PATH;
	if (fate->outcome == STORM_REJECTED && fate->rej_reason == REJ_STALE_CONNECTION)
		return CAUSE_STALE;
	if (dialler->down_ns <= ended_ns)
		return CAUSE_DIALLER_DOWN;
	if (listener->down_ns <= ended_ns)
		return CAUSE_LISTENER_DOWN;
	if (fate->outcome == STORM_FAILED && fate->cause == STORM_CAUSE_LOCAL)
		return CAUSE_SEND;
	if (dial->answer == STORM_ANSWER_ENOMEM)
		return CAUSE_ALWAYS_REFUSED;
	if (fate->outcome == STORM_FAILED && fate->cause == STORM_CAUSE_DEADLINE)
		return CAUSE_DEADLINE;
	if (fate->outcome == STORM_REJECTED &&
	    (dial->answer != STORM_ANSWER_ACCEPT || dial->follow_up == STORM_FOLLOW_REJECT))
		return CAUSE_TURNED_DOWN;
	if (fate->outcome == STORM_REJECTED && dial->follow_up == STORM_FOLLOW_DECLINE)
		return CAUSE_DECLINED;
	return CAUSE_OTHER;
}

static bool has_queues(const struct storm_host *host)
{
	return host->module == STORM_PATCHED && !strstr(host->options, "auto_mra=N");
}

/* For a timeout, the first thing that is known to have stood in the way. */
static enum cause_kind likely_cause(const struct inquiry *inquiry, const struct storm_dial *dial,
				    const struct storm_fate *fate)
{
	const struct plan *plan = inquiry->plan;
	unsigned int from = dial->from / plan->job.ranks_per_host;
	unsigned int to = dial->to / plan->job.ranks_per_host;
	const struct storm_host_stats *stats = &inquiry->outcome->hosts[to];
	bool slow = stats->peak_queue || inquiry->histories[to].busy_ns;
	bool failover = has_queues(&plan->hosts[to]) && plan_fails_over(plan, to, dial);
	bool sent_mra = stats->counters[PENDING_MRA_SENT];

	if (stats->ring_drops)
		return CAUSE_RING;
	if (inquiry->outcome->hosts[from].ring_drops)
		return CAUSE_DIALLER_RING;
	if (stats->counters[PENDING_DROPPED])
		return CAUSE_MAX_PENDING;
	if (slow && failover && fate->cause == STORM_CAUSE_REQ_TIMEOUT && !plan->job.datagram) {
		if (inquiry->histories[to].last_up_ns > (fate->dialled_ns + fate->answered_ns) / 2 &&
		    plan->hosts[from].module == STORM_STOCK)
			return CAUSE_FAILOVER_STOCK;
		if (!sent_mra || plan->hosts[to].listener != STORM_LISTENER_USER)
			return CAUSE_FAILOVER_SILENT;
	}
	if (plan->hosts[from].rtu_ns && fate->cause != STORM_CAUSE_REQ_TIMEOUT)
		return CAUSE_SLOW_RTU;
	if (stats->refused && !sent_mra)
		return CAUSE_BACKLOG;
	if (plan->hosts[from].listener == STORM_LISTENER_KERNEL && !has_queues(&plan->hosts[from]) &&
	    inquiry->outcome->hosts[from].peak_queue &&
	    inquiry->histories[from].busy_ns > inquiry->histories[to].busy_ns)
		return CAUSE_DIALLER_BUSY;
	if (slow && plan->job.datagram)
		return CAUSE_DATAGRAM;
	if (slow && (sent_mra || plan->hosts[to].listener == STORM_LISTENER_USER))
		return CAUSE_OUTLASTED;
	if (slow)
		return CAUSE_NO_MRA;
	return inquiry->outcome->dropped || plan->noise.delay_ppm ? CAUSE_FABRIC : CAUSE_OTHER;
}

/* Sums up one kind from its count on each host. */
static struct cause sum_up(enum cause_kind kind, const unsigned int *counts, unsigned int n_hosts)
{
	struct cause cause = { .kind = kind };

	for (unsigned int host = 0; host < n_hosts; host++) {
		cause.connections += counts[host];
		cause.hosts += counts[host] && kinds[kind].culprit != CULPRIT_NONE;
		if (counts[host] > counts[cause.host])
			cause.host = host;
	}
	return cause;
}

static int largest_first(const void *a, const void *b)
{
	const struct cause *x = a, *y = b;

	return (x->connections < y->connections) - (x->connections > y->connections);
}

GArray *cause_find(const struct plan *plan, const struct topology *topology,
		   const struct outcome *outcome)
{
	g_autofree struct history *histories = read_histories(plan, topology, outcome);
	g_autofree unsigned int *counts = g_new0(unsigned int, (size_t)CAUSE_KINDS * plan->n_hosts);
	GArray *causes = g_array_new(false, false, sizeof(struct cause));
	const struct inquiry inquiry = { plan, outcome, histories };

	for (unsigned int i = 0; i < plan->n_dials; i++) {
		const struct storm_dial *dial = &plan->dials[i];
		enum cause_kind kind;
		unsigned int rank;

		if (outcome->fates[i].outcome == STORM_ESTABLISHED)
			continue;
		kind = stated_cause(&inquiry, dial, &outcome->fates[i]);
		if (kind == CAUSE_OTHER)
			kind = likely_cause(&inquiry, dial, &outcome->fates[i]);
		rank = kinds[kind].culprit == CULPRIT_DIALLER ? dial->from : dial->to;
		counts[kind * plan->n_hosts + rank / plan->job.ranks_per_host]++;
	}
	for (enum cause_kind kind = 0; kind < CAUSE_KINDS; kind++) {
		struct cause cause =
			sum_up(kind, counts + (size_t)kind * plan->n_hosts, plan->n_hosts);

		if (cause.connections)
			g_array_append_val(causes, cause);
	}
	g_array_sort(causes, largest_first);
	return causes;
}
