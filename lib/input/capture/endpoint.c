// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "input/capture/endpoint.h"
#include "input/capture/frame.h"

/**
 * cm_address_of_lid - a LID as an address
 * @lid: the LID
 *
 * Return: the address.
 */
struct cm_address cm_address_of_lid(uint16_t lid)
{
	return (struct cm_address){ ADDRESS_LID, { lid >> 8, lid & 0xff } };
}

/**
 * cm_address_of_ipv4 - an IPv4 address
 * @bytes: its four bytes
 *
 * Return: the address.
 */
struct cm_address cm_address_of_ipv4(const void *bytes)
{
	struct cm_address address = { .kind = ADDRESS_IPV4 };

	memcpy(address.bytes, bytes, sizeof(struct in_addr));
	return address;
}

/**
 * cm_address_of_gid - the address that a GID stands for
 * @gid: a GID, or an IPv6 address
 *
 * Return: the address, which is of IPv4 for ::ffff:A.B.C.D.
 */
struct cm_address cm_address_of_gid(const uint8_t gid[16])
{
	static const uint8_t mapped[12] = { [10] = 0xff, 0xff };
	struct cm_address address = { .kind = ADDRESS_IPV6 };

	if (!memcmp(gid, mapped, sizeof(mapped)))
		return cm_address_of_ipv4(gid + sizeof(mapped));
	memcpy(address.bytes, gid, sizeof(address.bytes));
	return address;
}

/**
 * endpoint_of_socket - read a socket's address
 * @end: gets it
 * @socket_address: a struct sockaddr, which need not be aligned
 *
 * Return: false if it is of neither IPv4 nor IPv6.
 */
bool endpoint_of_socket(struct endpoint *end, const void *socket_address)
{
	const uint8_t *bytes = socket_address;
	sa_family_t family;

	memcpy(&family, bytes, sizeof(family));
	if (family != AF_INET && family != AF_INET6)
		return false;
	end->address = family == AF_INET ? cm_address_of_ipv4(bytes + offsetof(struct sockaddr_in, sin_addr)) :
					   cm_address_of_gid(bytes + offsetof(struct sockaddr_in6, sin6_addr));
	end->port = big_endian(bytes + offsetof(struct sockaddr_in, sin_port), 2);
	return true;
}

/**
 * endpoints_of_header - read the beginning of the private data of rdma_cm's REQ
 * @header: that beginning
 * @sender: gets the active end
 * @receiver: gets the passive end, but for its port, which is in the service ID
 *
 * Return: false if it is no such header, as for an address of the family AF_IB.
 */
bool endpoints_of_header(const uint8_t header[IP_HEADER_BYTES], struct endpoint *sender,
			 struct endpoint *receiver)
{
	int version = header[1] >> 4;

	sender->port = big_endian(header + 2, 2);
	sender->address = version == 4 ? cm_address_of_ipv4(header + 16) : cm_address_of_gid(header + 4);
	receiver->address = version == 4 ? cm_address_of_ipv4(header + 32) : cm_address_of_gid(header + 20);
	return !header[0] && (version == 4 || version == 6);
}
