// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Writes what was inferred as a scenario, with the source of each line beside it. */
#include <stdlib.h>
#include <string.h>

#include "base/table.h"
#include "model/timeouts.h"
#include "import/seen_storm.h"

#define COMMENT_COLUMN 32

/* An accept under this, on a host with nothing else to say, is left to [hosts]. */
#define PROMPT_US 1000

/* With more, sections name their hosts by number, which is faster to look up. */
#define MOST_NAMED 256

#define MEASURED "measured"
#define ASSUMED "assumed"

static const char *const listener_names[] = { "kernel", "deferred", "user" };

struct draft {
	const struct seen_storm *storm;
	GString *text;
	bool by_name;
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

/* The median of a field over all requests, of which @get passes over some with a value under 0. */
static int64_t usual(const struct seen_storm *storm, int64_t (*get)(const struct request *request))
{
	g_autoptr(GArray) values = g_array_new(false, false, sizeof(int64_t));

	for_each_request(request, storm) {
		int64_t value = get(request);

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

	return RDMA_CM_PREFIX(service_id) && request->to->services->len &&
	       service_id == g_array_index(request->to->services, uint64_t, 0) ? (uint16_t)service_id : -1;
}

static void write_ports(const struct draft *draft)
{
	const struct seen_storm *storm = draft->storm;
	unsigned int others = storm->ranks - storm->ports->len;
	int64_t first_free = usual(storm, get_free_port) ?: storm->ports->len ? FIRST_FREE_PORT : 0;
	g_autoptr(GString) list = g_string_new(NULL);

	for (guint i = 0; i < storm->ports->len; i++)
		g_string_append_printf(list, ",%d", (int)g_array_index(storm->ports, int64_t, i));
	if (others && first_free)
		g_string_append_printf(list, ",%d", (int)MIN(first_free, UINT16_MAX + 1 - others));
	if (list->len)
		put(draft, others ? ASSUMED " for the last, which stands for those that differ by host" :
				    MEASURED, "port = %s", list->str + 1);
}

static void write_fabric(struct draft *draft, const char *topology)
{
	const char *nodes = draft->storm->nodes;
	g_autofree char *dump = topology && nodes ? realpath(topology, NULL) : NULL;
	int64_t life = usual(draft->storm, get_life);

	g_string_append(draft->text, "\n[fabric]\n");
	if (dump && !strpbrk(dump, "\"\n"))
		put(draft, MEASURED ": the given dump", "topology = \"%s\"", dump);
	else
		put(draft, ASSUMED ": routes change no time", "topology = fat-tree");
	draft->by_name = nodes && draft->storm->hosts->len <= MOST_NAMED;
	if (nodes)
		put(draft, MEASURED, "nodes = %s", nodes);
	else
		put(draft, MEASURED, "hosts = %u", draft->storm->hosts->len);
	if (life && life != OPENSM_PACKET_LIFE_EXP)
		put(draft, MEASURED, "packet_life = %d", (int)MIN(life, 24));
}

static void write_job(const struct draft *draft, const char *pairs_name)
{
	const struct seen_storm *storm = draft->storm;
	const char *source = storm->datagram ? ASSUMED ": a SIDR REQ does not state it" : MEASURED;
	int64_t deadline_us = usual(storm, get_deadline);

	g_string_append(draft->text, "\n[job]\n");
	put(draft, MEASURED ": who connected to whom, and when", "pairs = \"%s\"", pairs_name);
	put(draft, storm->chained ? MEASURED ": one for each listener, or each chain of requests" :
				    MEASURED ": one for each listener", "ranks_per_host = %u", storm->ranks);
	if (storm->chained)
		put(draft, MEASURED ": requests began when others ended", "max_in_flight = 1");
	if (storm->redials)
		put(draft, MEASURED ": the most that a client needed; it may allow more", "redials = %u",
		    storm->redials);
	write_ports(draft);
	if (storm->datagram)
		put(draft, MEASURED, "transport = datagram");
	put(draft, source, "response_timeout = %d", (int)MAX(usual(storm, get_timeout), 8));
	put(draft, source, "retries = %d", (int)usual(storm, get_retries));
	if (deadline_us)
		put(draft, MEASURED ": clients withdrew their requests", "deadline = %s",
		    duration(deadline_us).text);
}

static bool is_remarkable(const struct seen_host *host, int module)
{
	return (host->module >= 0 && host->module != module) || host->listener >= 0 ||
	       host->accept_us >= PROMPT_US || host->rtu_us || host->rejected || host->listen_us;
}

static void name_host(const struct draft *draft, const struct seen_host *host, char *text, size_t size)
{
	if (draft->by_name && !g_ascii_isdigit(*host->name) && g_ascii_strcasecmp(host->name, "all"))
		g_strlcpy(text, host->name, size);
	else
		g_snprintf(text, size, "%u", host->number);
}

static void write_host(const struct draft *draft, const struct seen_host *host, int module)
{
	g_autofree char *range = g_strdup_printf(MEASURED ": the mean of %u, from %s to %s", host->accepts,
						 figure_seconds((double)host->least_us / 1e6).text,
						 figure_seconds((double)host->most_us / 1e6).text);
	char name[256];

	name_host(draft, host, name, sizeof(name));
	g_string_append_printf(draft->text, "\n# %s, which got %u requests\n[hosts %s]\n", host->address,
			       host->served->len, name);
	if (host->module >= 0 && host->module != module)
		put(draft, MEASURED ": from its MRAs and retries", "module = %s",
		    plan_module_names[host->module]);
	if (host->listener >= 0)
		put(draft, ASSUMED ": it best fits its MRAs and the order of its answers", "listener = %s",
		    listener_names[host->listener]);
	if (host->listen_us)
		put(draft, MEASURED ": at the latest; it rejected all before", "listen_at = %s",
		    duration(host->listen_us).text);
	if (host->backlog)
		put(draft, host->may_be_ring ? ASSUMED ": a full receive ring fits too" :
					       MEASURED ": so many waited when it dropped one",
		    "backlog = %u", host->backlog);
	if (host->accepts)
		put(draft, range, "accept_time = %s", duration(host->accept_us).text);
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
	    MAX(1024, storm->requests->len));
	for_each_host(host, storm)
		if (is_remarkable(host, module))
			write_host(draft, host, module);
}

static void write_script(const struct draft *draft)
{
	gsize start = draft->text->len;
	char name[256];

	for_each_host(host, draft->storm) {
		name_host(draft, host, name, sizeof(name));
		for (guint each = 0; each < host->stalls->len; each++) {
			const struct stall *stall = &g_array_index(host->stalls, struct stall, each);

			put(draft, host->accepts ? MEASURED ": a gap in its answers" :
						   ASSUMED ": it never answered",
			    "at %s = stall hosts %s for %s", duration(stall->start_us).text, name,
			    duration(stall->end_us - stall->start_us).text);
		}
		if (host->crash_us != NEVER_US)
			put(draft, ASSUMED ": it sent nothing more, and may only have hung",
			    "at %s = crash hosts %s", duration(host->crash_us).text, name);
	}
	if (draft->text->len > start)
		g_string_insert(draft->text, (gssize)start, "\n[script]\n");
}

char *write_scenario(const struct seen_storm *storm, const struct import_request *request,
		     const char *pairs_name)
{
	g_autofree char *file = g_path_get_basename(request->capture);
	g_autofree char *name = text_printable(file);
	struct draft draft = { .storm = storm, .text = g_string_new(NULL) };

	g_string_printf(draft.text, "# The storm that %s captured.\n", name);
	write_fabric(&draft, request->topology);
	write_job(&draft, pairs_name);
	write_hosts(&draft);
	write_script(&draft);
	return g_string_free(draft.text, false);
}

char *write_pairs(const struct seen_storm *storm)
{
	GString *text = g_string_new("# Measured: the client's rank, the listener's, and the time of the first REQ.\n");

	if (storm->chained)
		g_string_append(text, "# A request that waits for its rank's last one has the time of that rank's first.\n");
	for_each_request(request, storm)
		if (!request->attempt)
			g_string_append_printf(text, "%u %u %s\n",
					       request->from->number * storm->ranks + request->chain,
					       request->to->number * storm->ranks + request->rank,
					       duration(request->ready_us).text);
	return g_string_free(text, false);
}
