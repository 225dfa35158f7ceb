// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "base/text.h"
#include "model/fields.h"
#include "model/host.h"

#define HOST(member) offsetof(struct cm_host, member)
#define PORT(member) offsetof(struct cm_port, member)
#define OPTION(member) offsetof(struct module_option, member)
#define PROCESS(member) offsetof(struct process, member)
#define ID(member) offsetof(struct cm_id, member)

const struct field host_fields[] = {
	{ "hostname", FIELD_TEXT, HOST(hostname) },
	{ "time_s", FIELD_NUMBER, HOST(time_s) },
	{ "kernel", FIELD_TEXT, HOST(release) },
	{ "boot_id", FIELD_TEXT, HOST(boot_id) },
	{}
};

const struct field setup_fields[] = {
	{ "live", FIELD_FLAG, HOST(setup.live) },
	{ "has_core", FIELD_FLAG, HOST(setup.has_core) },
	{ "ofed", FIELD_FLAG, HOST(setup.ofed) },
	{ "system", FIELD_TEXT, HOST(setup.system) },
	{ "storage", FIELD_TEXT, HOST(setup.storage) },
	{ "installed", FIELD_TEXT, HOST(setup.installed) },
	{ "installed_elsewhere", FIELD_FLAG, HOST(setup.installed_elsewhere) },
	{ "refusal", FIELD_TEXT, HOST(setup.refusal) },
	{ "signed_only", FIELD_FLAG, HOST(setup.signed_only) },
	{ "lacks_rdma_cm", FIELD_FLAG, HOST(setup.lacks_rdma_cm) },
	{ "has_cma_timeout", FIELD_FLAG, HOST(setup.has_cma_timeout) },
	{ "max_backlog", FIELD_NUMBER, HOST(max_backlog) },
	{ "recv_queue_size", FIELD_NUMBER, HOST(setup.recv_queue_size) },
	{ "nvme_queues", FIELD_NUMBER, HOST(setup.nvme_queues) },
	{ "has_smc", FIELD_FLAG, HOST(setup.has_smc) },
	{ "smc_send_wr", FIELD_NUMBER, HOST(setup.smc_send_wr) },
	{ "smc_recv_wr", FIELD_NUMBER, HOST(setup.smc_recv_wr) },
	{ "unread", FIELD_TEXTS, HOST(setup.unread) },
	{}
};

const struct field port_fields[] = {
	{ "lid", FIELD_NUMBER, PORT(lid) },
	{ "lmc", FIELD_NUMBER, PORT(lmc) },
	{ "guid", FIELD_TEXT, PORT(guid) },
	{ "node_guid", FIELD_TEXT, PORT(node_guid) },
	{ "addresses", FIELD_TEXTS, PORT(addresses) },
	{ "link_downed", FIELD_NUMBER, PORT(link_downed) },
	{ "interface", FIELD_TEXT, PORT(interface) },
	{ "link_mtu", FIELD_NUMBER, PORT(link_mtu) },
	{ "soft", FIELD_FLAG, PORT(soft) },
	{ "cm_ids", FIELD_NUMBER, PORT(cm_ids) },
	{ "max_mr", FIELD_NUMBER, PORT(max_mr) },
	{ "mr_in_use", FIELD_NUMBER, PORT(mr_in_use) },
	{ "mr_error", FIELD_TEXT, PORT(mr_error) },
	{}
};

const struct field option_fields[] = {
	{ "module", FIELD_TEXT, OPTION(module) },
	{ "name", FIELD_TEXT, OPTION(name) },
	{ "value", FIELD_TEXT, OPTION(value) },
	{ "bare", FIELD_FLAG, OPTION(bare) },
	{ "place", FIELD_TEXT, OPTION(place) },
	{ "ignored", FIELD_FLAG, OPTION(ignored) },
	{ "commented", FIELD_FLAG, OPTION(commented) },
	{}
};

const struct field process_fields[] = {
	{ "pid", FIELD_NUMBER, PROCESS(pid) },
	{ "comm", FIELD_TEXT, PROCESS(comm) },
	{ "rank", FIELD_NUMBER, PROCESS(rank) },
	{ "kernel", FIELD_FLAG, PROCESS(kernel) },
	{ "stopped", FIELD_FLAG, PROCESS(stopped) },
	{}
};

const struct field id_fields[] = {
	{ "device", FIELD_TEXT, ID(device) },
	{ "address", FIELD_TEXT, ID(address) },
	{ "port", FIELD_NUMBER, ID(port) },
	{}
};

const struct field listener_fields[] = {
	{ "unanswered", FIELD_NUMBER, ID(unanswered) },
	{ "queued", FIELD_NUMBER, ID(queued) },
	{ "parked", FIELD_NUMBER, ID(parked) },
	{ "running", FIELD_NUMBER, ID(running) },
	{}
};

const struct field connection_fields[] = {
	{ "device_port", FIELD_NUMBER, ID(device_port) },
	{ "peer", FIELD_TEXT, ID(peer) },
	{ "peer_port", FIELD_NUMBER, ID(peer_port) },
	{ "id", FIELD_NUMBER, ID(number) },
	{ "cm_state", FIELD_TEXT, ID(cm_state) },
	{ "age_ms", FIELD_NUMBER, ID(age_ms) },
	{ "tries", FIELD_NUMBER, ID(tries) },
	{ "mras", FIELD_NUMBER, ID(mras) },
	{}
};

static json_t *texts_json(const GPtrArray *texts)
{
	json_t *list = json_array();

	for (guint i = 0; i < texts->len; i++)
		json_array_append_new(list, json_string(texts->pdata[i]));
	return list;
}

static json_t *value_json(const struct field *field, const void *member)
{
	switch (field->type) {
	case FIELD_TEXT:
		return json_pack("s?", *(char *const *)member);
	case FIELD_TEXTS:
		return texts_json(*(GPtrArray *const *)member);
	case FIELD_NUMBER:
		return *(const int64_t *)member == TREE_ABSENT ? json_null() :
			json_integer(*(const int64_t *)member);
	default:
		return json_boolean(*(const bool *)member);
	}
}

/**
 * fields_write - add a record's fields to an object
 * @object: the object
 * @fields: the record's table
 * @record: the record
 */
void fields_write(json_t *object, const struct field *fields, const void *record)
{
	for (; fields->key; fields++)
		json_object_set_new(object, fields->key,
				    value_json(fields, (const char *)record + fields->offset));
}

static bool read_texts(const json_t *list, GPtrArray *texts)
{
	for (size_t i = 0; i < json_array_size(list); i++) {
		const char *text = json_string_value(json_array_get(list, i));

		if (!text)
			return false;
		g_ptr_array_add(texts, (char *)intern_printable(text));
	}
	return json_is_array(list);
}

static bool read_value(const struct field *field, const json_t *value, void *member)
{
	switch (field->type) {
	case FIELD_TEXT:
		*(const char **)member = intern_printable(json_string_value(value));
		return json_is_string(value);
	case FIELD_TEXTS:
		return read_texts(value, *(GPtrArray **)member);
	case FIELD_NUMBER:
		*(int64_t *)member = json_integer_value(value);
		return json_is_integer(value) && *(int64_t *)member >= -CM_MAX_COUNT &&
		       *(int64_t *)member <= CM_MAX_COUNT;
	default:
		*(bool *)member = json_is_true(value);
		return json_is_boolean(value);
	}
}

/**
 * fields_read - fill a record from an object
 * @object: the object. A key that it lacks leaves the member as it is.
 * @fields: the record's table
 * @record: the record
 *
 * Return: the key whose value is of the wrong kind, or NULL.
 */
const char *fields_read(const json_t *object, const struct field *fields, void *record)
{
	for (; fields->key; fields++) {
		const json_t *value = json_object_get(object, fields->key);

		if (value && !json_is_null(value) &&
		    !read_value(fields, value, (char *)record + fields->offset))
			return fields->key;
	}
	return NULL;
}
