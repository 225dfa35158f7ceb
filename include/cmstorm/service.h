/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A simulated rank's service ID. This cannot be included beside librdmacm's header. */
#ifndef CMSTORM_SERVICE_H
#define CMSTORM_SERVICE_H

#include <cmstorm/protocol.h>
#include <rdma/rdma_user_cm.h>

static inline __u64 storm_service_id(const struct storm_job *job, __u32 rank)
{
	__u64 port_space = job->datagram ? RDMA_PS_UDP : RDMA_PS_TCP;

	if (!job->ports.count)
		return 0x1000000000000000ULL | rank;
	return port_space << 16 | storm_rank_port(job, rank);
}

#endif /* CMSTORM_SERVICE_H */
