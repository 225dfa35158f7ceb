// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Reads a capture, and sorts its CM messages by connection. */
#include <errno.h>
#include <string.h>

#include <pcap/pcap.h>
#include <rdma/iba_time.h>

#include "input/capture/frame.h"
#include "input/capture/trace.h"

/* No retry comes this soon: the least timeout is 1 ms. */
#define COPY_WINDOW_US 500

/* A REQ comes 16 times. Past this, each ghost takes the place of the one before. */
#define MOST_GHOSTS 64

/* Past the year 30000; it keeps a damaged time from overflowing. */
#define MAX_SECONDS (1LL << 40)

static guint hash_key(const void *data)
{
	return bytes_hash(data, sizeof(struct connection_key));
}

static gboolean equal_keys(const void *a, const void *b)
{
	return !memcmp(a, b, sizeof(struct connection_key));
}

static void free_connection(void *data)
{
	struct connection *connection = data;

	if (connection->ghosts)
		g_array_unref(connection->ghosts);
	g_free(connection);
}

/**
 * cm_trace_new_live - begin a capture that has no end, and no frame twice
 *
 * Return: one that keeps no list. Each of its connections is for cm_trace_forget().
 */
struct cm_trace *cm_trace_new_live(void)
{
	struct cm_trace *trace = g_new0(struct cm_trace, 1);

	trace->by_key = g_hash_table_new(hash_key, equal_keys);
	return trace;
}

/**
 * cm_trace_forget - release a connection
 * @trace: from cm_trace_new_live()
 * @connection: from cm_trace_frame()
 */
void cm_trace_forget(struct cm_trace *trace, struct connection *connection)
{
	if (g_hash_table_lookup(trace->by_key, &connection->key) == connection)
		g_hash_table_remove(trace->by_key, &connection->key);
	free_connection(connection);
}

/**
 * cm_trace_free - release a capture
 * @trace: the capture
 */
void cm_trace_free(struct cm_trace *trace)
{
	g_hash_table_unref(trace->by_key);
	g_clear_pointer(&trace->connections, g_ptr_array_unref);
	g_clear_pointer(&trace->times, g_hash_table_unref);
	g_clear_pointer(&trace->first_psns, g_hash_table_unref);
	g_free(trace->damage);
	g_free(trace);
}

static struct connection_key key_of(const struct cm_packet *packet, bool from_active)
{
	if (from_active)
		return (struct connection_key){ packet->source, packet->destination,
						packet->local_id };
	return (struct connection_key){ packet->destination, packet->source, packet->remote_id };
}

static struct connection *lookup(const struct cm_trace *trace, const struct cm_packet *packet,
				 bool from_active)
{
	struct connection_key key = key_of(packet, from_active);

	return g_hash_table_lookup(trace->by_key, &key);
}

static struct connection *begin_connection(struct cm_trace *trace, const struct cm_packet *packet)
{
	struct connection *connection = g_new0(struct connection, 1);

	connection->key = key_of(packet, true);
	connection->passive_id = packet->remote_id;
	if (packet->message == CM_REQ)
		connection->req = *packet;
	if (trace->connections)
		g_ptr_array_add(trace->connections, connection);
	g_hash_table_replace(trace->by_key, &connection->key, connection);
	return connection;
}

/* How well a REJ, DREQ or DREP fits a connection: two hosts may pick the same IDs. */
static int fit(const struct connection *connection, const struct cm_packet *packet,
	       uint32_t passive_id)
{
	if (!connection)
		return 0;
	return 1 + 2 * (passive_id && passive_id == connection->passive_id) +
	       (packet->tid == connection->req.tid);
}

static bool is_from_active(const struct cm_trace *trace, const struct cm_packet *packet)
{
	switch (packet->message) {
	case CM_REQ:
	case CM_RTU:
		return true;
	case CM_REP:
		return false;
	case CM_MRA:
		return packet->subject == CM_ABOUT_REP;
	default:
		return fit(lookup(trace, packet, true), packet, packet->remote_id) >
		       fit(lookup(trace, packet, false), packet, packet->local_id);
	}
}

/* A host that has rebooted may use an ID again. */
static bool is_retry(const struct connection *connection, const struct cm_packet *req)
{
	return connection->seen[CM_REQ].count && connection->req.tid == req->tid &&
	       connection->req.qpn == req->qpn;
}

static void sight(struct sightings *seen, int64_t time_us)
{
	if (!seen->count++)
		seen->first_us = time_us;
	seen->last_us = time_us;
}

static void time_req(struct connection *connection, int64_t time_us)
{
	const struct sightings *seen = connection->seen;

	if (seen[CM_REQ].count)
		connection->last_wait_us = time_us - seen[CM_REQ].last_us;
	if (seen[CM_REQ].count == 1)
		connection->first_wait_us = connection->last_wait_us;
	if (seen[CM_REQ].count == 2 && !seen[CM_MRA].count)
		connection->second_wait_us = connection->last_wait_us;
	if (!seen[CM_REP].count && !seen[CM_REJ].count) {
		connection->asks++;
		connection->last_ask_us = time_us;
	}
}

static void record(struct connection *connection, const struct cm_packet *packet, bool from_active)
{
	struct sightings *seen = &connection->seen[packet->message];

	if (packet->message == CM_REQ)
		time_req(connection, packet->time_us);
	if (packet->message == CM_REP && !seen->count)
		connection->passive_id = packet->local_id;
	if (packet->message == CM_MRA && packet->subject != CM_ABOUT_OTHER) {
		uint8_t *longest = &connection->mra_exp[packet->subject];

		connection->mras[packet->subject]++;
		*longest = MAX(*longest, packet->timeout_exp);
	}
	if (packet->message == CM_DREQ)
		connection->dreqs[from_active]++;
	if (packet->message == CM_REJ && !seen->count) {
		connection->rej_reason = packet->reason;
		connection->rej_by_active = from_active;
	}
	sight(seen, packet->time_us);
}

static struct ghost *find_ghost(struct connection *connection, uint32_t passive_id)
{
	struct ghost ghost = { passive_id, {} };

	if (!connection->ghosts)
		connection->ghosts = g_array_new(false, false, sizeof(ghost));
	for (guint i = 0; i < connection->ghosts->len; i++)
		if (g_array_index(connection->ghosts, struct ghost, i).passive_id == passive_id)
			return &g_array_index(connection->ghosts, struct ghost, i);
	g_array_set_size(connection->ghosts, MIN(connection->ghosts->len, MOST_GHOSTS));
	g_array_append_val(connection->ghosts, ghost);
	return &g_array_index(connection->ghosts, struct ghost, connection->ghosts->len - 1);
}

/* The accept that counts is the one that the active side answers, which need not be the first. */
static void adopt_ghost(struct connection *connection, uint32_t passive_id)
{
	struct ghost *ghost = find_ghost(connection, passive_id);
	const struct ghost first = { connection->passive_id, connection->seen[CM_REP] };

	connection->ghost_reps += first.reps.count - ghost->reps.count;
	connection->passive_id = passive_id;
	connection->seen[CM_REP] = ghost->reps;
	connection->seen[CM_REJ] = (struct sightings){};
	*ghost = first;
}

static int64_t copy_window_us(const struct connection *connection, const struct cm_packet *packet)
{
	bool timed = packet->message == CM_REQ || packet->message == CM_REP || packet->message == CM_DREQ;
	int exp = connection ? MIN(connection->req.timeout_exp, connection->req.rep_timeout_exp) : 0;

	return timed && exp ? iba_time_to_ms(exp) * 1000LL / 2 : COPY_WINDOW_US;
}

static struct connection *follow(struct cm_trace *trace, const struct cm_packet *packet)
{
	bool from_active = is_from_active(trace, packet);
	struct connection *connection = lookup(trace, packet, from_active);
	uint32_t passive_id = from_active ? packet->remote_id : packet->local_id;

	if (trace->times && cm_trace_has_seen(trace, packet, copy_window_us(connection, packet))) {
		trace->copies++;
		return connection;
	}
	if (packet->message == CM_REQ ? !connection || !is_retry(connection, packet) :
					packet->message == CM_DREQ && !connection) {
		connection = begin_connection(trace, packet);
		record(connection, packet, true);
	} else if (!connection) {
		trace->unmatched++;
	} else if (!passive_id || !connection->passive_id || passive_id == connection->passive_id) {
		record(connection, packet, from_active);
	} else if (from_active && !connection->seen[CM_RTU].count && !connection->mras[CM_ABOUT_REP]) {
		adopt_ghost(connection, passive_id);
		record(connection, packet, true);
	} else if (packet->message == CM_REP) {
		sight(&find_ghost(connection, passive_id)->reps, packet->time_us);
		connection->ghost_reps++;
	}
	return connection;
}

static struct connection *follow_sidr(struct cm_trace *trace, struct cm_packet *packet)
{
	bool request = packet->message == CM_SIDR_REQ;
	struct connection *connection;

	packet->message = request ? CM_REQ : packet->reason ? CM_REJ : CM_REP;
	connection = follow(trace, packet);
	if (connection && request)
		connection->sidr = true;
	return connection;
}

/**
 * cm_trace_frame - take in the next frame
 * @trace: the capture
 * @link_type: libpcap's DLT_ number
 * @time_us: when the frame was captured
 * @frame: its bytes
 * @length: how many were captured
 *
 * Return: the connection that it belongs to, or NULL.
 */
struct connection *cm_trace_frame(struct cm_trace *trace, int link_type, int64_t time_us,
				  const uint8_t *frame, size_t length)
{
	struct cm_packet packet;
	enum cm_decoded decoded = cm_packet_decode(link_type, frame, length, &packet);

	trace->start_us = trace->frames++ ? MIN(trace->start_us, time_us) : time_us;
	trace->end_us = MAX(trace->end_us, time_us);
	trace->cut += decoded == DECODED_CUT;
	if (decoded != DECODED_CM)
		return NULL;
	packet.time_us = time_us;
	trace->messages[packet.message]++;
	return packet.message >= CM_SIDR_REQ ? follow_sidr(trace, &packet) : follow(trace, &packet);
}

static pcap_t *open_capture(const char *path, GError **error)
{
	FILE *file = strcmp(path, "-") ? fopen(path, "rbe") : stdin;
	char message[PCAP_ERRBUF_SIZE];
	const char *name;
	pcap_t *pcap;

	if (!file) {
		error_refuse(error, "%s: %s", path, g_strerror(errno));
		return NULL;
	}
	pcap = pcap_fopen_offline(file, message);
	if (!pcap) {
		g_autofree char *quoted = g_shell_quote(path);

		error_refuse(error,
			     "%s: not a pcap or pcapng file (%s). If gzip has packed it, give \"-\" as the file, after: zcat <%s |",
			     path, message, quoted);
		fclose(file);
		return NULL;
	}
	if (cm_link_type_known(pcap_datalink(pcap)))
		return pcap;

	name = pcap_datalink_val_to_description_or_dlt(pcap_datalink(pcap));
	error_refuse(error, "%s: holds %s frames, not InfiniBand or RoCE", path, name);
	pcap_close(pcap);
	return NULL;
}

/* libpcap reads a pcapng only while its interfaces are alike. */
static char *describe_damage(const char *message, const char *path)
{
	g_autofree char *quoted = g_shell_quote(path);
	g_autofree char *text = NULL;

	if (strstr(message, "snapshot length") && strstr(message, "different"))
		text = g_strdup_printf("%s (try: editcap -F pcap %s - | cmstat capture -)", message,
				       quoted);
	else if (strstr(message, "different from the type"))
		text = g_strdup_printf("%s (capture on one interface, or on \"any\")", message);
	return text_printable(text ?: message);
}

/* One host may have several addresses, but it uses a QP number for one connection at a time. */
static void find_shared_guids(const struct cm_trace *trace)
{
	g_autoptr(GHashTable) last = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (guint i = 0; i < trace->connections->len; i++) {
		struct connection *connection = trace->connections->pdata[i];
		char *key = g_strdup_printf("%" G_GUINT64_FORMAT " %u", connection->req.guid,
					    connection->req.qpn);
		const struct connection *other = g_hash_table_lookup(last, key);

		connection->shares_guid = other && memcmp(&other->key.active, &connection->key.active,
							  sizeof(other->key.active)) != 0;
		g_hash_table_insert(last, key, connection);
	}
}

/**
 * cm_trace_read - read a pcap or pcapng file
 * @path: the file, or "-" for standard input
 * @error: why nothing of it can be read
 *
 * Return: the capture, up to any damage; or NULL.
 */
struct cm_trace *cm_trace_read(const char *path, GError **error)
{
	pcap_t *pcap = open_capture(path, error);
	struct pcap_pkthdr *header;
	struct cm_trace *trace;
	const uint8_t *frame;
	int status;

	if (!pcap)
		return NULL;
	trace = cm_trace_new_live();
	trace->connections = g_ptr_array_new_with_free_func(free_connection);
	trace->times = g_hash_table_new(NULL, NULL);
	trace->first_psns = g_hash_table_new(NULL, NULL);
	while ((status = pcap_next_ex(pcap, &header, &frame)) == 1) {
		int64_t seconds = CLAMP((int64_t)header->ts.tv_sec, 0, MAX_SECONDS);

		cm_trace_frame(trace, pcap_datalink(pcap),
			       seconds * G_USEC_PER_SEC + header->ts.tv_usec, frame,
			       header->caplen);
	}
	if (status == PCAP_ERROR)
		trace->damage = describe_damage(pcap_geterr(pcap), path);
	find_shared_guids(trace);
	pcap_close(pcap);
	return trace;
}
