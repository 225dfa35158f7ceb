// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The outcome of each connection, as "cmstat capture" reads it off the wire. */
#include "truth.h"

#define REJ_CONSUMER 28

static const char *const statuses[] = {
	[STORM_FAILED] = "failed",
	[STORM_ESTABLISHED] = "established",
	[STORM_HALF_OPEN] = "half_open",
	[STORM_REJECTED] = "rejected",
};

/* The capture has each MAD as it left its sender, and not whether the receiver took it. */
static bool may_drop(const struct trial *trial, unsigned int host)
{
	const struct plan *plan = trial->storm->plan;

	for (unsigned int i = 0; i < plan->n_events; i++)
		if (plan->events[i].host == host && plan->events[i].action >= STORM_CRASH &&
		    plan->events[i].action <= STORM_UNPLUG && plan->events[i].action != STORM_DISCONNECT)
			return true;
	return trial->storm->raw->hosts[host].ring_drops || plan->hosts[host].alloc_failure_ppm;
}

static bool shows_on_the_wire(const struct trial *trial, unsigned int request, const json_t *seen)
{
	const struct plan *plan = trial->storm->plan;
	const struct storm_host *client = &plan->hosts[host_of_rank(plan, plan->requests[request].from)];

	/* A deadline that ends as the REP arrives draws the REJ of a program that refuses it. */
	if (trial->storm->raw->outcomes[request].cause == STORM_CAUSE_DEADLINE &&
	    json_integer_value(json_object_get(seen, "rej_reason")) == REJ_CONSUMER)
		return false;
	/* A SIDR client sends nothing when it gives up, or when its blocked queue reads a reply late. */
	if (plan->job.datagram && trial->storm->raw->outcomes[request].status == STORM_FAILED &&
	    (trial->storm->raw->outcomes[request].cause == STORM_CAUSE_DEADLINE ||
	     (client->module == STORM_STOCK && client->listener == STORM_LISTENER_KERNEL &&
	      trial->faulty[client - plan->hosts])))
		return false;
	/* A patched host repeats no REP while the RTU waits in its queue, even if that is too long. */
	if (trial->storm->raw->outcomes[request].status == STORM_HALF_OPEN &&
	    plan->hosts[host_of_rank(plan, plan->requests[request].to)].module == STORM_PATCHED &&
	    json_integer_value(json_object_get(json_object_get(seen, "messages"), "rep")) <=
	    plan->job.retries)
		return false;
	return !trial->hidden[request] &&
	       !may_drop(trial, host_of_rank(plan, plan->requests[request].from)) &&
	       !may_drop(trial, host_of_rank(plan, plan->requests[request].to));
}

static char *key_of(const char *active, json_int_t id)
{
	return g_strdup_printf("%s %lld", active, id);
}

void judge_capture(const struct trial *trial, const json_t *verdict)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	const json_t *connections = json_object_get(verdict, "connections");
	const struct plan *plan = trial->storm->plan;
	bool reported = false;

	for (size_t i = 0; i < json_array_size(connections); i++) {
		json_t *one = json_array_get(connections, i);

		g_hash_table_insert(seen, key_of(json_string_value(json_object_get(one, "active")),
						 json_integer_value(json_object_get(one, "active_id"))),
				    one);
	}
	for (unsigned int i = 0; i < plan->n_requests; i++) {
		const struct storm_outcome *outcome = &trial->storm->raw->outcomes[i];
		g_autofree char *lid =
			g_strdup_printf("lid:%u", trial->lids[host_of_rank(plan, plan->requests[i].from)]);
		g_autofree char *key = key_of(lid, trial->active_ids[i]);
		const json_t *one = g_hash_table_lookup(seen, key);
		const char *said = json_string_value(json_object_get(one, "outcome"));

		if (!outcome->attempts || trial->attempts[i] != outcome->attempts)
			continue;
		if (!g_strcmp0(said, statuses[outcome->status])) {
			scores[SCORE_CAPTURED]++;
		} else if (!shows_on_the_wire(trial, i, one)) {
			scores[SCORE_OFF_THE_WIRE]++;
		} else if (!reported) {
			miss(trial, "%s, ID 0x%08x was %s, and the capture says %s (%s)", lid,
			     trial->active_ids[i], statuses[outcome->status], said,
			     json_string_value(json_object_get(one, "cause")));
			reported = true;
		}
	}
}
