// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Makes a host of a snapshot. Each read_ function returns the key that is damaged, or NULL. */
#include <limits.h>
#include <string.h>

#include <rdma/iba_time.h>

#include "model/fields.h"
#include "input/sysfs/snapshot.h"

static bool get_number(const json_t *object, const char *key, int64_t min, int64_t max,
		       int64_t *number)
{
	const json_t *value = json_object_get(object, key);

	*number = json_integer_value(value);
	return json_is_integer(value) && *number >= min && *number <= max;
}

static bool get_count(const json_t *object, const char *key, uint64_t *count)
{
	return get_number(object, key, 0, CM_MAX_COUNT, (int64_t *)count);
}

static const char *get_text(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static int find_name(const char *name, const char *const *names, int last)
{
	while (last >= 0 && g_strcmp0(name, names[last]))
		last--;
	return last;
}

static const char *read_counters(const json_t *json, struct cm_port *port)
{
	const json_t *pending = json_object_get(json, "pending");
	const json_t *wait = json_object_get(json, "req_wait");
	int64_t exp;

	if (get_number(wait, "packet_life_exp", 1, IBA_TIME_MAX - 1, &exp))
		port->packet_life_exp = (int)exp;
	port->has_counters = wait;
	for (int group = 0; port->has_counters && group < CM_GROUPS; group++) {
		const json_t *counts = json_object_get(json, cm_groups[group].name);

		for (int i = 0; i < CM_MESSAGES; i++)
			if (!get_count(counts, cm_message_names[i], &port->count[group][i]))
				return cm_groups[group].name;
	}
	port->has_pending = pending;
	for (int i = 0; pending && i < PENDING_COUNTERS; i++)
		if (!get_count(pending, pending_counters[i].name, &port->pending[i]))
			return "pending";
	port->missing = json_integer_value(json_object_get(json, "missing"));
	return NULL;
}

static const char *read_port(const json_t *json, struct cm_host *host)
{
	int link = find_name(get_text(json, "link"), port_link_names, LINK_IWARP);
	struct cm_port *port;
	int64_t number;

	if (!get_text(json, "device"))
		return "device";
	if (!get_number(json, "port", 0, INT_MAX, &number))
		return "port";
	port = cm_host_add_port(host, get_text(json, "device"), number);
	port->link = MAX(link, 0);
	port->state = intern_printable(get_text(json, "state") ?: "UNKNOWN");
	return fields_read(json, port_fields, port) ?: read_counters(json, port);
}

static const char *read_parameters(const json_t *json, struct cm_host *host)
{
	for (int i = 0; host->module == MODULE_PATCHED && i < CM_PARAMS; i++) {
		const struct cm_param *info = &cm_params[i];
		const json_t *value = json_object_get(json, info->name);
		int64_t number = info->initial;

		if (json_is_boolean(value) && info->type == CM_PARAM_IS_SWITCH)
			number = json_is_true(value);
		else if (value && !json_is_null(value) && info->type != CM_PARAM_IS_SERVICES &&
			 !get_number(json, info->name, info->min, info->max, &number))
			return "parameters";
		host->parameter[i] = (int)number;
	}
	host->failover_services = intern_printable(get_text(json, cm_params[CM_PARAM_FAILOVER_SERVICES].name));
	return NULL;
}

static const char *read_fallbacks(const json_t *list, struct cm_host *host)
{
	if (json_is_array(list))
		host->smc_fallbacks = g_array_new(false, false, sizeof(struct smc_fallback));
	for (size_t i = 0; i < json_array_size(list); i++) {
		const json_t *json = json_array_get(list, i);
		struct smc_fallback one = { .server = json_is_true(json_object_get(json, "server")) };
		int64_t code;

		if (!get_number(json, "code", 0, UINT32_MAX, &code) ||
		    !get_count(json, "count", &one.count))
			return "smc_fallbacks";
		one.code = code;
		g_array_append_val(host->smc_fallbacks, one);
	}
	return NULL;
}

static const char *read_ids(const json_t *snapshot, const char *key, const struct field *fields,
			    GPtrArray *ids)
{
	const json_t *list = json_object_get(snapshot, key);

	if (list && (!json_is_array(list) || json_array_size(list) > (size_t)SNAPSHOT_MOST_IDS * ID_STATES))
		return key;
	for (size_t i = 0; i < json_array_size(list); i++) {
		const json_t *json = json_array_get(list, i);
		int state = find_name(get_text(json, "state"), cm_id_state_names, ID_STATES - 1);
		struct cm_id *id = cm_ids_add(ids, MAX(state, 0));

		id->service_id = g_ascii_strtoull(get_text(json, "service_id") ?: "", NULL, 16);
		if (state < 0 || fields_read(json, process_fields, &id->process) ||
		    fields_read(json, id_fields, id) || fields_read(json, fields, id))
			return key;
	}
	return NULL;
}

static const char *read_setup(const json_t *json, struct cm_host *host)
{
	const json_t *options = json_object_get(json, "options");
	int64_t exp;

	host->setup.known = true;
	if (!get_number(json, "consumer_timeout", 0, IBA_TIME_MAX, &exp))
		return "consumer_timeout";
	host->consumer_timeout_exp = (int)exp;
	for (size_t i = 0; i < json_array_size(options); i++) {
		struct module_option *option = g_new0(struct module_option, 1);

		g_ptr_array_add(host->setup.options, option);
		if (fields_read(json_array_get(options, i), option_fields, option) ||
		    !option->module || !option->name || !option->value || !option->place)
			return "options";
		/* Before there was this key, a bare name was stored as an empty value. */
		if (!json_object_get(json_array_get(options, i), "bare"))
			option->bare = !*option->value && !g_str_equal(option->name, "failover_services");
	}
	return fields_read(json, setup_fields, host);
}

/* A snapshot of the first release has no setup, and the timeout only in seconds. */
static void infer_setup(const json_t *timeouts, struct cm_host *host)
{
	double response_s = json_number_value(json_object_get(timeouts, "response_s"));

	host->setup.live = true;
	for (int exp = 0; host->parameter[CM_PARAM_RESPONSE_TIMEOUT] < 0 && exp <= IBA_TIME_MAX; exp++)
		if (response_s == iba_time_to_ms(exp) / 1e3)
			host->consumer_timeout_exp = exp;
}

static bool read_host(const json_t *json, const char *name, struct cm_host *host, GError **error)
{
	int module = find_name(get_text(json, "module"), cm_module_names, MODULE_PATCHED);
	const json_t *version = json_object_get(json, "version");
	const json_t *ports = json_object_get(json, "ports");
	const json_t *setup = json_object_get(json, "setup");
	const char *flaw;

	if (!json_is_integer(version) || !json_is_array(ports) || module < 0)
		return error_refuse(error, "%s: not the output of \"cmstat --json\"", name);
	if (json_integer_value(version) != SNAPSHOT_VERSION)
		return error_refuse(error, "%s: format %lld, and this cmstat reads format %d", name,
				    json_integer_value(version), SNAPSHOT_VERSION);
	for (size_t i = 0; i < json_array_size(ports); i++) {
		flaw = read_port(json_array_get(ports, i), host);
		if (flaw)
			return error_refuse(error, "%s: ports[%zu].%s is missing or damaged", name,
					    i, flaw);
	}
	host->module = module;
	flaw = fields_read(json, host_fields, host) ?:
	       read_parameters(json_object_get(json, "parameters"), host) ?:
	       read_fallbacks(json_object_get(json, "smc_fallbacks"), host) ?:
	       read_ids(json, "listeners", listener_fields, host->listeners) ?:
	       read_ids(json, "connections", connection_fields, host->connections);
	if (!flaw && setup)
		flaw = read_setup(setup, host);
	else
		infer_setup(json_object_get(json, "timeouts"), host);
	return !flaw || error_refuse(error, "%s: %s is damaged", name, flaw);
}

/**
 * snapshot_parse - read what "cmstat --json" printed
 * @name: what messages call it
 * @line: of the file, where @text begins
 * @text: the JSON. What follows it is passed over.
 * @error: why it cannot be read
 *
 * Return: the host, or NULL.
 */
struct cm_host *snapshot_parse(const char *name, unsigned int line, const char *text,
			       GError **error)
{
	json_auto_t *json = NULL;
	struct cm_host *host;
	json_error_t problem;

	json = json_loads(text, JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &problem);
	if (!json) {
		error_refuse(error, "%s:%d: %s; it should be the output of \"cmstat --json\"", name,
			     (int)line - 1 + problem.line, problem.text);
		return NULL;
	}
	host = cm_host_new();
	if (!read_host(json, name, host, error))
		g_clear_pointer(&host, cm_host_free);
	return host;
}

/**
 * snapshot_load - as snapshot_parse(), from a file
 * @path: the file
 * @error: why it cannot be read
 *
 * Return: the host, or NULL.
 */
struct cm_host *snapshot_load(const char *path, GError **error)
{
	struct text *file = text_read(path, SNAPSHOT_MAX_BYTES, error);
	g_autofree char *text = NULL;
	unsigned int first = 0;

	if (!file)
		return NULL;
	text_strip_escapes(file);
	/* A prompt may stand above it. */
	while (first < file->n_lines && *g_strchug(file->lines[first]) != '{')
		first++;
	text = g_strjoinv("\n", file->lines + first);
	text_free(file);
	return snapshot_parse(path, first + 1, text, error);
}
