// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Sorts a capture's connections by host and listener, and sums it up as a result does. */
#include <cmstorm/protocol.h>
#include <rdma/iba_time.h>
#include <stdlib.h>
#include <string.h>

#include "advice/capture.h"
#include "base/hostlist.h"
#include "import/seen_storm.h"
#include "topology/cabling.h"

/* All else is its host's. */
static void free_part(void *data)
{
	struct seen_host *part = data;

	g_ptr_array_unref(part->served);
	g_array_unref(part->stalls);
	g_free(part);
}

static void free_host(void *data)
{
	struct seen_host *host = data;

	g_free(host->name);
	g_array_unref(host->services);
	g_ptr_array_unref(host->served);
	g_ptr_array_unref(host->made);
	g_array_unref(host->stalls);
	g_ptr_array_unref(host->parts);
	g_free(host);
}

static struct seen_host *find_host(struct seen_storm *storm, GHashTable *index,
				   const struct cm_address *address)
{
	char text[CM_ADDRESS_TEXT];
	struct seen_host *host = g_hash_table_lookup(index, cm_address_text(address, text));

	if (host)
		return host;
	host = g_new(struct seen_host, 1);
	*host = (struct seen_host){
		.name = address->kind == ADDRESS_LID ? g_strconcat("lid", strchr(text, ':') + 1, NULL) :
			g_strdelimit(g_strconcat("ip-", text, NULL), ".:", '-'),
		.services = g_array_new(false, false, sizeof(uint64_t)),
		.served = g_ptr_array_new(),
		.made = g_ptr_array_new(),
		.last_sent_us = -1,
		.stalls = g_array_new(false, false, sizeof(struct stall)),
		.parts = g_ptr_array_new_with_free_func(free_part),
	};
	memcpy(host->address, text, sizeof(text));
	g_hash_table_insert(index, host->address, host);
	g_ptr_array_add(storm->hosts, host);
	return host;
}

static int64_t first_answer_us(const struct connection *seen)
{
	int64_t at_us = seen->seen[CM_REP].count ? seen->seen[CM_REP].first_us : NEVER_US;

	for (guint i = 0; seen->ghosts && i < seen->ghosts->len; i++)
		if (g_array_index(seen->ghosts, struct ghost, i).reps.count)
			at_us = MIN(at_us, g_array_index(seen->ghosts, struct ghost, i).reps.first_us);
	if (seen->seen[CM_REJ].count && !seen->rej_by_active)
		at_us = MIN(at_us, seen->seen[CM_REJ].first_us);
	return at_us;
}

/* A client that gives up waits as long after its last try as before it. */
static int64_t end_of(const struct connection *seen, const struct judgement *judgement, int64_t answer_us)
{
	const struct sightings *reqs = &seen->seen[CM_REQ];
	const struct sightings *rtu = &seen->seen[CM_RTU];
	int64_t wait_us = reqs->count > 1 ? seen->last_wait_us :
			  1000LL * iba_req_try_ms(seen->req.timeout_exp, seen->req.ack_timeout_exp - 1);

	if (seen->seen[CM_REJ].count && seen->rej_by_active)
		return MIN(answer_us, seen->seen[CM_REJ].first_us);
	if (judgement->outcome == OUTCOME_UNFINISHED)
		return MIN(answer_us, reqs->last_us);
	if (missed_first_rep(seen))
		return rtu->first_us;
	if (judgement->outcome != OUTCOME_FAILED)
		return MAX(MIN(answer_us, rtu->count ? rtu->first_us : NEVER_US), reqs->last_us);
	return reqs->count > seen->req.retries || answer_us == NEVER_US ? reqs->last_us + wait_us :
									  answer_us;
}

static void note_senders(const struct seen_storm *storm, const struct request *request)
{
	const struct connection *seen = request->seen;
	int64_t *client = &request->from->last_sent_us, *listener = &request->to->last_sent_us;

	*client = MAX(*client, MAX(seen->seen[CM_REQ].last_us, seen->seen[CM_RTU].last_us) -
			       storm->origin_us);
	if (seen->mras[CM_ABOUT_REQ])
		*listener = MAX(*listener, seen->seen[CM_MRA].last_us - storm->origin_us);
	if (request->answer_us != NEVER_US)
		*listener = MAX(MAX(*listener, request->answer_us),
				seen->seen[CM_REP].last_us - storm->origin_us);
}

/* The kernel picks a port from FIRST_FREE_PORT on, and the module treats all those alike. */
static int64_t fixed_port(const struct connection *seen)
{
	int port = service_port(seen->req.service_id);

	return port > 0 && port < FIRST_FREE_PORT ? port : 0;
}

static void add_request(struct seen_storm *storm, GHashTable *index, const struct connection *seen)
{
	int64_t answer_us = first_answer_us(seen);
	struct request request = { .seen = seen };
	struct judgement judgement;

	connection_judge(seen, storm->trace->end_us, G_USEC_PER_SEC, &judgement);
	/* cmstorm's own captures count from the launch, and a real clock from 1970. */
	if (!storm->requests->len && seen->req.time_us > G_TIME_SPAN_DAY)
		storm->origin_us = seen->req.time_us;
	request.outcome = judgement.outcome;
	request.from = find_host(storm, index, &seen->key.active);
	request.to = find_host(storm, index, &seen->key.passive);
	request.start_us = MAX(seen->req.time_us - storm->origin_us, 0);
	request.answer_us = answer_us == NEVER_US ? NEVER_US :
						    MAX(answer_us - storm->origin_us, request.start_us);
	request.end_us = end_of(seen, &judgement, answer_us);
	request.end_us = request.end_us == NEVER_US ? request.start_us :
						      request.end_us - storm->origin_us;
	note_senders(storm, &request);
	g_array_append_val(storm->requests, request);
	storm->time_s = MAX(storm->time_s, (double)request.end_us / G_USEC_PER_SEC);
}

static void take_requests(struct seen_storm *storm)
{
	g_autoptr(GHashTable) index = g_hash_table_new(g_str_hash, g_str_equal);
	const GPtrArray *connections = storm->trace->connections;
	int balance = 0;

	for (guint i = 0; i < connections->len; i++) {
		const struct connection *seen = connections->pdata[i];

		balance += seen->sidr ? 1 : -(seen->seen[CM_REQ].count > 0);
	}
	storm->datagram = balance > 0;
	for (guint i = 0; i < connections->len; i++) {
		const struct connection *seen = connections->pdata[i];

		if (!seen->seen[CM_REQ].count)
			continue;
		if (seen->sidr != storm->datagram ||
		    !memcmp(&seen->key.active, &seen->key.passive, sizeof(seen->key.active)))
			storm->left_out++;
		else
			add_request(storm, index, seen);
	}
}

static void keep_each_once(GArray *values)
{
	guint kept = 0;

	g_array_sort(values, by_int64);
	for (guint i = 0; i < values->len; i++)
		if (!kept || g_array_index(values, int64_t, i) != g_array_index(values, int64_t, kept - 1))
			g_array_index(values, int64_t, kept++) = g_array_index(values, int64_t, i);
	g_array_set_size(values, kept);
}

static int by_name(const void *a, const void *b)
{
	return strverscmp((*(struct seen_host *const *)a)->name, (*(struct seen_host *const *)b)->name);
}

static void list_services(struct seen_storm *storm)
{
	for_each_request(request, storm) {
		int64_t port = storm->ports_lost ? 0 : fixed_port(request->seen);

		if (port)
			g_array_append_val(storm->ports, port);
		else
			g_array_append_val(request->to->services, request->seen->req.service_id);
	}
	keep_each_once(storm->ports);
}

static void number_ranks(struct seen_storm *storm)
{
	list_services(storm);
	storm->ports_lost = storm->ports->len >= STORM_MAX_PORTS;
	if (storm->ports_lost) {
		g_array_set_size(storm->ports, 0);
		list_services(storm);
	}
	g_ptr_array_sort(storm->hosts, by_name);
	for (guint i = 0; i < storm->hosts->len; i++) {
		struct seen_host *host = storm->hosts->pdata[i];

		host->number = i;
		keep_each_once(host->services);
		storm->ranks = MAX(storm->ranks, storm->ports->len + host->services->len);
	}
	for_each_request(request, storm) {
		int64_t port = fixed_port(request->seen);

		if (!g_array_binary_search(storm->ports, &port, by_int64, &request->rank)) {
			g_array_binary_search(request->to->services, &request->seen->req.service_id,
					      by_int64, &request->rank);
			request->rank += storm->ports->len;
		}
		g_ptr_array_add(request->to->served, request);
		g_ptr_array_add(request->from->made, request);
	}
}

static void sum_up(struct seen_storm *storm)
{
	g_autoptr(GArray) waits = g_array_new(false, false, sizeof(struct wait));

	for_each_request(request, storm) {
		const struct request *last = request->attempt ? request : request_last_attempt(request);
		const struct wait wait = { (double)request->start_us / 1e6, (double)last->end_us / 1e6 };

		if (request->attempt)
			continue;
		g_array_append_val(waits, wait);
		storm->requested++;
		storm->unfinished += last->outcome == OUTCOME_UNFINISHED;
		storm->lost += request_failed(last) || last->outcome == OUTCOME_HALF_OPEN;
	}
	storm->waits = waits_sum_up(waits);
}

static char *list_nodes(const struct seen_storm *storm)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	g_autofree char *list = NULL;
	g_auto(GStrv) again = NULL;

	for_each_host(host, storm)
		g_ptr_array_add(names, host->name);
	list = hostlist_fold(names);
	again = hostlist_expand(list, NULL);
	/* GUIDs are too long for a range. */
	if (!again || g_strv_length(again) != names->len) {
		g_free(list);
		g_ptr_array_add(names, NULL);
		list = g_strjoinv(",", (char **)names->pdata);
	}
	return strlen(list) > LONGEST_NODES ? NULL : g_steal_pointer(&list);
}

/* An adapter that shares its host's name with another is called by its GUID. */
static char *name_adapter(const struct topology *topology, GHashTable *index, unsigned int host)
{
	g_autofree char *name = host_short_name(topology_host_name(topology, host));
	const GArray *namesakes = topology_find_name(topology, index, name, NULL);
	g_auto(GStrv) listed = hostlist_expand(name, NULL);

	if (namesakes && namesakes->len == 1 && listed && !g_strcmp0(*listed, name))
		return g_steal_pointer(&name);
	return topology_host_guid(topology, host);
}

static bool name_hosts(struct seen_storm *storm, const struct topology *topology, const char *path,
		       GError **error)
{
	g_autoptr(GHashTable) index = topology_index_names(topology, topology_hosts(topology));
	g_autoptr(GHashTable) by_address = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (unsigned int i = 0; i < topology_hosts(topology); i++)
		g_hash_table_insert(by_address,
				    g_strdup_printf("lid:%u", host_port(topology_host(topology, i))->lid),
				    GUINT_TO_POINTER(i + 1));
	for_each_host(host, storm) {
		unsigned int found = GPOINTER_TO_UINT(g_hash_table_lookup(by_address, host->address));

		if (!found)
			return error_refuse(error, "%s has no host with the address %s; is it of the same fabric and time?",
					    path, host->address);
		g_free(host->name);
		host->name = name_adapter(topology, index, found - 1);
	}
	return true;
}

static bool read_names(struct seen_storm *storm, const char *path, GError **error)
{
	struct topology *topology = topology_read(path, error);
	bool named = topology && name_hosts(storm, topology, path, error);

	g_clear_pointer(&topology, topology_free);
	return named;
}

bool seen_read(struct seen_storm *storm, const struct import_args *args, GError **error)
{
	storm->requests = g_array_new(false, false, sizeof(struct request));
	storm->ports = g_array_new(false, false, sizeof(int64_t));
	storm->hosts = g_ptr_array_new_with_free_func(free_host);
	storm->trace = cm_trace_read(args->capture, error);
	if (!storm->trace)
		return false;
	take_requests(storm);
	if (!storm->requests->len)
		return error_refuse(error, "%s has no request from one host to another; see \"cmstat capture\"",
				    args->capture);
	if (args->topology && !read_names(storm, args->topology, error))
		return false;
	number_ranks(storm);
	storm->nodes = list_nodes(storm);
	for_each_host(host, storm)
		infer_host(storm, host);
	services_group(storm);
	for (guint i = 0; i < storm->services->len; i++)
		chain_attempts(storm, storm->services->pdata[i]);
	services_choose(storm);
	chain_requests(storm);
	for_each_host(host, storm)
		infer_parts(storm, host);
	sum_up(storm);
	return true;
}

void seen_clear(struct seen_storm *storm)
{
	g_clear_pointer(&storm->services, g_ptr_array_unref);
	g_clear_pointer(&storm->nodes, g_free);
	g_clear_pointer(&storm->hosts, g_ptr_array_unref);
	g_clear_pointer(&storm->ports, g_array_unref);
	g_clear_pointer(&storm->requests, g_array_unref);
	g_clear_pointer(&storm->trace, cm_trace_free);
}
