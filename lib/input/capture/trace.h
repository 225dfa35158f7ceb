/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The connections in a capture. */
#ifndef CMSTORM_CAPTURE_TRACE_H
#define CMSTORM_CAPTURE_TRACE_H

#include "input/capture/packet.h"

/* Compared as bytes. The active side's ID is the only one that every message carries. */
struct connection_key {
	struct cm_address active;
	struct cm_address passive;
	uint32_t active_id;
};

/* The messages of one kind that a connection had. */
struct sightings {
	uint32_t count;
	int64_t first_us;
	int64_t last_us;
};

/* A further accept of the same REQ. */
struct ghost {
	uint32_t passive_id;
	struct sightings reps;
};

/**
 * struct connection - what was seen of one connection
 * @key: its ends. Without a REQ, the sender of the DREQ stands as the active one.
 * @passive_id: the passive side's communication ID, or 0 while unknown
 * @req: its first REQ; all 0 if it came up before the capture began
 * @sidr: it is a SIDR request, whose messages count as a REQ and a REP or REJ
 * @seen: its messages, less those of ghosts
 * @ghosts: struct ghost, or NULL
 * @asks: its REQs before the first answer
 * @last_ask_us: the last of those
 * @first_wait_us: from its first REQ to the second, or 0
 * @second_wait_us: from the second to the third, or 0 if an MRA came before that
 * @last_wait_us: from the last but one to the last
 * @mras: how many MRAs asked for time to answer the REQ, and the REP
 * @mra_exp: the longest service timeout among each of those
 * @dreqs: how many DREQs the passive side sent, and the active
 * @ghost_reps: REPs of a listener that took the same REQ a second time
 * @rej_reason: of its first REJ
 * @rej_by_active: who sent that
 * @shares_guid: an earlier REQ had the same GUID and QP number, from another address
 */
struct connection {
	struct connection_key key;
	uint32_t passive_id;
	struct cm_packet req;
	bool sidr;
	struct sightings seen[CM_CONNECTION_MESSAGES];
	GArray *ghosts;
	uint32_t asks;
	int64_t last_ask_us;
	int64_t first_wait_us;
	int64_t second_wait_us;
	int64_t last_wait_us;
	uint32_t mras[CM_ABOUT_OTHER];
	uint8_t mra_exp[CM_ABOUT_OTHER];
	uint32_t dreqs[2];
	uint32_t ghost_reps;
	uint16_t rej_reason;
	bool rej_by_active;
	bool shares_guid;
};

/**
 * struct cm_trace - a capture
 * @connections: struct connection, in the order of their first messages; NULL if it is live
 * @by_key: the latest of them for each key
 * @times: when each packet was first seen, by its digest; NULL if it is live
 * @first_psns: each sender's, plus 1, likewise
 * @frames: all frames
 * @messages: the CM messages among them, by kind
 * @cut: frames for QP 1 that were captured too short
 * @copies: messages captured twice, as on a bond and its member
 * @unmatched: messages of connections whose REQ is not in the capture
 * @start_us: the time of the earliest frame
 * @end_us: and of the latest
 * @damage: why the file could not be read to its end, or NULL
 */
struct cm_trace {
	GPtrArray *connections;
	GHashTable *by_key;
	GHashTable *times;
	GHashTable *first_psns;
	uint64_t frames;
	uint64_t messages[CM_MESSAGES];
	uint64_t cut;
	uint64_t copies;
	uint64_t unmatched;
	int64_t start_us;
	int64_t end_us;
	char *damage;
};

bool cm_trace_has_seen(struct cm_trace *trace, const struct cm_packet *packet, int64_t window_us);

struct cm_trace *cm_trace_new_live(void);
void cm_trace_forget(struct cm_trace *trace, struct connection *connection);
void cm_trace_free(struct cm_trace *trace);
struct connection *cm_trace_frame(struct cm_trace *trace, int link_type, int64_t time_us,
				  const uint8_t *frame, size_t length);
struct cm_trace *cm_trace_read(const char *path, GError **error);

#endif /* CMSTORM_CAPTURE_TRACE_H */
