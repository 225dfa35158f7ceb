/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What only the live kernel can tell. None of it needs a privilege. */
#ifndef HOST_NETLINK_H
#define HOST_NETLINK_H

#include <stdbool.h>
#include <stdint.h>

#include <glib.h>
#include <netlink/attr.h>
#include <netlink/msg.h>

/* The attribute of a type within another; NULL if there is none, or no @nest. */
static inline struct nlattr *netlink_nested(const struct nlattr *nest, int type)
{
	return nest ? nla_find(nla_data(nest), nla_len(nest), type) : NULL;
}

bool netlink_ask(int bus, struct nl_msg *request, nl_recvmsg_msg_cb_t take, void *data);
struct nl_msg *netlink_smc_request(int command, int flags);
GArray *netlink_smc_fallbacks(void);
int64_t netlink_rdma_resources(const char *device, const char *kind);

#endif
