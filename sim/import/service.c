// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Neighbouring fixed ports are taken as one program's. It becomes a [service] if that section can
 * say all that its clients did. Any other stays in the job's list of pairs.
 */
#include "base/hostlist.h"
#include "import/seen_storm.h"

/* A client's requests begin within this, unless they wait for each other. */
#define TOGETHER_US 50000

/* With fewer clients, random start times cannot stand for the captured ones. */
#define LEAST_SKEWED 32

static void free_service(void *data)
{
	struct seen_service *service = data;

	g_ptr_array_unref(service->requests);
	g_ptr_array_unref(service->listeners);
	g_free(service->servers);
	g_free(service->clients);
	g_free(service);
}

static struct seen_service *add_service(struct seen_storm *storm, unsigned int port)
{
	struct seen_service *service = g_new0(struct seen_service, 1);

	service->port = port;
	service->requests = g_ptr_array_new();
	service->listeners = g_ptr_array_new();
	g_ptr_array_add(storm->services, service);
	return service;
}

void services_group(struct seen_storm *storm)
{
	g_autofree struct seen_service **by_rank = g_new(struct seen_service *, storm->ports->len);
	struct seen_service *last;

	storm->services = g_ptr_array_new_with_free_func(free_service);
	storm->job = add_service(storm, 0);
	last = storm->job;
	for (guint i = 0; i < storm->ports->len; i++) {
		unsigned int port = g_array_index(storm->ports, int64_t, i);

		if (port != last->port + last->ports)
			last = add_service(storm, port);
		last->ports++;
		by_rank[i] = last;
	}
	for_each_request(request, storm) {
		request->service = request->rank < storm->ports->len ? by_rank[request->rank] : storm->job;
		g_ptr_array_add(request->service->requests, request);
	}
}

/* What a host does in a service. @connections has the first attempt of each that it asks for. */
struct part {
	bool serves;
	GPtrArray *connections;
};

/* The hosts that serve, or else those that ask, as in a heading; NULL if that is too long for a line. */
static char *list_hosts(const struct seen_storm *storm, const struct part *parts, bool servers)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *list = NULL;
	bool by_name = true;

	for_each_host(host, storm)
		by_name &= host_has_own_name(storm, host);
	for_each_host(host, storm)
		if (servers ? parts[host->number].serves : !!parts[host->number].connections)
			g_ptr_array_add(names, by_name ? g_strdup(host->name) :
							 g_strdup_printf("%u", host->number));
	list = hostlist_fold(names);
	if (!by_name)
		g_strstrip(g_strdelimit(list, "[]", ' '));
	return strlen(list) > LONGEST_NODES ? NULL : g_steal_pointer(&list);
}

/* Whether each client makes equally many connections to each of its listeners, of which there are @pairs. */
static bool count_connections(struct seen_service *service, struct part *parts, unsigned int *pairs)
{
	g_autoptr(GHashTable) counts = g_hash_table_new(request_hash_ends, request_same_ends);
	unsigned int all = 0;

	for (guint i = 0; i < service->requests->len; i++) {
		struct request *request = service->requests->pdata[i];
		struct part *client = &parts[request->from->number];
		unsigned int count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, request)) + 1;

		if (request->attempt)
			continue;
		client->connections = client->connections ?: g_ptr_array_new();
		g_ptr_array_add(client->connections, request);
		parts[request->to->number].serves = true;
		g_hash_table_insert(counts, request, GUINT_TO_POINTER(count));
		service->connections = MAX(service->connections, count);
		all++;
	}
	*pairs = g_hash_table_size(counts);
	return all == (uint64_t)*pairs * service->connections;
}

static int by_end(const void *a, const void *b)
{
	return by_int64(&request_last_attempt(*(struct request *const *)a)->end_us,
			&request_last_attempt(*(struct request *const *)b)->end_us);
}

/* Whether a client begins some connections together, and each further one when another has ended. */
static bool keeps_pace(struct seen_service *service, GPtrArray *connections)
{
	struct request *const *begun = (struct request **)connections->pdata;
	g_autoptr(GPtrArray) ended = g_ptr_array_new();
	unsigned int count = connections->len, most = 1;

	service->skew_us = MAX(service->skew_us, begun[0]->start_us);
	if (begun[count - 1]->start_us - begun[0]->start_us <= TOGETHER_US)
		return true;
	g_ptr_array_extend(ended, connections, NULL, NULL);
	g_ptr_array_sort(ended, by_end);
	while (most < count && begun[most]->start_us < request_last_attempt(ended->pdata[0])->end_us)
		most++;
	for (unsigned int i = most; i < count; i++) {
		const struct request *last = request_last_attempt(ended->pdata[i - most]);

		if (ABS(begun[i]->start_us - last->end_us) > request_slack_us(last))
			return false;
	}
	service->in_flight = MAX(service->in_flight, most);
	return begun[most - 1]->start_us - begun[0]->start_us <= TOGETHER_US;
}

static bool describe(const struct seen_storm *storm, struct seen_service *service)
{
	g_autofree struct part *parts = g_new0(struct part, storm->hosts->len);
	unsigned int pairs, servers = 0, clients = 0;
	bool fits = count_connections(service, parts, &pairs);

	service->servers = list_hosts(storm, parts, true);
	service->clients = list_hosts(storm, parts, false);
	for (struct part *part = parts; part < parts + storm->hosts->len; part++) {
		g_autoptr(GPtrArray) connections = part->connections;

		servers += part->serves;
		clients += !!connections;
		fits = fits && (!connections || (!part->serves && keeps_pace(service, connections)));
	}
	if (servers + clients == storm->hosts->len) {
		g_free(service->clients);
		service->clients = g_strdup("others");
	}
	return fits && pairs == (uint64_t)clients * servers * service->ports && service->servers &&
	       service->clients && (service->skew_us <= TOGETHER_US || clients >= LEAST_SKEWED);
}

static void join_job(struct seen_storm *storm, const struct seen_service *service)
{
	for (guint i = 0; i < service->requests->len; i++)
		((struct request *)service->requests->pdata[i])->service = storm->job;
	g_ptr_array_extend(storm->job->requests, service->requests, NULL, NULL);
	if (service->redials > storm->job->redials) {
		storm->job->redials = service->redials;
		storm->job->pause_us = service->pause_us;
	}
}

void services_choose(struct seen_storm *storm)
{
	for (guint i = 1; i < storm->services->len;) {
		struct seen_service *service = storm->services->pdata[i];

		if (i <= STORM_MAX_SERVICES && !storm->datagram && describe(storm, service)) {
			i++;
			continue;
		}
		join_job(storm, service);
		g_ptr_array_remove_index(storm->services, i);
	}
	for_each_request(request, storm) {
		const struct request *first = request->to->served->pdata[0];

		if (first->service != request->service) {
			first->service->shares_hosts = true;
			request->service->shares_hosts = true;
		}
	}
}
