// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Reads a packet's BTH, DETH and MAD. Offsets in a message are those of ibta_vol1_c12.h. */
#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

#include <rdma/iba_time.h>

#include "input/capture/frame.h"
#include "model/frame.h"
#include "model/timeouts.h"

#define MAD_HEADER_BYTES 24

/* How much of a message's data is read. */
#define REQ_BYTES 96
#define SIDR_REQ_BYTES 16
#define OTHER_BYTES 12

/* A SIDR REQ says nothing of its sender's timeout and retries, so these are rdma_cm's. */
static void read_sidr_fields(const uint8_t *data, struct cm_packet *packet)
{
	if (packet->message == CM_SIDR_REP) {
		packet->remote_id = big_endian(data, 4);
		packet->reason = data[4];
		return;
	}
	packet->local_id = big_endian(data, 4);
	packet->service_id = big_endian(data + 8, 8);
	packet->timeout_exp = RDMA_CM_TIMEOUT_EXP;
	packet->retries = IBA_CM_MAX_RETRIES;
}

static void read_fields(const uint8_t *data, struct cm_packet *packet)
{
	packet->local_id = big_endian(data, 4);
	if (packet->message == CM_REQ) {
		packet->service_id = big_endian(data + 8, 8);
		packet->guid = big_endian(data + 16, 8);
		packet->qpn = big_endian(data + 32, 3);
		packet->timeout_exp = data[43] >> 3;
		packet->rep_timeout_exp = data[47] >> 3;
		packet->retries = data[51] >> 4;
		packet->ack_timeout_exp = data[95] >> 3;
		return;
	}
	packet->remote_id = big_endian(data + 4, 4);
	if (packet->message == CM_MRA || packet->message == CM_REJ)
		packet->subject = MIN(data[8] >> 6, CM_ABOUT_OTHER);
	if (packet->message == CM_MRA)
		packet->timeout_exp = data[9] >> 3;
	if (packet->message == CM_REJ)
		packet->reason = big_endian(data + 10, 2);
}

/**
 * cm_packet_decode - read a frame
 * @link_type: libpcap's DLT_ number
 * @frame: the captured bytes
 * @length: how many there are
 * @packet: gets all but its time, if the frame is a message of a connection
 *
 * Return: what the frame is.
 */
enum cm_decoded cm_packet_decode(int link_type, const uint8_t *frame, size_t length,
				 struct cm_packet *packet)
{
	struct cursor cursor = { frame, length };
	const uint8_t *bth, *mad, *data;
	uint64_t attribute;

	memset(packet, 0, sizeof(*packet));
	if (!frame_peel(link_type, &cursor, packet))
		return DECODED_OTHER;
	bth = take(&cursor, BTH_BYTES);
	if (!bth || bth[0] != UD_SEND_ONLY || big_endian(bth + 5, 3) != GSI_QPN)
		return DECODED_OTHER;
	mad = take(&cursor, DETH_BYTES) ? take(&cursor, MAD_HEADER_BYTES) : NULL;
	if (!mad)
		return DECODED_CUT;
	attribute = big_endian(mad + MAD_ATTRIBUTE, 2);
	if (mad[1] != UMAD_CLASS_CM || attribute < UMAD_CM_ATTR_REQ ||
	    attribute > UMAD_CM_ATTR_REQ + CM_SIDR_REP)
		return DECODED_OTHER;

	packet->message = attribute - UMAD_CM_ATTR_REQ;
	packet->psn = big_endian(bth + 9, 3);
	packet->tid = big_endian(mad + MAD_TID, 8);
	data = take(&cursor, packet->message == CM_REQ ? REQ_BYTES :
			     packet->message == CM_SIDR_REQ ? SIDR_REQ_BYTES : OTHER_BYTES);
	if (!data)
		return DECODED_CUT;
	if (packet->message >= CM_SIDR_REQ)
		read_sidr_fields(data, packet);
	else
		read_fields(data, packet);
	return DECODED_CM;
}

/**
 * cm_address_text - write an address as people know it
 * @address: the address
 * @text: room for it
 *
 * Return: @text.
 */
const char *cm_address_text(const struct cm_address *address, char text[CM_ADDRESS_TEXT])
{
	if (address->kind == ADDRESS_LID)
		snprintf(text, CM_ADDRESS_TEXT, "lid:%u",
			 (unsigned int)big_endian(address->bytes, 2));
	else
		inet_ntop(address->kind == ADDRESS_IPV4 ? AF_INET : AF_INET6, address->bytes, text,
			  CM_ADDRESS_TEXT);
	return text;
}
