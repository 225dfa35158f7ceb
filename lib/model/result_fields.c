// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/value.h"
#include "model/result_fields.h"

#define MAX_LOG_LINES 100

#define ROW(path, member, ...) { path, offsetof(struct result, member), .type = __VA_ARGS__ }
#define COUNT(member, ...) ROW(#member, member, RESULT_COUNT, __VA_ARGS__)
#define SECONDS(member, ...) ROW(#member, member, RESULT_SECONDS, __VA_ARGS__)
#define WORD(member, ...) ROW(#member, member, RESULT_WORD, __VA_ARGS__)
#define MADS(key, kind) ROW("mads." #key, mads.by_kind[kind], RESULT_COUNT)
#define PENDING(key, id, ...) ROW("cm_pending." #key, cm_pending[PENDING_##id], RESULT_COUNT, __VA_ARGS__)
#define SIMULATED .simulated = true
#define OF_SERVICE .of_service = true
#define HOST(n, key, type, ...) \
	ROW("worst_hosts." #n "." #key, worst_hosts[n].key, RESULT_##type, .worst = (n) + 1, __VA_ARGS__)

const struct result_field result_fields[] = {
	COUNT(version),
	COUNT(seed),
	COUNT(connections.requested, OF_SERVICE),
	COUNT(connections.established, OF_SERVICE),
	COUNT(connections.failed, OF_SERVICE),
	COUNT(connections.rejected, OF_SERVICE),
	COUNT(connections.half_open, OF_SERVICE),
	COUNT(connections.ghost, OF_SERVICE),
	COUNT(connections.redials, OF_SERVICE),
	COUNT(connections.redelivered, SIMULATED),
	COUNT(connections.double_ends, SIMULATED),
	SECONDS(time_s, OF_SERVICE),
	MADS(req, CM_REQ),
	MADS(mra, CM_MRA),
	MADS(rej, CM_REJ),
	MADS(rep, CM_REP),
	MADS(rtu, CM_RTU),
	MADS(dreq, CM_DREQ),
	MADS(drep, CM_DREP),
	COUNT(mads.total),
	COUNT(mads.dropped, SIMULATED),
	COUNT(fabric.hosts),
	COUNT(fabric.switches, SIMULATED),
	WORD(fabric.carriage, SIMULATED),
	WORD(fabric.routing, SIMULATED),
	COUNT(fabric.packet_life, SIMULATED),
	WORD(fabric.kernel, SIMULATED),
	SECONDS(all_connected_s),
	SECONDS(accept_limit_s),
	SECONDS(quiet_s),
	SECONDS(connect_time_s.min, OF_SERVICE),
	SECONDS(connect_time_s.p50, OF_SERVICE),
	SECONDS(connect_time_s.p90, OF_SERVICE),
	SECONDS(connect_time_s.p99, OF_SERVICE),
	SECONDS(connect_time_s.max, OF_SERVICE),
	COUNT(retries.req),
	COUNT(retries.rep),
	COUNT(retries.dreq),
	COUNT(retries.total),
	COUNT(sidr.req),
	COUNT(sidr.rep),
	COUNT(sidr.retries),
	COUNT(failures.req_timeout),
	COUNT(failures.path),
	COUNT(failures.local),
	COUNT(failures.deadline),
	COUNT(rej_reasons.no_resources),
	COUNT(rej_reasons.timeout),
	COUNT(rej_reasons.invalid_comm_id),
	COUNT(rej_reasons.invalid_service_id),
	COUNT(rej_reasons.stale_connection),
	COUNT(rej_reasons.consumer),
	COUNT(rej_reasons.other),
	COUNT(path_records.queries),
	SECONDS(path_records.max_wait_s),
	COUNT(teardown.closed),
	COUNT(teardown.timed_out),
	SECONDS(teardown.time_s),
	COUNT(queues.peak, SIMULATED),
	COUNT(queues.ring_drops, SIMULATED),
	COUNT(queues.refused, SIMULATED),
	PENDING(current, CURRENT),
	PENDING(peak, PEAK, SIMULATED),
	PENDING(parked, PARKED),
	PENDING(dropped, DROPPED),
	PENDING(duplicates, DUPLICATES),
	PENDING(mra_sent, MRA_SENT),
	PENDING(max_wait_ms, MAX_WAIT_MS, SIMULATED),
	HOST(0, host, COUNT), HOST(0, name, WORD), HOST(0, module, WORD),
	HOST(0, peak_queue, COUNT, SIMULATED), HOST(0, requests, COUNT), HOST(0, lost, COUNT),
	HOST(0, ring_drops, COUNT, SIMULATED), HOST(0, max_wait_s, SECONDS),
	HOST(1, host, COUNT), HOST(1, name, WORD), HOST(1, module, WORD),
	HOST(1, peak_queue, COUNT, SIMULATED), HOST(1, requests, COUNT), HOST(1, lost, COUNT),
	HOST(1, ring_drops, COUNT, SIMULATED), HOST(1, max_wait_s, SECONDS),
	HOST(2, host, COUNT), HOST(2, name, WORD), HOST(2, module, WORD),
	HOST(2, peak_queue, COUNT, SIMULATED), HOST(2, requests, COUNT), HOST(2, lost, COUNT),
	HOST(2, ring_drops, COUNT, SIMULATED), HOST(2, max_wait_s, SECONDS),
	HOST(3, host, COUNT), HOST(3, name, WORD), HOST(3, module, WORD),
	HOST(3, peak_queue, COUNT, SIMULATED), HOST(3, requests, COUNT), HOST(3, lost, COUNT),
	HOST(3, ring_drops, COUNT, SIMULATED), HOST(3, max_wait_s, SECONDS),
	HOST(4, host, COUNT), HOST(4, name, WORD), HOST(4, module, WORD),
	HOST(4, peak_queue, COUNT, SIMULATED), HOST(4, requests, COUNT), HOST(4, lost, COUNT),
	HOST(4, ring_drops, COUNT, SIMULATED), HOST(4, max_wait_s, SECONDS),
	{}
};

const struct result_field *result_field_find(const char *path, GError **error)
{
	const char *paths[G_N_ELEMENTS(result_fields)] = {};

	for_each_result_field(field) {
		if (g_str_equal(field->path, path))
			return field;
		if (field->worst <= 1)
			paths[field - result_fields] = field->path;
	}
	value_unknown(error, "result", path, paths);
	return NULL;
}

double result_figure(const struct result *result, const struct result_field *field)
{
	return field->type == RESULT_WORD || field->worst > result->n_worst_hosts ? NAN :
	       G_STRUCT_MEMBER(double, result, field->offset);
}

const char *result_word(const struct result *result, const struct result_field *field)
{
	return field->type == RESULT_WORD ? G_STRUCT_MEMBER(const char *, result, field->offset) : NULL;
}

json_t *result_field_json(const struct result *result, const struct result_field *field)
{
	double figure = result_figure(result, field);

	if (isnan(figure))
		return json_pack("s?", result_word(result, field));
	return field->type == RESULT_COUNT ? json_integer((json_int_t)figure) : json_real(figure);
}

/* The object that holds a field's key, or NULL. With @make, what is missing is added. */
static json_t *find_parent(json_t *json, const struct result_field *field, bool make)
{
	const char *dot = strchr(field->path, '.');
	g_autofree char *key = dot ? g_strndup(field->path, dot - field->path) : NULL;

	if (!key)
		return json;
	if (make && !json_object_get(json, key))
		json_object_set_new(json, key, field->worst ? json_array() : json_object());
	json = json_object_get(json, key);
	if (make && json_array_size(json) < field->worst)
		json_array_append_new(json, json_object());
	return field->worst ? json_array_get(json, field->worst - 1) : json;
}

static const char *last_key(const struct result_field *field)
{
	const char *dot = strrchr(field->path, '.');

	return dot ? dot + 1 : field->path;
}

static json_t *services_json(const struct result *result)
{
	json_t *list = json_array();

	for (unsigned int i = 0; i < result->n_services; i++) {
		json_t *json = json_pack("{ss}", "name", result->services[i].name);

		for_each_result_field(field)
			if (field->of_service)
				json_object_set_new(find_parent(json, field, true), last_key(field),
						    result_field_json(&result->services[i], field));
		json_array_append_new(list, json);
	}
	return list;
}

static json_t *modules_json(const struct result *result)
{
	json_t *list = json_array();

	for (size_t i = 0; i < G_N_ELEMENTS(result->modules); i++) {
		const struct result_module *module = &result->modules[i];

		if (module->hosts)
			json_array_append_new(list, json_pack("{ss ss? si}", "name", module->name,
							      "sha256", module->sha256,
							      "hosts", module->hosts));
	}
	return list;
}

json_t *result_json(const struct result *result)
{
	json_t *json, *log;

	if (result->stored)
		return json_incref(result->stored);
	json = json_object();
	for_each_result_field(field)
		if (field->worst <= result->n_worst_hosts)
			json_object_set_new(find_parent(json, field, true), last_key(field),
					    result_field_json(result, field));
	if (!result->n_worst_hosts)
		json_object_set_new(json, "worst_hosts", json_array());
	json_object_set_new(json, "services", services_json(result));
	json_object_set_new(json, "modules", modules_json(result));
	log = json_array();
	for (unsigned int i = 0; result->log && i < MIN(result->log->len, MAX_LOG_LINES); i++)
		json_array_append_new(log, json_string(result->log->pdata[i]));
	json_object_set_new(json, "log", log);
	return json;
}

static void set_field(struct result *result, const struct result_field *field, const json_t *value)
{
	if (field->type == RESULT_WORD)
		G_STRUCT_MEMBER(const char *, result, field->offset) =
			g_intern_string(json_string_value(value));
	else
		G_STRUCT_MEMBER(double, result, field->offset) =
			json_is_number(value) ? json_number_value(value) : NAN;
}

static void read_services(struct result *result, const json_t *list)
{
	result->n_services = MIN(json_array_size(list), STORM_MAX_SERVICES);
	result->services = g_new0(struct result, result->n_services);
	for (unsigned int i = 0; i < result->n_services; i++) {
		json_t *json = json_array_get(list, i);
		g_autofree char *name =
			text_printable(json_string_value(json_object_get(json, "name")) ?: "");

		result->services[i].name = g_intern_string(name);
		for_each_result_field(field)
			set_field(&result->services[i], field,
				  json_object_get(find_parent(json, field, false), last_key(field)));
	}
}

struct result *result_from_json(json_t *json)
{
	const json_t *real = json_object_get(json, "real"), *hosts = json_object_get(real, "hosts");
	struct result *result = g_new0(struct result, 1);

	for_each_result_field(field) {
		const json_t *parent = find_parent(json, field, false);

		set_field(result, field, json_object_get(parent, last_key(field)));
		if (parent)
			result->n_worst_hosts = field->worst;
	}
	read_services(result, json_object_get(json, "services"));
	result->real.measured = real;
	result->real.digest = json_string_value(json_object_get(real, "digest")) ?: "";
	result->real.cause = json_string_value(json_object_get(real, "cause")) ?: "";
	result->real.scenario = json_string_value(json_object_get(real, "scenario")) ?: "";
	for (size_t i = 0; i < json_array_size(hosts); i++)
		result->real.patched_hosts +=
			!g_strcmp0(json_string_value(json_object_get(json_array_get(hosts, i), "module")),
				   plan_module_names[STORM_PATCHED]);
	result->stored = json_incref(json);
	return result;
}

void result_forget_simulated(struct result *result)
{
	result->real.measured = true;
	for_each_result_field(field)
		if (field->simulated)
			set_field(result, field, NULL);
}
