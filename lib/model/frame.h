/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What surrounds a CM message on the wire and in a capture, where no library's header has it. */
#ifndef CMSTORM_CM_FRAME_H
#define CMSTORM_CM_FRAME_H

#include <infiniband/umad_cm.h>

/* Endace's records, in which ibdump saves InfiniBand */
#define ERF_BYTES 16
#define ERF_EXTENSION_BYTES 8
#define ERF_MORE 0x80
#define ERF_TYPE_ETHERNET 2
#define ERF_TYPE_INFINIBAND 21
#define ERF_VARYING_LENGTH 0x04
#define ERF_ETHERNET_PAD 2

/* What follows the local route header: the transport header, or a global route header */
#define LNH_LOCAL 2
#define LNH_GLOBAL 3
#define UD_SEND_ONLY 0x64
#define GSI_QPN 1

#define ROCE_V2_PORT 4791
#define IPV4_BYTES 20
#define UDP_BYTES 8
#define LRH_BYTES 8
#define BTH_BYTES 12
#define DETH_BYTES 8
#define MAD_BYTES 256

/* Offsets in a CM MAD */
#define MAD_TID 8
#define MAD_ATTRIBUTE 16
#define MAD_LOCAL_ID 24
#define MAD_REMOTE_ID 28
#define MAD_MRA_TIMEOUT 33
#define MAD_REQ_LOCAL_LID 76
#define MAD_REQ_REMOTE_LID 78
#define MAD_REQ_LOCAL_GID 80
#define MAD_REQ_REMOTE_GID 96
#define MAD_REQ_PRIVATE_DATA 164
#define MAD_SIDR_REQ_PRIVATE_DATA 40

#endif /* CMSTORM_CM_FRAME_H */
