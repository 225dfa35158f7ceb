// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Writes a host's state as JSON. */
#include <inttypes.h>

#include <rdma/iba_time.h>

#include "model/fields.h"
#include "input/sysfs/snapshot.h"

static json_t *parameters_json(const struct cm_host *host)
{
	json_t *all = json_object();

	for (int i = 0; host->module == MODULE_PATCHED && i < CM_PARAMS; i++) {
		enum cm_param_type type = cm_params[i].type;
		int value = host->parameter[i];

		json_object_set_new(all, cm_params[i].name,
				    type == CM_PARAM_IS_SERVICES ? json_pack("s?", host->failover_services) :
				    type == CM_PARAM_IS_SWITCH ? json_boolean(value) :
				    value < 0 ? json_null() : json_integer(value));
	}
	return all;
}

static json_t *seconds_json(int exp)
{
	return exp < 0 ? json_null() : json_real(iba_time_to_ms(exp) / 1e3);
}

static json_t *port_json(const struct cm_host *host, const struct cm_port *port)
{
	struct cm_waits waits = cm_port_waits(host, port);
	json_t *json, *counts;

	json = json_pack("{ss si ss ss}", "device", port->name, "port", port->number,
			 "link", port_link_names[port->link], "state", port->state);
	fields_write(json, port_fields, port);
	if (!port->has_counters)
		return json;

	json_object_set_new(json, "missing", json_integer(port->missing));
	json_object_set_new(json, "req_wait",
			    json_pack("{si sf sf si}", "tries", waits.tries, "try_s", waits.try_s,
				      "total_s", waits.total_s,
				      "packet_life_exp", waits.packet_life_exp));
	for (int group = 0; group < CM_GROUPS; group++) {
		counts = json_object();
		for (int i = 0; i < CM_MESSAGES; i++)
			json_object_set_new(counts, cm_message_names[i],
					    json_integer((json_int_t)port->count[group][i]));
		json_object_set_new(json, cm_groups[group].name, counts);
	}
	if (port->has_pending) {
		counts = json_object();
		for (int i = 0; i < PENDING_COUNTERS; i++)
			json_object_set_new(counts, pending_counters[i].name,
					    json_integer((json_int_t)port->pending[i]));
		json_object_set_new(json, "pending", counts);
	}
	return json;
}

static json_t *fallbacks_json(const GArray *fallbacks)
{
	json_t *all = fallbacks ? json_array() : json_null();

	for (guint i = 0; fallbacks && i < fallbacks->len; i++) {
		const struct smc_fallback *one = &g_array_index(fallbacks, struct smc_fallback, i);

		json_array_append_new(all, json_pack("{sI sb sI}", "code", (json_int_t)one->code,
						     "server", one->server,
						     "count", (json_int_t)one->count));
	}
	return all;
}

static json_t *setup_json(const struct cm_host *host)
{
	json_t *options = json_array();
	json_t *json = json_pack("{si so}", "consumer_timeout", host->consumer_timeout_exp,
				 "options", options);

	for (guint i = 0; i < host->setup.options->len; i++) {
		json_t *option = json_object();

		fields_write(option, option_fields, host->setup.options->pdata[i]);
		json_array_append_new(options, option);
	}
	fields_write(json, setup_fields, host);
	return json;
}

static json_t *ids_json(const GPtrArray *ids, const struct field *fields)
{
	json_t *list = json_array();

	for (guint i = 0; i < ids->len; i++) {
		const struct cm_id *id = ids->pdata[i];
		json_t *json = json_pack("{ss so}", "state", cm_id_state_names[id->state], "service_id",
					 id->service_id ? json_sprintf("0x%016" PRIx64, id->service_id) :
							  json_null());

		fields_write(json, process_fields, &id->process);
		fields_write(json, id_fields, id);
		fields_write(json, fields, id);
		json_array_append_new(list, json);
	}
	return list;
}

/**
 * snapshot_ids - describe a host's listeners and connections
 * @host: the host
 *
 * Return: a new object, with a list of each.
 */
json_t *snapshot_ids(const struct cm_host *host)
{
	return json_pack("{so so}", "listeners", ids_json(host->listeners, listener_fields),
			 "connections", ids_json(host->connections, connection_fields));
}

/**
 * snapshot_take - describe a host
 * @host: the host
 *
 * Return: a new document.
 */
json_t *snapshot_take(const struct cm_host *host)
{
	json_t *snapshot = json_pack("{si}", "version", SNAPSHOT_VERSION);
	json_t *ports = json_array(), *timeouts;

	fields_write(snapshot, host_fields, host);
	for (guint i = 0; i < host->ports->len; i++)
		json_array_append_new(ports, port_json(host, host->ports->pdata[i]));
	timeouts = json_pack("{so so so}",
			     "response_s", seconds_json(cm_host_timeout_exp(host)),
			     "mra_service_s", seconds_json(host->parameter[CM_PARAM_MRA_TIMEOUT]),
			     "max_s", seconds_json(host->parameter[CM_PARAM_MAX_TIMEOUT]));
	json_object_update_new(snapshot,
			       json_pack("{ss so so so so}",
					 "module", cm_module_names[host->module],
					 "parameters", parameters_json(host),
					 "timeouts", timeouts, "ports", ports,
					 "smc_fallbacks", fallbacks_json(host->smc_fallbacks)));
	if (host->setup.known)
		json_object_set_new(snapshot, "setup", setup_json(host));
	if (host->setup.known && host->setup.live)
		json_object_update_new(snapshot, snapshot_ids(host));
	return snapshot;
}
