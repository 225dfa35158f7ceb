/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What only the live kernel can tell. None of it needs a privilege. */
#ifndef CMSTAT_NETLINK_H
#define CMSTAT_NETLINK_H

#include <libmnl/libmnl.h>
#include <linux/genetlink.h>

#include "sysfs/host.h"

/* Room for one request. */
struct netlink_buffer {
	uint32_t words[64];
};

bool netlink_ask(int bus, const struct nlmsghdr *request, mnl_cb_t take, void *data);
const struct nlattr *netlink_find(const struct nlmsghdr *reply, size_t offset, int type);
const struct nlattr *netlink_find_nested(const struct nlattr *nest, int type);
struct nlmsghdr *netlink_smc_request(struct netlink_buffer *buffer, int command, int flags);

GArray *netlink_smc_fallbacks(void);
int64_t netlink_rdma_resources(const char *device, const char *kind);

#endif /* CMSTAT_NETLINK_H */
