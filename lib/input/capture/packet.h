/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Finds the CM message in a captured frame. */
#ifndef CMSTORM_CAPTURE_PACKET_H
#define CMSTORM_CAPTURE_PACKET_H

#include <netinet/in.h>
#include <stdint.h>

#include "base/error.h"
#include "base/text.h"
#include "model/message.h"

/* The messages that make and end a connection: CM_REQ to CM_DREP. */
#define CM_CONNECTION_MESSAGES (CM_DREP + 1)

#define CM_ADDRESS_TEXT INET6_ADDRSTRLEN

/* Which message an MRA or a REJ is about. */
enum cm_subject {
	CM_ABOUT_REQ,
	CM_ABOUT_REP,
	CM_ABOUT_OTHER,
};

/* Compared as bytes, so it has no padding and its unused bytes are 0. */
struct cm_address {
	enum { ADDRESS_LID, ADDRESS_IPV4, ADDRESS_IPV6 } kind;
	uint8_t bytes[16];
};

/**
 * struct cm_packet - the fields of a CM message that say what became of a connection
 * @time_us: when it was captured
 * @source: its sender; a GID counts as an IPv6 address
 * @destination: its receiver
 * @psn: the packet's sequence number, which a retry does not share
 * @tid: the MAD's transaction ID
 * @message: its kind
 * @local_id: the sender's communication ID
 * @remote_id: the receiver's, or 0
 * @subject: of an MRA or a REJ
 * @reason: of a REJ; of a SIDR REP, its status
 * @timeout_exp: of a REQ, the receiver's time to answer; of an MRA, its service timeout
 * @rep_timeout_exp: of a REQ, the sender's time to answer a REP
 * @ack_timeout_exp: of a REQ, about twice the packet lifetime
 * @retries: of a REQ, how often either side may send again
 * @qpn: of a REQ, the sender's queue pair
 * @guid: of a REQ, its sender's node GUID
 * @service_id: of a REQ
 */
struct cm_packet {
	int64_t time_us;
	struct cm_address source;
	struct cm_address destination;
	uint32_t psn;
	uint64_t tid;
	enum cm_message message;
	uint32_t local_id;
	uint32_t remote_id;
	enum cm_subject subject;
	uint16_t reason;
	uint8_t timeout_exp;
	uint8_t rep_timeout_exp;
	uint8_t ack_timeout_exp;
	uint8_t retries;
	uint32_t qpn;
	uint64_t guid;
	uint64_t service_id;
};

enum cm_decoded {
	DECODED_OTHER,
	DECODED_CUT,	/* addressed to QP 1, and too short to read */
	DECODED_CM,
};

bool cm_link_type_known(int link_type);
enum cm_decoded cm_packet_decode(int link_type, const uint8_t *frame, size_t length,
				 struct cm_packet *packet);
const char *cm_address_text(const struct cm_address *address, char text[CM_ADDRESS_TEXT]);

#endif /* CMSTORM_CAPTURE_PACKET_H */
