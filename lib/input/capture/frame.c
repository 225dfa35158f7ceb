// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Peels a frame down to its BTH:
 *
 *   InfiniBand  [ERF] LRH [GRH]
 *   RoCE v1     Ethernet GRH
 *   RoCE v2     Ethernet IP UDP
 *
 * On Ethernet, any tags and tunnels may come first, as a switch's mirror port adds them.
 * Each header gives the EtherType of the next, or one of our own values.
 */
#include <string.h>

#include <linux/if_ether.h>
#include <pcap/dlt.h>

#include "input/capture/frame.h"
#include "model/frame.h"

#define ETH_P_ROCE_V1 0x8915
#define ETH_P_MELLANOX_MIRROR 0x8949
#define ETH_P_ARISTA 0xd28b

enum { NEXT_UNKNOWN = 0, NEXT_BTH = 0x10000, NEXT_ANY_IP, NEXT_LRH, NEXT_ERF, NEXT_SLL, NEXT_SLL2 };

#define VXLAN_PORT 4789
#define LINUX_VXLAN_PORT 8472
#define GENEVE_PORT 6081

#define SLL_BYTES 16
#define SLL2_BYTES 20
#define IPV4_FRAGMENT_OFFSET 0x1fff
#define GRH_BYTES 40

#define GRE_CHECKSUM 0x80
#define GRE_KEY 0x20
#define GRE_SEQUENCE 0x10

/* Headers of a fixed size. Without @next, their last two bytes give it. */
static const struct tag {
	unsigned int type, bytes, next;
} tags[] = {
	{ NEXT_SLL, SLL_BYTES, 0 },
	{ ETH_P_TEB, ETH_HLEN, 0 },
	{ ETH_P_8021Q, 4, 0 },
	{ ETH_P_8021AD, 4, 0 },
	{ ETH_P_QINQ1, 4, 0 },
	{ ETH_P_QINQ2, 4, 0 },
	{ ETH_P_8021AH, 4, ETH_P_TEB },
	{ 0x8926, 6, 0 },	/* VN-Tag */
	{ 0x893f, 8, 0 },	/* 802.1BR's E-Tag */
	{ 0x8909, 8, 0 },	/* Cisco's metadata */
	{ ETH_P_ERSPAN, 8, ETH_P_TEB },
	{ ETH_P_MELLANOX_MIRROR, 22, ETH_P_TEB },
};

static void set_addresses(struct cm_packet *packet, int kind, const uint8_t *source,
			  const uint8_t *destination, size_t bytes)
{
	packet->source = (struct cm_address){ .kind = kind };
	packet->destination = packet->source;
	memcpy(packet->source.bytes, source, bytes);
	memcpy(packet->destination.bytes, destination, bytes);
}

/* One direction may have a GRH and the other none, so LIDs are what names a port. */
static bool peel_infiniband(struct cursor *cursor, struct cm_packet *packet)
{
	const uint8_t *lrh = take(cursor, LRH_BYTES);

	if (!lrh)
		return false;
	set_addresses(packet, ADDRESS_LID, lrh + 6, lrh + 2, 2);
	return (lrh[1] & 3) == LNH_LOCAL || ((lrh[1] & 3) == LNH_GLOBAL && take(cursor, GRH_BYTES));
}

/* A GRH has the layout of an IPv6 header. */
static const uint8_t *peel_grh(struct cursor *cursor, struct cm_packet *packet)
{
	const uint8_t *grh = take(cursor, GRH_BYTES);

	if (grh)
		set_addresses(packet, ADDRESS_IPV6, grh + 8, grh + 24, 16);
	return grh;
}

static unsigned int peel_tag(struct cursor *cursor, size_t bytes, unsigned int next)
{
	const uint8_t *tag = take(cursor, bytes);

	if (!tag)
		return NEXT_UNKNOWN;
	return next ?: big_endian(tag + bytes - 2, 2);
}

static unsigned int peel_udp(struct cursor *cursor)
{
	const uint8_t *udp = take(cursor, UDP_BYTES), *geneve;

	switch (udp ? big_endian(udp + 2, 2) : 0) {
	case ROCE_V2_PORT:
		return NEXT_BTH;
	case VXLAN_PORT:
	case LINUX_VXLAN_PORT:
		return peel_tag(cursor, 8, ETH_P_TEB);
	case GENEVE_PORT:
		geneve = take(cursor, 8);
		return geneve && take(cursor, (size_t)(geneve[0] & 63) * 4) ?
		       big_endian(geneve + 2, 2) : NEXT_UNKNOWN;
	default:
		return NEXT_UNKNOWN;
	}
}

static unsigned int peel_gre(struct cursor *cursor)
{
	const uint8_t *gre = take(cursor, 4);
	size_t words = gre ? __builtin_popcount(gre[0] & (GRE_CHECKSUM | GRE_KEY | GRE_SEQUENCE)) : 0;

	if (!gre || !take(cursor, 4 * words))
		return NEXT_UNKNOWN;
	/* ERSPAN of type I has no sequence number, and no header of its own. */
	if (big_endian(gre + 2, 2) == ETH_P_ERSPAN && !(gre[0] & GRE_SEQUENCE))
		return ETH_P_TEB;
	return big_endian(gre + 2, 2);
}

static unsigned int peel_ip(struct cursor *cursor, struct cm_packet *packet)
{
	const uint8_t *ip;
	int protocol;

	if (cursor->left && *cursor->at >> 4 == 6) {
		ip = peel_grh(cursor, packet);
		protocol = ip ? ip[6] : IPPROTO_NONE;
	} else {
		ip = take(cursor, IPV4_BYTES);
		if (!ip || ip[0] >> 4 != 4 || (ip[0] & 15) * 4 < IPV4_BYTES ||
		    big_endian(ip + 6, 2) & IPV4_FRAGMENT_OFFSET ||
		    !take(cursor, (ip[0] & 15) * 4 - IPV4_BYTES))
			return NEXT_UNKNOWN;
		set_addresses(packet, ADDRESS_IPV4, ip + 12, ip + 16, 4);
		protocol = ip[9];
	}
	if (protocol == IPPROTO_IPIP || protocol == IPPROTO_IPV6)
		return NEXT_ANY_IP;
	if (protocol == IPPROTO_GRE)
		return peel_gre(cursor);
	return protocol == IPPROTO_UDP ? peel_udp(cursor) : NEXT_UNKNOWN;
}

/* No label says what follows the last one. A pseudowire's control word begins with 0. */
static unsigned int peel_mpls(struct cursor *cursor)
{
	const uint8_t *label = take(cursor, 4);

	if (!label || !cursor->left)
		return NEXT_UNKNOWN;
	if (!(label[2] & 1))
		return ETH_P_MPLS_UC;
	return *cursor->at >> 4 ? NEXT_ANY_IP : peel_tag(cursor, 4, ETH_P_TEB);
}

static unsigned int peel_erf(struct cursor *cursor)
{
	const uint8_t *erf = take(cursor, ERF_BYTES), *more;

	if (!erf)
		return NEXT_UNKNOWN;
	for (more = erf + 8; *more & ERF_MORE;) {
		more = take(cursor, ERF_EXTENSION_BYTES);
		if (!more)
			return NEXT_UNKNOWN;
	}
	if ((erf[8] & ~ERF_MORE) == ERF_TYPE_ETHERNET)
		return peel_tag(cursor, ERF_ETHERNET_PAD, ETH_P_TEB);
	return (erf[8] & ~ERF_MORE) == ERF_TYPE_INFINIBAND ? NEXT_LRH : NEXT_UNKNOWN;
}

static unsigned int peel_header(unsigned int type, struct cursor *cursor, struct cm_packet *packet)
{
	const uint8_t *header;

	for (size_t i = 0; i < G_N_ELEMENTS(tags); i++)
		if (tags[i].type == type)
			return peel_tag(cursor, tags[i].bytes, tags[i].next);
	switch (type) {
	case NEXT_ERF:
		return peel_erf(cursor);
	case NEXT_LRH:
		return peel_infiniband(cursor, packet) ? NEXT_BTH : NEXT_UNKNOWN;
	case NEXT_SLL2:
		header = take(cursor, SLL2_BYTES);
		return header ? big_endian(header, 2) : NEXT_UNKNOWN;
	case ETH_P_IP:
	case ETH_P_IPV6:
	case NEXT_ANY_IP:
		return peel_ip(cursor, packet);
	case ETH_P_ROCE_V1:
		return peel_grh(cursor, packet) ? NEXT_BTH : NEXT_UNKNOWN;
	case ETH_P_MPLS_UC:
		return peel_mpls(cursor);
	case ETH_P_ERSPAN2:	/* type III, whose last bit announces 8 bytes more */
		header = take(cursor, 12);
		return header && take(cursor, header[11] & 1 ? 8 : 0) ? ETH_P_TEB : NEXT_UNKNOWN;
	case ETH_P_ARISTA:	/* a time stamp of 48 bits in version 2, else of 64 */
		header = take(cursor, 4);
		return header ? peel_tag(cursor, header[3] >> 4 == 2 ? 8 : 10, 0) : NEXT_UNKNOWN;
	default:
		return NEXT_UNKNOWN;
	}
}

static unsigned int first_header(int link_type)
{
	static const unsigned int headers[] = {
		[DLT_ERF] = NEXT_ERF,
		[DLT_INFINIBAND] = NEXT_LRH,
		[DLT_EN10MB] = ETH_P_TEB,
		[DLT_LINUX_SLL] = NEXT_SLL,
		[DLT_LINUX_SLL2] = NEXT_SLL2,
		[DLT_RAW] = NEXT_ANY_IP,
		[DLT_IPV4] = NEXT_ANY_IP,
		[DLT_IPV6] = NEXT_ANY_IP,
	};

	return (size_t)link_type < G_N_ELEMENTS(headers) ? headers[link_type] : NEXT_UNKNOWN;
}

/**
 * cm_link_type_known - whether frames of a link type can be read
 * @link_type: libpcap's DLT_ number
 *
 * Return: true if they can.
 */
bool cm_link_type_known(int link_type)
{
	return first_header(link_type) != NEXT_UNKNOWN;
}

/**
 * frame_peel - pass over all that comes before the BTH
 * @link_type: libpcap's DLT_ number
 * @cursor: at the frame's start, and then at the BTH
 * @packet: gets the innermost addresses
 *
 * Return: false if the frame is neither InfiniBand nor RoCE.
 */
bool frame_peel(int link_type, struct cursor *cursor, struct cm_packet *packet)
{
	unsigned int type = first_header(link_type);

	while (type != NEXT_UNKNOWN && type != NEXT_BTH)
		type = peel_header(type, cursor, packet);
	return type == NEXT_BTH;
}
