// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Writes what was inferred as a scenario, with the source of each line beside it. */
#include <stdlib.h>
#include <string.h>

#include "advice/fix.h"
#include "base/table.h"
#include "model/timeouts.h"
#include "import/seen_storm.h"

#define COMMENT_COLUMN 32

/* A shorter accept time is no reason to give a host its own section. */
#define PROMPT_US 1000

/* A capture has no names of services, so the port stands in. */
#define SERVICE_NAME "port%u"

#define MEASURED "measured"
#define ASSUMED "assumed"

static const char *const listener_names[] = { "kernel", "deferred", "user" };

struct draft {
	const struct seen_storm *storm;
	GString *text;
};

static G_GNUC_PRINTF(3, 4) void put(const struct draft *draft, const char *source, const char *format, ...)
{
	gsize start = draft->text->len;
	va_list args;

	va_start(args, format);
	g_string_append_vprintf(draft->text, format, args);
	va_end(args);
	g_string_append_printf(draft->text, "%*s # %s\n",
			       (int)MAX(COMMENT_COLUMN - (gssize)(draft->text->len - start), 0), "", source);
}

static struct figure duration(int64_t us)
{
	struct figure figure;

	g_snprintf(figure.text, sizeof(figure.text), us < G_USEC_PER_SEC ? "%.10gms" : "%.10gs",
		   (double)us / (us < G_USEC_PER_SEC ? 1e3 : 1e6));
	return figure;
}

/* The median of what @get returns for @requests. Negative values do not count. */
static int64_t usual(const GPtrArray *requests, int64_t (*get)(const struct request *request))
{
	g_autoptr(GArray) values = g_array_new(false, false, sizeof(int64_t));

	for (guint i = 0; i < requests->len; i++) {
		int64_t value = get(requests->pdata[i]);

		if (value >= 0)
			g_array_append_val(values, value);
	}
	return median_of(values);
}

static int64_t get_life(const struct request *request)
{
	return request->seen->req.ack_timeout_exp - 1;
}

static int64_t get_timeout(const struct request *request)
{
	return request->seen->req.timeout_exp;
}

static int64_t get_retries(const struct request *request)
{
	return request->seen->req.retries;
}

static int64_t get_deadline(const struct request *request)
{
	const struct connection *seen = request->seen;

	return seen->seen[CM_REJ].count && seen->rej_by_active && seen->rej_reason == REJ_TIMEOUT ?
	       seen->seen[CM_REJ].first_us - seen->req.time_us : -1;
}

static int64_t get_free_port(const struct request *request)
{
	uint64_t service_id = request->seen->req.service_id;

	return request->to->services->len && service_id == g_array_index(request->to->services, uint64_t, 0) ?
	       service_port(service_id) : -1;
}

static bool is_of_service(const struct seen_storm *storm, int64_t port)
{
	for (guint i = 1; i < storm->services->len; i++) {
		const struct seen_service *service = storm->services->pdata[i];

		if (port >= service->port && port < service->port + service->ports)
			return true;
	}
	return false;
}

/* A listener's rank in the job. The services' ports are no ranks of the job, so they are skipped. */
static unsigned int job_rank(const struct seen_storm *storm, unsigned int rank)
{
	unsigned int own = rank;

	for (guint i = 0; storm->services->len > 1 && i < MIN(rank, storm->ports->len); i++)
		own -= is_of_service(storm, g_array_index(storm->ports, int64_t, i));
	return own;
}

/* The most chains that a host of the job has; 0 if no request waits for another. */
static unsigned int job_chains(const struct seen_storm *storm)
{
	unsigned int chains = 0;
	bool any = false;

	for (guint i = 0; i < storm->job->requests->len; i++) {
		const struct request *request = storm->job->requests->pdata[i];

		chains = MAX(chains, request->chain + 1);
		any |= !!request->after;
	}
	return any ? chains : 0;
}

static unsigned int job_ranks(const struct seen_storm *storm)
{
	return MAX(job_rank(storm, storm->ranks), job_chains(storm));
}

static void write_ports(const struct draft *draft)
{
	const struct seen_storm *storm = draft->storm;
	unsigned int fixed = job_rank(storm, storm->ports->len), others = job_ranks(storm) - fixed;
	int64_t first_free = usual(storm->job->requests, get_free_port) ?: fixed ? FIRST_FREE_PORT : 0;
	g_autoptr(GString) list = g_string_new(NULL);

	for (guint i = 0; i < storm->ports->len; i++)
		if (!is_of_service(storm, g_array_index(storm->ports, int64_t, i)))
			g_string_append_printf(list, ",%d", (int)g_array_index(storm->ports, int64_t, i));
	if (others && first_free)
		g_string_append_printf(list, ",%d", (int)MIN(first_free, UINT16_MAX + 1 - others));
	if (list->len)
		put(draft, others ? ASSUMED " for the last, which stands for those that differ by host" :
				    MEASURED, "port = %s", list->str + 1);
}

static void write_fabric(const struct draft *draft, const char *topology)
{
	const char *nodes = draft->storm->nodes;
	g_autofree char *dump = topology && nodes ? realpath(topology, NULL) : NULL;
	const struct request *first = &g_array_index(draft->storm->requests, struct request, 0);
	int64_t life = usual(first->service->requests, get_life);

	g_string_append(draft->text, "\n[fabric]\n");
	if (dump && !strpbrk(dump, "\"\n"))
		put(draft, MEASURED ": the given dump", "topology = \"%s\"", dump);
	else
		put(draft, ASSUMED ": routes change no time", "topology = fat-tree");
	if (nodes)
		put(draft, MEASURED, "nodes = %s", nodes);
	else
		put(draft, MEASURED, "hosts = %u", draft->storm->hosts->len);
	if (life && life != OPENSM_PACKET_LIFE_EXP)
		put(draft, MEASURED ": the most that the REQs' ACK timeout allows", "packet_life = %d", (int)MIN(life, 24));
}

/* With @all, defaults are written too, so that a service does not inherit the job's values. */
static void write_clients(const struct draft *draft, const struct seen_service *service, bool all)
{
	const char *source = draft->storm->datagram ? ASSUMED ": a SIDR REQ does not state it" : MEASURED;
	int64_t deadline_us = usual(service->requests, get_deadline);

	put(draft, source, "response_timeout = %d", (int)MAX(usual(service->requests, get_timeout), 8));
	put(draft, source, "retries = %d", (int)usual(service->requests, get_retries));
	if (deadline_us)
		put(draft, MEASURED ": clients withdrew their requests", "deadline = %s",
		    duration(deadline_us).text);
	else if (all)
		put(draft, ASSUMED ": no client withdrew a request", "deadline = none");
	if (service->redials || all)
		put(draft, MEASURED ": the most that a client made; it may allow more", "redials = %u",
		    service->redials);
	if (service->pause_us || (service->redials && all))
		put(draft, MEASURED, "redial_pause = %s", duration(service->pause_us).text);
}

static void write_job(const struct draft *draft, const char *pairs_name)
{
	const struct seen_storm *storm = draft->storm;
	bool chained = job_chains(storm);

	g_string_append(draft->text, "\n[job]\n");
	put(draft, MEASURED ": who connected to whom, and when", "pairs = \"%s\"", pairs_name);
	put(draft, chained ? MEASURED ": one for each listener, or each chain of requests" :
			     MEASURED ": one for each listener", "ranks_per_host = %u", job_ranks(storm));
	if (chained)
		put(draft, MEASURED ": requests began when others ended", "max_in_flight = 1");
	write_ports(draft);
	if (storm->datagram)
		put(draft, MEASURED, "transport = datagram");
	write_clients(draft, storm->job, false);
}

static void write_listener(const struct draft *draft, const struct seen_host *host)
{
	g_autofree char *range = g_strdup_printf(MEASURED ": the mean of %u, from %s to %s", host->accepts,
						 figure_seconds((double)host->least_us / 1e6).text,
						 figure_seconds((double)host->most_us / 1e6).text);

	if (host->listener >= 0)
		put(draft, ASSUMED ": it best fits its MRAs and the order of its answers", "listener = %s",
		    listener_names[host->listener]);
	if (host->listen_us)
		put(draft, MEASURED ": between its last rejection and the next request", "listen_at = %s",
		    duration(host->listen_us).text);
	if (host->backlog)
		put(draft, host->may_be_ring ? ASSUMED ": a full receive ring fits too" :
					       MEASURED ": so many waited when it dropped one",
		    "backlog = %u", host->backlog);
	if (host->accepts)
		put(draft, range, "accept_time = %s", duration(host->accept_us).text);
}

/* A [service] has one listener for all of its servers, so merge what they showed. */
static struct seen_host pool_listeners(const struct seen_service *service)
{
	struct seen_host all = { .listener = -1, .least_us = NEVER_US };
	int64_t sum_us = 0;

	for (guint i = 0; i < service->listeners->len; i++) {
		const struct seen_host *part = service->listeners->pdata[i];

		if (all.listener < 0 || part->listener == STORM_LISTENER_KERNEL)
			all.listener = part->listener;
		all.listen_us = MAX(all.listen_us, part->listen_us);
		all.backlog = MAX(all.backlog, part->backlog);
		all.may_be_ring |= part->may_be_ring;
		all.accepts += part->accepts;
		all.least_us = MIN(all.least_us, part->accepts ? part->least_us : NEVER_US);
		all.most_us = MAX(all.most_us, part->most_us);
		sum_us += part->accept_us * part->accepts;
	}
	all.accept_us = all.accepts ? sum_us / all.accepts : 0;
	return all;
}

static void write_service(const struct draft *draft, const struct seen_service *service)
{
	const struct seen_host listener = pool_listeners(service);
	bool has_job = draft->storm->job->requests->len;

	g_string_append_printf(draft->text, "\n[service " SERVICE_NAME "]\n", service->port);
	if (service->ports > 1)
		put(draft, MEASURED, "port = %u-%u", service->port, service->port + service->ports - 1);
	else
		put(draft, MEASURED, "port = %u", service->port);
	put(draft, MEASURED, "servers = %s", service->servers);
	put(draft, MEASURED, "clients = %s", service->clients);
	put(draft, MEASURED ": from each client to each listener", "connections = %u", service->connections);
	if (service->skew_us)
		put(draft, MEASURED ": when the last client began", "skew = %s", duration(service->skew_us).text);
	if (service->in_flight || has_job)
		put(draft, MEASURED, "max_in_flight = %u", service->in_flight);
	write_clients(draft, service, has_job);
	write_listener(draft, &listener);
}

static bool is_remarkable(const struct seen_host *host, int module)
{
	return (host->module >= 0 && host->module != module) || host->listener >= 0 ||
	       host->accept_us >= PROMPT_US || host->rtu_us || host->rejected || host->listen_us;
}

static char *name_host(const struct draft *draft, const struct seen_host *host)
{
	return host_has_own_name(draft->storm, host) ? g_strdup(host->name) :
						       g_strdup_printf("%u", host->number);
}

static void write_host(const struct draft *draft, const struct seen_host *host, int module)
{
	g_autofree char *name = name_host(draft, host);
	unsigned int requests = host->served->len;

	for (guint i = 0; i < host->parts->len; i++)
		requests += ((const struct seen_host *)host->parts->pdata[i])->served->len;
	g_string_append_printf(draft->text, "\n# %s, which got %u requests\n[hosts %s]\n", host->address,
			       requests, name);
	if (host->module >= 0 && host->module != module)
		put(draft, MEASURED ": from its MRAs and retries", "module = %s",
		    plan_module_names[host->module]);
	write_listener(draft, host);
	if (host->rtu_us)
		put(draft, MEASURED, "rtu_time = %s", duration(host->rtu_us).text);
	if (host->rejected)
		put(draft, MEASURED, "reject = %.4f%%",
		    MAX(100.0 * host->rejected / MAX(host->answered, host->rejected), 0.0001));
}

static void write_hosts(const struct draft *draft)
{
	const struct seen_storm *storm = draft->storm;
	unsigned int votes[2] = {};
	int module;

	for_each_host(host, storm)
		if (host->module >= 0)
			votes[host->module]++;
	module = votes[STORM_PATCHED] > votes[STORM_STOCK] ? STORM_PATCHED : STORM_STOCK;

	g_string_append(draft->text, "\n[hosts]\n");
	put(draft, votes[module] ? MEASURED " where a retry shows it, else " ASSUMED :
				   ASSUMED ": no retry shows it",
	    "module = %s", plan_module_names[module]);
	put(draft, ASSUMED ", unless a host says otherwise", "listener = user");
	put(draft, ASSUMED ": none was seen full, unless a host says so", "backlog = %u",
	    MAX(DEFAULT_BACKLOG, storm->requests->len));
	for_each_host(host, storm)
		if (is_remarkable(host, module))
			write_host(draft, host, module);
}

/* @whom is what follows "stall hosts". */
static void write_stalls(const struct draft *draft, const struct seen_host *host, const char *whom)
{
	for (guint i = 0; i < host->stalls->len; i++) {
		const struct stall *stall = &g_array_index(host->stalls, struct stall, i);

		put(draft, host->accepts ? MEASURED ": a gap in its answers" : ASSUMED ": it never answered",
		    "at %s = stall hosts %s for %s", duration(stall->start_us).text, whom,
		    duration(stall->end_us - stall->start_us).text);
	}
}

static void write_script(const struct draft *draft)
{
	gsize start = draft->text->len;

	for_each_host(host, draft->storm) {
		g_autofree char *name = name_host(draft, host);

		write_stalls(draft, host, name);
		for (guint i = 0; i < host->parts->len; i++) {
			const struct seen_host *part = host->parts->pdata[i];
			const struct request *first = part->served->pdata[0];
			g_autofree char *whom =
				g_strdup_printf("%s service " SERVICE_NAME, name, first->service->port);

			write_stalls(draft, part, whom);
		}
		if (host->crash_us != NEVER_US)
			put(draft, ASSUMED ": it sent nothing more, and may only have hung",
			    "at %s = crash hosts %s", duration(host->crash_us).text, name);
	}
	if (draft->text->len > start)
		g_string_insert(draft->text, (gssize)start, "\n[script]\n");
}

char *write_scenario(const struct seen_storm *storm, const struct import_args *args,
		     const char *pairs_name)
{
	g_autofree char *file = g_path_get_basename(args->capture);
	g_autofree char *name = text_printable(file);
	struct draft draft = { .storm = storm, .text = g_string_new(NULL) };

	g_string_printf(draft.text, "# The storm that %s captured.\n", name);
	write_fabric(&draft, args->topology);
	if (storm->job->requests->len)
		write_job(&draft, pairs_name);
	for (guint i = 1; i < storm->services->len; i++)
		write_service(&draft, storm->services->pdata[i]);
	write_hosts(&draft);
	write_script(&draft);
	return g_string_free(draft.text, false);
}

char *write_pairs(const struct seen_storm *storm)
{
	GString *text = g_string_new("# Measured: the client's rank, the listener's, and the time of the first REQ.\n");
	unsigned int ranks = job_ranks(storm);
	bool chained = job_chains(storm);

	if (chained)
		g_string_append(text, "# A request that waits for its rank's last one has the time of that rank's first.\n");
	if (storm->services->len > 1)
		g_string_append(text, "# The connections of a [service] are not listed.\n");
	for_each_request(request, storm)
		if (!request->attempt && request->service == storm->job)
			g_string_append_printf(text, "%u %u %s\n",
					       request->from->number * ranks + (chained ? request->chain : 0),
					       request->to->number * ranks + job_rank(storm, request->rank),
					       duration(request->ready_us).text);
	return g_string_free(text, false);
}
