// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Sums an outcome up. Nothing here may depend on wall time or on the machine. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "model/result.h"

/* To the microsecond. */
static double seconds(long long ns)
{
	return ns == STORM_NEVER ? NAN : round((double)ns / 1e3) / 1e6;
}

static int by_start(const void *a, const void *b)
{
	const struct wait *x = a, *y = b;

	return COMPARE(x->from_s, y->from_s);
}

struct waits waits_sum_up(GArray *waits)
{
	struct waits sum = {};
	double until_s = 0;

	g_array_sort(waits, by_start);
	for (guint i = 0; i < waits->len; i++) {
		const struct wait *wait = &g_array_index(waits, struct wait, i);

		sum.busy_s += MAX(wait->to_s - MAX(wait->from_s, until_s), 0);
		sum.mean_s += MAX(wait->to_s - wait->from_s, 0) / waits->len;
		until_s = MAX(until_s, wait->to_s);
	}
	return sum;
}

static void count_outcome(struct result *result, const struct storm_outcome *outcome)
{
	bool failed = outcome->status == STORM_FAILED;

	result->connections.established += outcome->status == STORM_ESTABLISHED;
	result->connections.failed += failed;
	result->connections.rejected += outcome->status == STORM_REJECTED;
	result->connections.half_open += outcome->status == STORM_HALF_OPEN;
	result->connections.ghost += outcome->ghosts;
	result->connections.redials += MAX(outcome->attempts, 1) - 1;
	result->failures.req_timeout += failed && outcome->cause == STORM_CAUSE_REQ_TIMEOUT;
	result->failures.path += failed && outcome->cause == STORM_CAUSE_PATH;
	result->failures.local += failed && outcome->cause == STORM_CAUSE_LOCAL;
	result->failures.deadline += failed && outcome->cause == STORM_CAUSE_DEADLINE;
	result->teardown.timed_out += outcome->dreq_timed_out;
	result->teardown.closed += outcome->closed_ns != STORM_NEVER && !outcome->dreq_timed_out;
}

static void count_rejection(struct result *result, unsigned int code)
{
	double *const named[REJ_CODES] = {
		[REJ_NO_RESOURCES] = &result->rej_reasons.no_resources,
		[REJ_TIMEOUT] = &result->rej_reasons.timeout,
		[REJ_INVALID_COMM_ID] = &result->rej_reasons.invalid_comm_id,
		[REJ_INVALID_SERVICE_ID] = &result->rej_reasons.invalid_service_id,
		[REJ_STALE_CONNECTION] = &result->rej_reasons.stale_connection,
		[REJ_CONSUMER] = &result->rej_reasons.consumer,
	};

	*(code < REJ_CODES && named[code] ? named[code] : &result->rej_reasons.other) += 1;
}

/* The least of the sorted times that @percent of them keep to. */
static double percentile(const GArray *times_ns, unsigned int percent)
{
	uint64_t rank = ((uint64_t)times_ns->len * percent + 99) / 100;

	return times_ns->len ? seconds(g_array_index(times_ns, long long, MAX(rank, 1) - 1)) : NAN;
}

/* Those of one @service, or with 0 all. */
static void count_connections(struct result *result, const struct plan *plan,
			      const struct storm_outcome *outcomes, unsigned int service)
{
	g_autoptr(GArray) connect_ns = g_array_new(false, false, sizeof(long long));
	g_autoptr(GArray) waits = g_array_new(false, false, sizeof(struct wait));
	long long last_answer_ns = 0, last_up_ns = 0;

	for (const struct storm_outcome *outcome = outcomes; outcome < outcomes + plan->n_requests;
	     outcome++) {
		long long took_ns = outcome->up_ns - outcome->begun_ns;
		const struct wait wait = { seconds(outcome->begun_ns), seconds(outcome->answered_ns) };

		if (service && plan_role(plan, plan->requests[outcome - outcomes].from).service != service)
			continue;
		result->connections.requested++;
		count_outcome(result, outcome);
		if (wait.to_s >= wait.from_s)
			g_array_append_val(waits, wait);
		if (outcome->rej_reason)
			count_rejection(result, outcome->rej_reason);
		last_answer_ns = MAX(last_answer_ns, outcome->answered_ns);
		if (outcome->status == STORM_ESTABLISHED) {
			g_array_append_val(connect_ns, took_ns);
			last_up_ns = MAX(last_up_ns, outcome->up_ns);
		}
	}
	g_array_sort(connect_ns, by_int64);
	result->waits = waits_sum_up(waits);
	result->time_s = seconds(last_answer_ns);
	result->all_connected_s = result_lost(result) ? NAN : seconds(last_up_ns);
	result->connect_time_s = (typeof(result->connect_time_s)){
		percentile(connect_ns, 0), percentile(connect_ns, 50), percentile(connect_ns, 90),
		percentile(connect_ns, 99), percentile(connect_ns, 100),
	};
}

static void count_mads(struct result *result, const struct raw_result *raw)
{
	for (enum cm_message kind = 0; kind <= CM_DREP; kind++) {
		result->mads.by_kind[kind] = (double)raw->mads[kind];
		result->mads.total += result->mads.by_kind[kind];
	}
	result->mads.dropped = (double)raw->dropped;
	result->retries.req = (double)raw->retries[CM_REQ];
	result->retries.rep = (double)raw->retries[CM_REP];
	result->retries.dreq = (double)raw->retries[CM_DREQ];
	result->retries.total = result->retries.req + result->retries.rep + result->retries.dreq;
	result->sidr.req = (double)raw->mads[CM_SIDR_REQ];
	result->sidr.rep = (double)raw->mads[CM_SIDR_REP];
	result->sidr.retries = (double)raw->retries[CM_SIDR_REQ];
}

static void count_host(struct result *result, const struct storm_host_stats *stats)
{
	for (enum pending_counter i = 0; i < PENDING_COUNTERS; i++) {
		if (i == PENDING_PEAK || i == PENDING_MAX_WAIT_MS)
			result->cm_pending[i] = MAX(result->cm_pending[i], (double)stats->counters[i]);
		else
			result->cm_pending[i] += (double)stats->counters[i];
	}
	result->queues.peak = MAX(result->queues.peak, stats->peak_queue);
	result->queues.ring_drops += stats->ring_drops;
	result->queues.refused += stats->refused;
	result->connections.redelivered += stats->redelivered;
	result->connections.double_ends += stats->double_ends;
}

static long long teardown_time(const struct plan *plan, const struct raw_result *raw)
{
	long long last_ns = STORM_NEVER;

	for (unsigned int i = 0; i < plan->n_requests; i++)
		last_ns = MAX(last_ns, raw->outcomes[i].closed_ns);
	for (unsigned int i = 0; i < plan->n_events && plan->events[i].at_ns <= last_ns; i++) {
		enum storm_action action = plan->events[i].action;

		if (action == STORM_DISCONNECT || action == STORM_ABORT || action == STORM_UNLOAD)
			return last_ns - plan->events[i].at_ns;
	}
	return STORM_NEVER;
}

/* Without a path record, or with its client gone, a connection is no listener's fault. */
static void charge_listener(struct result_host *host, const struct storm_outcome *outcome)
{
	host->requests++;
	if (outcome->status == STORM_FAILED &&
	    (outcome->cause == STORM_CAUSE_PATH || outcome->cause == STORM_CAUSE_LOCAL))
		return;
	host->lost += outcome->status != STORM_ESTABLISHED;
	if (outcome->begun_ns != STORM_NEVER)
		host->max_wait_s = MAX(host->max_wait_s, seconds(outcome->answered_ns - outcome->begun_ns));
}

/* Where a host never had a queue, its clients waited for the fabric or for themselves. */
static double own_wait_s(const struct result_host *host)
{
	return host->peak_queue ? host->max_wait_s : 0;
}

static int worst_first(const void *a, const void *b)
{
	const struct result_host *x = a, *y = b;

	return COMPARE(y->lost, x->lost) ?: COMPARE(own_wait_s(y), own_wait_s(x)) ?:
	       COMPARE(y->peak_queue, x->peak_queue) ?:
	       COMPARE(y->max_wait_s, x->max_wait_s) ?: COMPARE(x->host, y->host);
}

static void rank_hosts(struct result *result, const struct plan *plan,
		       const struct raw_result *raw, const struct topology *topology)
{
	g_autofree struct result_host *hosts = g_new(struct result_host, plan->n_hosts);

	for (unsigned int i = 0; i < plan->n_hosts; i++)
		hosts[i] = (struct result_host){
			topology_host_name(topology, i), plan_module_name(plan, i), i,
			.peak_queue = raw->hosts[i].peak_queue,
			.ring_drops = raw->hosts[i].ring_drops,
		};
	for (unsigned int i = 0; i < plan->n_requests; i++)
		charge_listener(&hosts[plan->requests[i].to / plan->job.ranks_per_host],
				&raw->outcomes[i]);
	qsort(hosts, plan->n_hosts, sizeof(*hosts), worst_first);
	for (unsigned int i = 0; i < MIN(plan->n_hosts, RESULT_WORST_HOSTS); i++) {
		hosts[i].name = g_intern_string(hosts[i].name);
		if (hosts[i].lost || hosts[i].peak_queue || hosts[i].max_wait_s)
			result->worst_hosts[result->n_worst_hosts++] = hosts[i];
	}
}

static void count_modules(struct result *result, const struct plan *plan,
			  const struct raw_result *raw)
{
	for (unsigned int i = 0; i < plan->n_hosts; i++) {
		const struct storm_host *host = &plan->hosts[i];
		struct result_module *module = &result->modules[host->module + host->variant];

		module->name = plan_module_name(plan, i);
		module->hosts++;
		if (host->module == STORM_VARIANT)
			module->sha256 = plan->variants[host->variant].sha256;
		else if (raw->sha256)
			module->sha256 = raw->sha256[host->module];
	}
}

struct result *result_new(const struct plan *plan, const struct raw_result *raw,
			  const struct topology *topology, enum fabric_carriage carriage,
			  const char *routing)
{
	struct result *result = g_new(struct result, 1);

	*result = (struct result){
		.version = RESULT_VERSION,
		.seed = (double)plan->job.seed,
		.accept_limit_s = seconds(plan_accept_limit_ns(plan)),
		.quiet_s = seconds(raw->end_ns),
		.fabric = { plan->n_hosts, topology_switches(topology), raw->packet_life,
			    carriage == FABRIC_IBSIM ? "ibsim" : "tables", g_intern_string(routing),
			    plan_kernel_names[plan->kernel] },
		.path_records = { (double)raw->path_queries, seconds(raw->path_wait_ns) },
		.teardown.time_s = seconds(teardown_time(plan, raw)),
		.services = g_new0(struct result, plan->n_services),
		.n_services = plan->n_services,
		.log = raw->log ? g_ptr_array_ref(raw->log) : NULL,
	};
	count_connections(result, plan, raw->outcomes, 0);
	for (unsigned int i = 0; i < plan->n_services; i++) {
		result->services[i].name = g_intern_string(plan->services[i].name);
		count_connections(&result->services[i], plan, raw->outcomes, i + 1);
	}
	count_mads(result, raw);
	count_modules(result, plan, raw);
	for (unsigned int i = 0; i < plan->n_hosts; i++)
		count_host(result, &raw->hosts[i]);
	rank_hosts(result, plan, raw, topology);
	return result;
}

void result_free(struct result *result)
{
	if (!result)
		return;
	g_clear_pointer(&result->log, g_ptr_array_unref);
	json_decref(result->stored);
	g_free(result->services);
	g_free(result);
}

void raw_result_free(struct raw_result *raw)
{
	if (!raw)
		return;
	g_free(raw->outcomes);
	g_free(raw->hosts);
	g_array_unref(raw->samples);
	g_ptr_array_unref(raw->log);
	g_free(raw);
}

const struct result *result_service(const struct result *result, const char *name)
{
	for (unsigned int i = 0; i < result->n_services; i++)
		if (!g_ascii_strcasecmp(result->services[i].name, name))
			return &result->services[i];
	return NULL;
}

bool result_equal(const struct result *one, const struct result *other)
{
	return !memcmp(one, other, offsetof(struct result, n_worst_hosts));
}
