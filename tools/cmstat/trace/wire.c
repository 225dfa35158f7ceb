// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Only the driver knows where a MAD is sent. But a REQ names both ends, an answer goes back the
 * way that its message came, and any other message follows its address handle in the same thread.
 * Likewise no completion has the port's own LID, but each REQ has.
 */
#include <string.h>

#include "input/capture/endpoint.h"
#include "input/capture/frame.h"
#include "trace/wire.h"

/* Senders are kept in two generations of this size. */
#define MOST_SENDERS 65536
#define HANDLE_SLOTS 256
#define HANDLE_LIFE_US 100000

#define PERMISSIVE_LID 0xffff

/* In the kernel's ib_verbs.h */
#define IB_WC_WITH_SMAC (1 << 4)
#define IB_WC_WITH_NETWORK_HDR_TYPE (1 << 6)
enum { RDMA_AH_ATTR_TYPE_IB = 1, RDMA_AH_ATTR_TYPE_ROCE, RDMA_AH_ATTR_TYPE_OPA };

/* Compared as bytes. An ID of this host is unique without a TID. */
struct sender_key {
	uint64_t tid;
	uint32_t id;
	uint32_t ours;
};

struct sender {
	struct sender_key key;
	struct cm_route route;
	uint16_t copies[CM_MESSAGES];
};

/**
 * struct wire - what tells the addresses
 * @senders: struct sender, the newer generation and the older
 * @lids: the last LID that a REQ had for each MAD agent
 * @only_lid: the LID of the host's one InfiniBand port, or 0
 * @handles: the last EVENT_HANDLE of each thread, by a hash
 */
struct wire {
	GHashTable *senders[2];
	GHashTable *lids;
	uint16_t only_lid;
	struct event handles[HANDLE_SLOTS];
};

static guint hash_sender(const void *key)
{
	return bytes_hash(key, sizeof(struct sender_key));
}

static gboolean equal_senders(const void *a, const void *b)
{
	return !memcmp(a, b, sizeof(struct sender_key));
}

/**
 * wire_new - begin
 * @only_lid: the LID of the host's InfiniBand port; 0 unless it has just one
 *
 * Return: the state, for wire_free().
 */
struct wire *wire_new(uint16_t only_lid)
{
	struct wire *wire = g_new0(struct wire, 1);

	for (size_t i = 0; i < G_N_ELEMENTS(wire->senders); i++)
		wire->senders[i] = g_hash_table_new_full(hash_sender, equal_senders, g_free, NULL);
	wire->lids = g_hash_table_new(NULL, NULL);
	wire->only_lid = only_lid;
	return wire;
}

/**
 * wire_free - release the state
 * @wire: the state
 */
void wire_free(struct wire *wire)
{
	g_hash_table_unref(wire->senders[0]);
	g_hash_table_unref(wire->senders[1]);
	g_hash_table_unref(wire->lids);
	g_free(wire);
}

static struct sender_key key_of(const uint8_t *mad, uint32_t id, bool ours)
{
	return (struct sender_key){ ours && id ? 0 : big_endian(mad + MAD_TID, 8), id, ours };
}

static const struct sender *find(const struct wire *wire, struct sender_key key)
{
	return g_hash_table_lookup(wire->senders[0], &key) ?: g_hash_table_lookup(wire->senders[1], &key);
}

/* Returns the message's PSN. */
static uint32_t remember(struct wire *wire, struct sender_key key, const struct wire_message *message)
{
	const struct sender *known = find(wire, key);
	struct sender *sender = g_new(struct sender, 1);
	GHashTable *older = wire->senders[1];

	*sender = known ? *known : (struct sender){ .key = key };
	sender->route = message->route;
	if (g_hash_table_size(wire->senders[0]) == MOST_SENDERS) {
		g_hash_table_remove_all(older);
		wire->senders[1] = wire->senders[0];
		wire->senders[0] = older;
	}
	g_hash_table_add(wire->senders[0], sender);
	return sender->copies[message->kind]++;
}

static struct cm_address own_lid(const struct wire *wire, const struct event_message *message)
{
	void *lid = g_hash_table_lookup(wire->lids, GSIZE_TO_POINTER(message->agent));

	return cm_address_of_lid(lid ? GPOINTER_TO_UINT(lid) : wire->only_lid);
}

/* Returns false if the REQ has no LID there, as on RoCE. */
static bool learn_lid(struct wire *wire, const struct event_message *req, int offset)
{
	unsigned int lid = big_endian(req->mad + offset, 2);

	if (!lid || lid == PERMISSIVE_LID)
		return false;
	g_hash_table_insert(wire->lids, GSIZE_TO_POINTER(req->agent), GUINT_TO_POINTER(lid));
	return true;
}

static struct cm_route route_of_req(struct wire *wire, const struct event_message *req)
{
	if (learn_lid(wire, req, MAD_REQ_LOCAL_LID))
		return (struct cm_route){ own_lid(wire, req),
					  cm_address_of_lid(big_endian(req->mad + MAD_REQ_REMOTE_LID, 2)) };
	return (struct cm_route){ cm_address_of_gid(req->mad + MAD_REQ_LOCAL_GID),
				  cm_address_of_gid(req->mad + MAD_REQ_REMOTE_GID) };
}

static struct cm_route route_of_sent(struct wire *wire, const struct event *event,
				     const struct wire_message *message, uint32_t remote_id)
{
	const struct sender *asker = find(wire, key_of(event->message.mad, remote_id, false));
	const struct sender *own = find(wire, key_of(event->message.mad, message->local_id, true));
	struct event *last = &wire->handles[event->thread % HANDLE_SLOTS];
	bool fresh = last->thread == event->thread && event->time_us - last->time_us < HANDLE_LIFE_US;

	last->time_us = 0;
	if (message->kind == CM_REQ)
		return route_of_req(wire, &event->message);
	if (asker && remote_id)
		return (struct cm_route){ asker->route.destination, asker->route.source };
	if (own)
		return own->route;
	if (fresh && last->handle.type == RDMA_AH_ATTR_TYPE_ROCE)
		return (struct cm_route){ cm_address_of_gid(last->handle.sgid),
					  cm_address_of_gid(last->handle.dgid) };
	if (fresh && (last->handle.type == RDMA_AH_ATTR_TYPE_IB || last->handle.type == RDMA_AH_ATTR_TYPE_OPA))
		return (struct cm_route){ own_lid(wire, &event->message), cm_address_of_lid(last->handle.dlid) };
	return (struct cm_route){};
}

/* RoCE over IPv4 fills only the second half of the GRH. The checksum tells, as in the kernel. */
static struct cm_route route_of_grh(const uint8_t grh[40])
{
	const uint8_t *ipv4 = grh + 20;

	if (*ipv4 == 0x45 && (*grh >> 4 != 6 || !ipv4_checksum(ipv4)))
		return (struct cm_route){ cm_address_of_ipv4(ipv4 + 12), cm_address_of_ipv4(ipv4 + 16) };
	return (struct cm_route){ cm_address_of_gid(grh + 8), cm_address_of_gid(grh + 24) };
}

static struct cm_route route_of_received(struct wire *wire, const struct event_message *received,
					 enum cm_message kind, uint32_t remote_id)
{
	const struct sender *own = remote_id ? find(wire, key_of(received->mad, remote_id, true)) : NULL;

	if (!received->slid || received->wc_flags & (IB_WC_WITH_SMAC | IB_WC_WITH_NETWORK_HDR_TYPE))
		return route_of_grh(received->grh);
	if (kind == CM_REQ)
		learn_lid(wire, received, MAD_REQ_REMOTE_LID);
	return (struct cm_route){ cm_address_of_lid(received->slid),
				  own && own->route.source.kind == ADDRESS_LID ? own->route.source :
										 own_lid(wire, received) };
}

/**
 * wire_take - take in an event
 * @wire: the state
 * @event: EVENT_SENT, EVENT_RECEIVED or EVENT_HANDLE
 * @message: gets the message, if it is one
 *
 * Return: true if it is.
 */
bool wire_take(struct wire *wire, const struct event *event, struct wire_message *message)
{
	const uint8_t *mad = event->message.mad;
	uint64_t kind = big_endian(mad + MAD_ATTRIBUTE, 2) - UMAD_CM_ATTR_REQ;
	uint32_t first = big_endian(mad + MAD_LOCAL_ID, 4), remote_id = big_endian(mad + MAD_REMOTE_ID, 4);
	bool sent = event->kind == EVENT_SENT;
	const struct sender *own;

	if (event->kind == EVENT_HANDLE)
		wire->handles[event->thread % HANDLE_SLOTS] = *event;
	if (event->kind == EVENT_HANDLE || mad[1] != UMAD_CLASS_CM || kind >= CM_MESSAGES)
		return false;
	*message = (struct wire_message){ kind, .local_id = kind == CM_SIDR_REP ? 0 : first };
	if (kind == CM_SIDR_REP)
		remote_id = first;
	else if (kind == CM_REQ || kind == CM_SIDR_REQ)
		remote_id = 0;

	own = find(wire, key_of(mad, message->local_id, true));
	message->route = sent ? route_of_sent(wire, event, message, remote_id) :
				route_of_received(wire, &event->message, kind, remote_id);
	message->looped = !sent && own &&
			  !memcmp(&own->route.source, &message->route.source, sizeof(own->route.source));
	message->psn = remember(wire, key_of(mad, message->local_id, sent), message);
	return true;
}
