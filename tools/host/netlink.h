/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What only the live kernel can tell. None of it needs a privilege. */
#ifndef CMSTAT_NETLINK_H
#define CMSTAT_NETLINK_H

#include "host/host.h"

int netlink_family(const char *name);
GArray *netlink_smc_fallbacks(void);
int64_t netlink_rdma_resources(const char *device, const char *kind);

#endif /* CMSTAT_NETLINK_H */
