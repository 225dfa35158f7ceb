// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * One packet may be in a capture twice: from a bond and its member, or from both ends, whose
 * clocks differ. A retry has the same MAD as well, but a new packet sequence number (PSN).
 */
#include "input/capture/trace.h"

/* Stands for the first PSN of a sender that has shown a second. Some captures have only 0. */
#define COUNTING GUINT_TO_POINTER(G_MAXUINT)

/* FNV-1a, in 64 bits. */
static uint64_t digest(uint64_t hash, const void *data, size_t size)
{
	for (const uint8_t *byte = data; size--; byte++)
		hash = (hash ^ *byte) * 0x100000001b3;
	return hash;
}

/**
 * cm_trace_has_seen - whether a packet has been seen before
 * @trace: the capture, whose tables get the packet
 * @packet: the packet
 * @window_us: if its sender's PSNs say nothing, the time within which no retry can come
 *
 * Return: true if it is a copy.
 */
bool cm_trace_has_seen(struct cm_trace *trace, const struct cm_packet *packet, int64_t window_us)
{
	const uint64_t fields[] = { packet->psn, packet->tid, packet->message, packet->local_id,
				    packet->remote_id };
	uint64_t from = digest(0xcbf29ce484222325, &packet->source, sizeof(packet->source));
	uint64_t to = digest(from, &packet->destination, sizeof(packet->destination));
	void *sender = GSIZE_TO_POINTER(from), *key = GSIZE_TO_POINTER(digest(to, fields, sizeof(fields)));
	void *psn = GUINT_TO_POINTER(packet->psn + 1), *seen_us;
	void *first_psn = g_hash_table_lookup(trace->first_psns, sender);

	if (!first_psn)
		g_hash_table_insert(trace->first_psns, sender, psn);
	else if (first_psn != psn)
		g_hash_table_insert(trace->first_psns, sender, COUNTING);

	if (g_hash_table_lookup_extended(trace->times, key, NULL, &seen_us) &&
	    ((first_psn && first_psn != psn) ||
	     ABS(packet->time_us - (int64_t)GPOINTER_TO_SIZE(seen_us)) < window_us))
		return true;
	g_hash_table_insert(trace->times, key, GSIZE_TO_POINTER(packet->time_us));
	return false;
}
