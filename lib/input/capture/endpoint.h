/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The IP addresses and ports by which rdma_cm knows the ends of a connection. */
#ifndef CMSTORM_CAPTURE_ENDPOINT_H
#define CMSTORM_CAPTURE_ENDPOINT_H

#include "input/capture/packet.h"

/* What rdma_cm puts in front of a REQ's private data */
#define IP_HEADER_BYTES 36

/* Compared as bytes, like its address. */
struct endpoint {
	struct cm_address address;
	uint32_t port;
};

/* The port in a service ID of rdma_cm, which follows the port space; else -1. */
static inline int service_port(uint64_t service_id)
{
	return service_id >> 24 == 1 ? (uint16_t)service_id : -1;
}

struct cm_address cm_address_of_lid(uint16_t lid);
struct cm_address cm_address_of_ipv4(const void *bytes);
struct cm_address cm_address_of_gid(const uint8_t gid[16]);
bool endpoint_of_socket(struct endpoint *end, const void *socket_address);
bool endpoints_of_header(const uint8_t header[IP_HEADER_BYTES], struct endpoint *sender,
			 struct endpoint *receiver);

#endif /* CMSTORM_CAPTURE_ENDPOINT_H */
