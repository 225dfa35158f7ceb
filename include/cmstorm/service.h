/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A simulated rank's service ID. This cannot be included beside librdmacm's header. */
#ifndef CMSTORM_SERVICE_H
#define CMSTORM_SERVICE_H

#include <cmstorm/protocol.h>
#include <rdma/rdma_user_cm.h>

static inline __u64 storm_service_id(const struct storm_role *role, __u32 rank)
{
	__u64 port_space = role->job->datagram ? RDMA_PS_UDP : RDMA_PS_TCP;

	return role->port ? port_space << 16 | role->port : 0x1000000000000000ULL | rank;
}

#endif /* CMSTORM_SERVICE_H */
