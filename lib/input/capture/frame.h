/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The headers in front of a packet's BTH. */
#ifndef CMSTORM_CAPTURE_FRAME_H
#define CMSTORM_CAPTURE_FRAME_H

#include "input/capture/packet.h"

struct cursor {
	const uint8_t *at;
	size_t left;
};

/* The next @bytes, or NULL if the frame ends first. */
static inline const uint8_t *take(struct cursor *cursor, size_t bytes)
{
	const uint8_t *start = cursor->at;

	if (bytes > cursor->left)
		return NULL;
	cursor->at += bytes;
	cursor->left -= bytes;
	return start;
}

static inline uint64_t big_endian(const uint8_t *field, int bytes)
{
	uint64_t value = 0;

	while (bytes--)
		value = value << 8 | *field++;
	return value;
}

/* For a key that is compared as bytes */
static inline guint bytes_hash(const void *key, size_t bytes)
{
	guint hash = 0;

	for (const uint8_t *byte = key; bytes--; byte++)
		hash = hash * 257 + *byte;
	return hash;
}

bool frame_peel(int link_type, struct cursor *cursor, struct cm_packet *packet);

#endif /* CMSTORM_CAPTURE_FRAME_H */
