/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The timeouts, as exponents, that others have built in. */
#ifndef CMSTORM_CM_TIMEOUTS_H
#define CMSTORM_CM_TIMEOUTS_H

/* What rdma_cm asks for in a REQ, in Linux and in MLNX_OFED or DOCA; and in its own MRA. */
#define RDMA_CM_TIMEOUT_EXP 20
#define OFED_TIMEOUT_EXP 22
#define RDMA_CM_MRA_EXP 24

/* The packet lifetime: OpenSM's default, which was rdma_cm's for RoCE until Linux 6.2. */
#define OPENSM_PACKET_LIFE_EXP 18
#define ROCE_PACKET_LIFE_EXP 16

#endif /* CMSTORM_CM_TIMEOUTS_H */
