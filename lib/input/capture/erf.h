/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Puts a MAD into a frame, for a capture of the link type DLT_ERF. */
#ifndef CMSTORM_CAPTURE_ERF_H
#define CMSTORM_CAPTURE_ERF_H

#include "input/capture/packet.h"
#include "model/frame.h"

/* From the BTH to the ICRC; and a whole frame of InfiniBand, which ends in the VCRC */
#define TRANSPORT_BYTES (BTH_BYTES + DETH_BYTES + MAD_BYTES + 4)
#define ERF_INFINIBAND_BYTES (ERF_BYTES + LRH_BYTES + TRANSPORT_BYTES + 2)

/* Both addresses are of one kind. */
struct cm_route {
	struct cm_address source;
	struct cm_address destination;
};

struct erf_frame {
	size_t length;
	uint8_t bytes[384];
};

uint16_t ipv4_checksum(const uint8_t header[20]);
void erf_frame_build(struct erf_frame *frame, uint64_t time_ns, const struct cm_route *route,
		     uint32_t psn, const uint8_t mad[MAD_BYTES]);

#endif /* CMSTORM_CAPTURE_ERF_H */
