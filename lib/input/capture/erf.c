// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Wireshark reads InfiniBand inside Endace's ERF records, as ibdump writes them, and Ethernet too.
 * The MAD and the addresses are the caller's. The other headers are those of a UD send from QP1
 * to QP1, on InfiniBand or RoCE v2, and the MAC addresses and CRCs are left zero.
 */
#include <string.h>

#include <linux/if_ether.h>

#include "base/value.h"
#include "input/capture/erf.h"

#define DEFAULT_PKEY 0xffff
#define PSN_MASK 0xffffff
#define HOP_LIMIT 64

/* Appends a big-endian number. */
static void put(struct erf_frame *frame, uint64_t value, int bytes)
{
	while (bytes--)
		frame->bytes[frame->length++] = value >> 8 * bytes;
}

static void put_bytes(struct erf_frame *frame, const void *bytes, size_t count)
{
	memcpy(frame->bytes + frame->length, bytes, count);
	frame->length += count;
}

/**
 * ipv4_checksum - the checksum of an IPv4 header that has no options
 * @header: the header
 *
 * Return: what its field is to hold if that is 0; and 0 if it holds that.
 */
uint16_t ipv4_checksum(const uint8_t header[20])
{
	uint32_t sum = 0;

	for (int i = 0; i < IPV4_BYTES; i += 2)
		sum += header[i] << 8 | header[i + 1];
	sum = (sum & 0xffff) + (sum >> 16);
	return ~(sum + (sum >> 16));
}

static void put_lrh(struct erf_frame *frame, const struct cm_route *route)
{
	put(frame, LNH_LOCAL, 2);
	put_bytes(frame, route->destination.bytes, 2);
	put(frame, (LRH_BYTES + TRANSPORT_BYTES) / 4, 2);
	put_bytes(frame, route->source.bytes, 2);
}

static void put_roce(struct erf_frame *frame, const struct cm_route *route)
{
	bool ipv4 = route->source.kind == ADDRESS_IPV4;
	uint8_t *ip;

	frame->length += ERF_ETHERNET_PAD + 2 * ETH_ALEN;
	put(frame, ipv4 ? ETH_P_IP : ETH_P_IPV6, 2);
	ip = frame->bytes + frame->length;
	if (ipv4) {
		put(frame, 0x45000000 | (IPV4_BYTES + UDP_BYTES + TRANSPORT_BYTES), 4);
		put(frame, HOP_LIMIT << 24 | IPPROTO_UDP << 16, 8);
	} else {
		put(frame, 0x60000000, 4);
		put(frame, (UDP_BYTES + TRANSPORT_BYTES) << 16 | IPPROTO_UDP << 8 | HOP_LIMIT, 4);
	}
	put_bytes(frame, route->source.bytes, ipv4 ? 4 : 16);
	put_bytes(frame, route->destination.bytes, ipv4 ? 4 : 16);
	if (ipv4)
		memcpy(ip + 10, &(uint16_t){ GUINT16_TO_BE(ipv4_checksum(ip)) }, 2);
	put(frame, (uint32_t)ROCE_V2_PORT << 16 | ROCE_V2_PORT, 4);
	put(frame, (UDP_BYTES + TRANSPORT_BYTES) << 16, 4);
}

/**
 * erf_frame_build - put a MAD into a frame
 * @frame: gets it
 * @time_ns: when it was seen
 * @route: LIDs give a frame of InfiniBand, and other addresses one of RoCE
 * @psn: its sequence number, which tells a retry from a second sighting
 * @mad: the MAD
 */
void erf_frame_build(struct erf_frame *frame, uint64_t time_ns, const struct cm_route *route,
		     uint32_t psn, const uint8_t mad[MAD_BYTES])
{
	uint64_t stamp = GUINT64_TO_LE(time_ns / NS_PER_S << 32 |
				       (time_ns % NS_PER_S << 32) / NS_PER_S);
	bool infiniband = route->source.kind == ADDRESS_LID;
	size_t length;

	*frame = (struct erf_frame){ .length = ERF_BYTES };
	(infiniband ? put_lrh : put_roce)(frame, route);
	put(frame, UD_SEND_ONLY << 24 | DEFAULT_PKEY, 4);
	put(frame, GSI_QPN, 4);
	put(frame, psn & PSN_MASK, 4);
	put(frame, UMAD_QKEY, 4);
	put(frame, GSI_QPN, 4);
	put_bytes(frame, mad, MAD_BYTES);
	length = infiniband ? ERF_INFINIBAND_BYTES : frame->length + 4;

	frame->length = 0;
	put_bytes(frame, &stamp, sizeof(stamp));
	put(frame, infiniband ? ERF_TYPE_INFINIBAND : ERF_TYPE_ETHERNET, 1);
	put(frame, ERF_VARYING_LENGTH, 1);
	put(frame, length, 2);
	put(frame, length - ERF_BYTES - (infiniband ? 0 : ERF_ETHERNET_PAD), 4);
	frame->length = length;
}
