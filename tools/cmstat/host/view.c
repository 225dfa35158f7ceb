// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Adds what the patched module lists in debugfs: Documentation/ABI/testing/debugfs-ib_cm. */
#include <inttypes.h>
#include <string.h>

#include "host/ids.h"
#include "input/capture/endpoint.h"

#define VIEW "/sys/kernel/debug/ib_cm/ids"

static const struct {
	const char *name;
	enum cm_id_state state;
} states[] = {
	{ "LISTEN", ID_LISTENING },
	{ "REQ_SENT", ID_CONNECTING }, { "MRA_REQ_RCVD", ID_CONNECTING },
	{ "REQ_RCVD", ID_UNANSWERED }, { "MRA_REQ_SENT", ID_UNANSWERED },
	{ "REP_SENT", ID_ACCEPTED }, { "MRA_REP_RCVD", ID_ACCEPTED },
	{ "REP_RCVD", ID_UNCONFIRMED }, { "MRA_REP_SENT", ID_UNCONFIRMED },
	{ "DREQ_SENT", ID_CLOSING }, { "DREQ_RCVD", ID_CLOSING },
};

/* A line's words have the form of an environment. */
static int64_t number(char **words, const char *key)
{
	const char *value = g_environ_getenv(words, key);

	return value ? (int64_t)g_ascii_strtoull(value, NULL, 0) : TREE_ABSENT;
}

/* What tells an ID from the others, both here and in rdma_cm's list */
static char *key_of(const struct cm_id *id)
{
	if (id->qpn)
		return g_strdup_printf("%s %" PRIu32, id->device, id->qpn);
	return g_strdup_printf("%s %" PRIx64 " %s %" PRId64, id->device, id->service_id,
			       id->peer ?: "", id->peer_port);
}

static void index_ids(GHashTable *by_key, const GPtrArray *ids)
{
	for (guint i = 0; i < ids->len; i++)
		g_hash_table_insert(by_key, key_of(ids->pdata[i]), ids->pdata[i]);
}

static bool read_sender(const char *hex, struct endpoint *sender)
{
	uint8_t header[IP_HEADER_BYTES] = {};
	struct endpoint receiver;

	for (size_t i = 0; hex && i < MIN(strlen(hex) / 2, sizeof(header)); i++)
		header[i] = g_ascii_xdigit_value(hex[2 * i]) * 16 + g_ascii_xdigit_value(hex[2 * i + 1]);
	return endpoints_of_header(header, sender, &receiver);
}

/* rdma_cm has no ID for a request that has not been offered, nor for another consumer's. */
static struct cm_id *find_or_add(struct cm_host *host, GHashTable *by_key, char **words,
				 enum cm_id_state state)
{
	struct cm_id line = { .device = intern_printable(g_environ_getenv(words, "device") ?: ""),
			      .service_id = number(words, "service"),
			      .qpn = MAX(number(words, "qpn"), 0), .peer_port = TREE_ABSENT };
	char address[CM_ADDRESS_TEXT];
	g_autofree char *key = NULL;
	struct endpoint sender;
	struct cm_id *id;

	line.peer = g_environ_getenv(words, "peer");
	if (read_sender(g_environ_getenv(words, "sender"), &sender)) {
		line.peer = cm_address_text(&sender.address, address);
		line.peer_port = sender.port;
	}
	key = key_of(&line);
	id = g_hash_table_lookup(by_key, key);
	if (id)
		return id;
	id = cm_ids_add(state == ID_LISTENING ? host->listeners : host->connections, state);
	id->device = line.device;
	id->service_id = line.service_id;
	id->peer = intern(line.peer);
	id->peer_port = line.peer_port;
	/* Only the kernel can use ib_cm without rdma_cm. */
	id->process.kernel = service_port(line.service_id) < 0;
	if (!id->process.kernel && (state == ID_LISTENING || state == ID_UNANSWERED))
		id->port = service_port(line.service_id);
	return id;
}

static void read_line(struct cm_host *host, GHashTable *by_key, const char *line)
{
	g_auto(GStrv) words = g_strsplit(line, " ", -1);

	for (size_t i = 0; i < G_N_ELEMENTS(states); i++) {
		struct cm_id *id;

		if (g_strcmp0(g_environ_getenv(words, "state"), states[i].name))
			continue;
		id = find_or_add(host, by_key, words, states[i].state);
		id->state = states[i].state;
		id->cm_state = states[i].name;
		id->age_ms = number(words, "age_ms");
		id->tries = number(words, "tries");
		id->mras = number(words, "mras");
		id->queued = number(words, "queued");
		id->parked = number(words, "parked");
		id->running = number(words, "running");
	}
}

/**
 * view_read - add the patched module's view to a host's IDs
 * @host: has those of rdma_cm
 *
 * Return: false if there is none. It takes root, and does not name a REQ's sender with auto_mra=N.
 */
bool view_read(struct cm_host *host)
{
	g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autofree char *text = NULL;
	char *rest;

	if (host->parameter[CM_PARAM_AUTO_MRA] != 1 || !g_file_get_contents(VIEW, &text, NULL, NULL))
		return false;
	index_ids(by_key, host->listeners);
	index_ids(by_key, host->connections);
	for (rest = text; rest;)
		read_line(host, by_key, strsep(&rest, "\n"));
	return true;
}
