// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Sums an outcome up. Nothing here may depend on wall time or on the machine. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "result/result.h"
#include "result/tally.h"

#define MAX_LOG_LINES 100

/* Seconds to the microsecond, or null for STORM_NEVER. */
static json_t *seconds(long long ns)
{
	return ns == STORM_NEVER ? json_null() : json_real(round((double)ns / 1e3) / 1e6);
}

static void put(json_t *object, const char *key, uint64_t count)
{
	json_object_set_new(object, key, json_integer((json_int_t)count));
}

static void put_time(json_t *object, const char *key, long long ns)
{
	json_object_set_new(object, key, seconds(ns));
}

static void put_word(json_t *object, const char *key, const char *word)
{
	json_object_set_new(object, key, json_string(word));
}

static json_t *put_group(json_t *object, const char *key)
{
	json_t *group = json_object();

	json_object_set_new(object, key, group);
	return group;
}

static void put_connections(json_t *result, const struct plan *plan, const struct tally *tally)
{
	json_t *group = put_group(result, "connections");

	put(group, "requested", plan->n_dials);
	put(group, "established", tally->outcomes[STORM_ESTABLISHED]);
	put(group, "failed", tally->outcomes[STORM_FAILED]);
	put(group, "rejected", tally->outcomes[STORM_REJECTED]);
	put(group, "half_open", tally->outcomes[STORM_HALF_OPEN]);
	put(group, "ghost", tally->ghosts);
	put(group, "redials", tally->redials);
	put(group, "redelivered", tally->redelivered);
	put(group, "double_ends", tally->double_ends);
}

static void put_mads(json_t *result, const struct outcome *outcome)
{
	json_t *group = put_group(result, "mads");
	uint64_t total = 0;

	for (enum cm_message kind = 0; kind <= CM_DREP; kind++) {
		put(group, cm_message_names[kind], outcome->mads[kind]);
		total += outcome->mads[kind];
	}
	put(group, "total", total);
	put(group, "dropped", outcome->dropped);
}

static void put_retries(json_t *result, const struct outcome *outcome)
{
	const uint64_t *retries = outcome->retries;
	json_t *group = put_group(result, "retries");

	put(group, "req", retries[CM_REQ]);
	put(group, "rep", retries[CM_REP]);
	put(group, "dreq", retries[CM_DREQ]);
	put(group, "total", retries[CM_REQ] + retries[CM_REP] + retries[CM_DREQ]);

	group = put_group(result, "sidr");
	put(group, "req", outcome->mads[CM_SIDR_REQ]);
	put(group, "rep", outcome->mads[CM_SIDR_REP]);
	put(group, "retries", retries[CM_SIDR_REQ]);
}

static void put_fabric(json_t *result, const struct plan *plan, const struct outcome *outcome,
		       const struct result_fabric *fabric)
{
	json_t *group = put_group(result, "fabric");

	put(group, "hosts", plan->n_hosts);
	put(group, "switches", topology_switches(fabric->topology));
	put_word(group, "carriage", fabric->carriage == FABRIC_IBSIM ? "ibsim" : "tables");
	put_word(group, "routing", fabric->routing);
	put(group, "packet_life", outcome->packet_life);
	put_word(group, "kernel", plan_kernel_names[plan->kernel]);
}

static void put_times(json_t *result, const struct plan *plan, const struct outcome *outcome,
		      const struct tally *tally)
{
	bool all_up = tally->outcomes[STORM_ESTABLISHED] == plan->n_dials;
	json_t *group;

	put_time(result, "all_connected_s", all_up ? tally->last_up_ns : STORM_NEVER);
	put_time(result, "accept_limit_s", tally->accept_limit_ns);
	put_time(result, "quiet_s", outcome->end_ns);
	group = put_group(result, "connect_time_s");
	put_time(group, "min", tally_percentile(tally, 0));
	put_time(group, "p50", tally_percentile(tally, 50));
	put_time(group, "p90", tally_percentile(tally, 90));
	put_time(group, "p99", tally_percentile(tally, 99));
	put_time(group, "max", tally_percentile(tally, 100));
}

static void put_failures(json_t *result, const struct tally *tally)
{
	json_t *group = put_group(result, "failures");
	uint64_t other = 0;

	put(group, "req_timeout", tally->causes[STORM_CAUSE_REQ_TIMEOUT]);
	put(group, "path", tally->causes[STORM_CAUSE_PATH]);
	put(group, "local", tally->causes[STORM_CAUSE_LOCAL]);
	put(group, "deadline", tally->causes[STORM_CAUSE_DEADLINE]);

	group = put_group(result, "rej_reasons");
	for (unsigned int code = 1; code < TALLY_REJ_REASONS; code++)
		other += tally->rej_reasons[code];
	for (unsigned int code = 1; code < REJ_CODES; code++) {
		if (!cm_rej_reasons[code].key)
			continue;
		put(group, cm_rej_reasons[code].key, tally->rej_reasons[code]);
		other -= tally->rej_reasons[code];
	}
	put(group, "other", other);
}

static void put_phases(json_t *result, const struct outcome *outcome, const struct tally *tally)
{
	json_t *group = put_group(result, "path_records");

	put(group, "queries", outcome->path_queries);
	put_time(group, "max_wait_s", outcome->path_wait_ns);

	group = put_group(result, "teardown");
	put(group, "closed", tally->closed);
	put(group, "timed_out", tally->dreq_timeouts);
	put_time(group, "time_s", tally->teardown_ns);
}

static void put_queues(json_t *result, const struct tally *tally)
{
	json_t *group = put_group(result, "queues");

	put(group, "peak", tally->peak_queue);
	put(group, "ring_drops", tally->ring_drops);
	put(group, "refused", tally->refused);

	group = put_group(result, "cm_pending");
	for (enum pending_counter i = 0; i < PENDING_COUNTERS; i++)
		put(group, pending_counters[i].name, tally->counters[i]);
}

static void put_worst_hosts(json_t *result, const struct plan *plan, const struct outcome *outcome,
			    const struct topology *topology, const struct tally *tally)
{
	json_t *list = json_array();

	for (unsigned int i = 0; i < MIN(tally->n_troubled, RESULT_WORST_HOSTS); i++) {
		const struct host_tally *host = &tally->hosts[i];
		json_t *entry = json_object();

		put(entry, "host", host->host);
		put_word(entry, "name", topology_host_name(topology, host->host));
		put_word(entry, "module", plan_module_names[plan->hosts[host->host].module]);
		put(entry, "peak_queue", host->peak_queue);
		put(entry, "requests", host->requests);
		put(entry, "lost", host->lost);
		put(entry, "ring_drops", outcome->hosts[host->host].ring_drops);
		put_time(entry, "max_wait_s", host->max_wait_ns);
		json_array_append_new(list, entry);
	}
	json_object_set_new(result, "worst_hosts", list);
}

static void put_log(json_t *result, const GPtrArray *log)
{
	json_t *list = json_array();

	for (unsigned int i = 0; log && i < MIN(log->len, MAX_LOG_LINES); i++)
		json_array_append_new(list, json_string(g_ptr_array_index(log, i)));
	json_object_set_new(result, "log", list);
}

json_t *result_new(const struct plan *plan, const struct outcome *outcome,
		   const struct result_fabric *fabric)
{
	json_t *result = json_object();
	struct tally tally;

	tally_count(&tally, plan, outcome);
	put(result, "version", RESULT_VERSION);
	put(result, "seed", plan->job.seed);
	put_connections(result, plan, &tally);
	put_time(result, "time_s", tally.last_answer_ns);
	put_mads(result, outcome);
	put_fabric(result, plan, outcome, fabric);
	put_times(result, plan, outcome, &tally);
	put_retries(result, outcome);
	put_failures(result, &tally);
	put_phases(result, outcome, &tally);
	put_queues(result, &tally);
	put_worst_hosts(result, plan, outcome, fabric->topology, &tally);
	put_log(result, outcome->log);
	tally_clear(&tally);
	return result;
}

json_t *result_template(void)
{
	struct storm_host hosts[2] = { { .lanes = 1 }, { .lanes = 1 } };
	struct storm_dial failing = { .from = 1 };
	struct storm_host_stats stats[2] = {};
	struct storm_fate fate = { .outcome = STORM_FAILED };
	const struct plan plan = { .job.ranks_per_host = 1,
				   .hosts = hosts,
				   .n_hosts = 2,
				   .dials = &failing,
				   .n_dials = 1 };
	const struct outcome outcome = { .fates = &fate, .hosts = stats };
	struct topology *topology = topology_fat_tree(plan.n_hosts, NULL);
	const struct result_fabric fabric = { topology, FABRIC_IBSIM, fabric_routing_engines[0] };
	json_t *result = result_new(&plan, &outcome, &fabric);

	topology_free(topology);
	return result;
}

json_t *result_get(const json_t *result, const char *path)
{
	g_auto(GStrv) steps = g_strsplit(path, ".", -1);
	json_t *value = NULL;

	for (char **step = steps; *step; step++, result = value) {
		if (json_is_array(result) && g_ascii_isdigit(**step))
			value = json_array_get(result, strtoul(*step, NULL, 10));
		else
			value = json_object_get(result, *step);
	}
	return value;
}

double result_number(const json_t *result, const char *path)
{
	const json_t *value = result_get(result, path);

	return json_is_number(value) ? json_number_value(value) : NAN;
}

/* Adds the paths under @value, which is at @path. */
static void add_paths(GStrvBuilder *paths, GString *path, json_t *value)
{
	const char *dot = path->len ? "." : "", *key;
	size_t length = path->len, index;
	json_t *child;

	if (!json_is_object(value) && !json_is_array(value))
		g_strv_builder_add(paths, path->str);
	json_object_foreach(value, key, child) {
		g_string_append_printf(g_string_truncate(path, length), "%s%s", dot, key);
		add_paths(paths, path, child);
	}
	json_array_foreach(value, index, child) {
		g_string_append_printf(g_string_truncate(path, length), "%s%zu", dot, index);
		add_paths(paths, path, child);
	}
}

char **result_list_paths(const json_t *result)
{
	g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
	g_autoptr(GString) path = g_string_new(NULL);

	add_paths(paths, path, (json_t *)result);
	return g_strv_builder_end(paths);
}

char **result_paths(void)
{
	json_auto_t *template = result_template();

	return result_list_paths(template);
}
