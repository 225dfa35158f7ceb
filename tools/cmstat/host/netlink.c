// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Asks the kernel for SMC's fallbacks, and for what "rdma resource" shows. */
#include <string.h>

#include <linux/smc.h>
#include <rdma/rdma_netlink.h>

#include "host/netlink.h"
#include "model/host.h"

struct resource_query {
	const char *device;
	const char *kind;
	int64_t count;
};

/**
 * netlink_ask - send a request to the kernel
 * @bus: a NETLINK_ number
 * @request: the request, which this frees; or NULL
 * @take: gets each reply
 * @data: for @take
 *
 * Return: true if the kernel answered to the end.
 */
bool netlink_ask(int bus, struct nl_msg *request, nl_recvmsg_msg_cb_t take, void *data)
{
	struct nl_sock *socket = nl_socket_alloc();
	bool answered = request && socket && !nl_connect(socket, bus) &&
			!nl_socket_modify_cb(socket, NL_CB_VALID, NL_CB_CUSTOM, take, data) &&
			nl_send_auto(socket, request) > 0 && nl_recvmsgs_default(socket) >= 0;

	nlmsg_free(request);
	nl_socket_free(socket);
	return answered;
}

static struct nl_msg *generic_request(int family, int command, int flags)
{
	struct genlmsghdr header = { .cmd = command, .version = 1 };
	struct nl_msg *request = nlmsg_alloc_simple(family, flags);

	nlmsg_append(request, &header, sizeof(header), NLMSG_ALIGNTO);
	return request;
}

static int take_family(struct nl_msg *reply, void *data)
{
	const struct nlattr *id = nlmsg_find_attr(nlmsg_hdr(reply), GENL_HDRLEN, CTRL_ATTR_FAMILY_ID);

	*(int *)data = id ? nla_get_u16(id) : 0;
	return NL_OK;
}

/**
 * netlink_smc_request - begin a request to SMC
 * @command: an SMC_NETLINK_ number
 * @flags: NLM_F_DUMP, or 0
 *
 * Return: the request, or NULL if the kernel has no SMC.
 */
struct nl_msg *netlink_smc_request(int command, int flags)
{
	struct nl_msg *request = generic_request(GENL_ID_CTRL, CTRL_CMD_GETFAMILY, 0);
	int family = 0;

	nla_put_string(request, CTRL_ATTR_FAMILY_NAME, SMC_GENL_FAMILY_NAME);
	netlink_ask(NETLINK_GENERIC, request, take_family, &family);
	return family ? generic_request(family, command, flags) : NULL;
}

static int take_fallback(struct nl_msg *reply, void *data)
{
	struct nlattr *nest = nlmsg_find_attr(nlmsg_hdr(reply), GENL_HDRLEN, SMC_GEN_FBACK_STATS);
	const struct nlattr *side = netlink_nested(nest, SMC_NLA_FBACK_STATS_TYPE);
	const struct nlattr *code = netlink_nested(nest, SMC_NLA_FBACK_STATS_RSN_CODE);
	const struct nlattr *count = netlink_nested(nest, SMC_NLA_FBACK_STATS_RSN_CNT);
	struct smc_fallback fallback;

	if (!side || !code || !count)
		return nest ? -NLE_MISSING_ATTR : NL_OK;
	fallback = (struct smc_fallback){ nla_get_u32(code), nla_get_u8(side), nla_get_u16(count) };
	g_array_append_val((GArray *)data, fallback);
	return NL_OK;
}

/**
 * netlink_smc_fallbacks - the connections that fell back to TCP, by reason
 *
 * Return: an array of struct smc_fallback, or NULL. The kernel counts in 16 bits.
 */
GArray *netlink_smc_fallbacks(void)
{
	g_autoptr(GArray) fallbacks = g_array_new(FALSE, FALSE, sizeof(struct smc_fallback));
	struct nl_msg *request = netlink_smc_request(SMC_NETLINK_GET_FBACK_STATS, NLM_F_DUMP);

	if (!netlink_ask(NETLINK_GENERIC, request, take_fallback, fallbacks))
		return NULL;
	return g_steal_pointer(&fallbacks);
}

static int take_resources(struct nl_msg *reply, void *data)
{
	struct nlattr *summary = nlmsg_find_attr(nlmsg_hdr(reply), 0, RDMA_NLDEV_ATTR_RES_SUMMARY);
	struct nlattr *device = nlmsg_find_attr(nlmsg_hdr(reply), 0, RDMA_NLDEV_ATTR_DEV_NAME);
	struct resource_query *query = data;
	struct nlattr *entry, *kind, *count;
	int left;

	if (!summary || !device || nla_strcmp(device, query->device))
		return NL_OK;
	nla_for_each_nested(entry, summary, left) {
		kind = netlink_nested(entry, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_NAME);
		count = netlink_nested(entry, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_CURR);
		if (kind && count && !nla_strcmp(kind, query->kind))
			query->count = (int64_t)nla_get_u64(count);
	}
	return NL_OK;
}

/**
 * netlink_rdma_resources - how many objects of a kind a device holds
 * @device: its name
 * @kind: "mr", "cm_id" and so on
 *
 * Return: the count, or -1 if the kernel does not say.
 */
int64_t netlink_rdma_resources(const char *device, const char *kind)
{
	struct nl_msg *request =
		nlmsg_alloc_simple(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_RES_GET), NLM_F_DUMP);
	struct resource_query query = { device, kind, -1 };

	return netlink_ask(NETLINK_RDMA, request, take_resources, &query) ? query.count : -1;
}
