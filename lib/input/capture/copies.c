// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * One packet may be in a capture twice: from a bond and its member, or from both ends, whose
 * clocks differ. A retry has the same MAD as well, but a new packet sequence number (PSN).
 */
#include "input/capture/trace.h"

/**
 * struct copies - the packets so far, each table by a digest
 * @times: when each packet was first seen
 * @first_psns: each sender's, plus 1
 * @counting: the senders that have shown a second PSN. Some captures have only 0.
 */
struct copies {
	GHashTable *times;
	GHashTable *first_psns;
	GHashTable *counting;
};

/**
 * copies_new - begin a capture
 *
 * Return: the tables, for copies_free().
 */
struct copies *copies_new(void)
{
	struct copies *copies = g_new(struct copies, 1);

	*copies = (struct copies){ g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
				   g_hash_table_new(NULL, NULL) };
	return copies;
}

/**
 * copies_free - release the tables
 * @copies: the tables
 */
void copies_free(struct copies *copies)
{
	g_hash_table_unref(copies->times);
	g_hash_table_unref(copies->first_psns);
	g_hash_table_unref(copies->counting);
	g_free(copies);
}

/* FNV-1a, in 64 bits. */
static uint64_t digest(uint64_t hash, const void *data, size_t size)
{
	for (const uint8_t *byte = data; size--; byte++)
		hash = (hash ^ *byte) * 0x100000001b3;
	return hash;
}

/**
 * copies_has - whether a packet has been seen before
 * @copies: the tables, which get the packet
 * @packet: the packet
 * @window_us: if its sender's PSNs say nothing, the time within which no retry can come
 *
 * Return: true if it is a copy.
 */
bool copies_has(struct copies *copies, const struct cm_packet *packet, int64_t window_us)
{
	const uint64_t fields[] = { packet->psn, packet->tid, packet->message, packet->local_id,
				    packet->remote_id };
	uint64_t from = digest(0xcbf29ce484222325, &packet->source, sizeof(packet->source));
	uint64_t to = digest(from, &packet->destination, sizeof(packet->destination));
	void *sender = GSIZE_TO_POINTER(from), *key = GSIZE_TO_POINTER(digest(to, fields, sizeof(fields)));
	void *psn = GUINT_TO_POINTER(packet->psn + 1), *seen_us;

	if (!g_hash_table_contains(copies->first_psns, sender))
		g_hash_table_insert(copies->first_psns, sender, psn);
	else if (g_hash_table_lookup(copies->first_psns, sender) != psn)
		g_hash_table_add(copies->counting, sender);

	if (g_hash_table_lookup_extended(copies->times, key, NULL, &seen_us) &&
	    (g_hash_table_contains(copies->counting, sender) ||
	     ABS(packet->time_us - (int64_t)GPOINTER_TO_SIZE(seen_us)) < window_us))
		return true;
	g_hash_table_insert(copies->times, key, GSIZE_TO_POINTER(packet->time_us));
	return false;
}
