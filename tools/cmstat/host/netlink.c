// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Asks the kernel for SMC's fallbacks, and for what "rdma resource" shows. */
#include <string.h>

#include <linux/smc.h>
#include <rdma/rdma_netlink.h>

#include "host/netlink.h"

#define REPLY_BYTES 32768

struct resource_query {
	const char *device;
	const char *kind;
	int64_t count;
};

/**
 * netlink_ask - send a request to the kernel
 * @bus: a NETLINK_ number
 * @request: the request
 * @take: gets each reply
 * @data: for @take
 *
 * Return: true if the kernel answered to the end, and @take had no error.
 */
bool netlink_ask(int bus, const struct nlmsghdr *request, mnl_cb_t take, void *data)
{
	struct mnl_socket *socket = mnl_socket_open(bus);
	g_autofree char *reply = g_malloc(REPLY_BYTES);
	int status = MNL_CB_ERROR;

	if (!socket)
		return false;
	if (mnl_socket_sendto(socket, request, request->nlmsg_len) > 0)
		status = MNL_CB_OK;
	while (status == MNL_CB_OK) {
		ssize_t got = mnl_socket_recvfrom(socket, reply, REPLY_BYTES);

		status = got > 0 ? mnl_cb_run(reply, got, 0, 0, take, data) : MNL_CB_ERROR;
	}
	mnl_socket_close(socket);
	return status == MNL_CB_STOP;
}

static struct nlmsghdr *begin_request(struct netlink_buffer *buffer, int type, int flags)
{
	struct nlmsghdr *request = mnl_nlmsg_put_header(buffer);

	request->nlmsg_type = type;
	request->nlmsg_flags = NLM_F_REQUEST | flags;
	return request;
}

static void put_command(struct nlmsghdr *request, int command)
{
	struct genlmsghdr *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));

	header->cmd = command;
	header->version = 1;
}

/**
 * netlink_find - look for an attribute
 * @reply: a message
 * @offset: the length of its family's header
 * @type: the attribute's
 *
 * Return: the attribute, or NULL.
 */
const struct nlattr *netlink_find(const struct nlmsghdr *reply, size_t offset, int type)
{
	const struct nlattr *attr;

	mnl_attr_for_each(attr, reply, offset)
		if (mnl_attr_get_type(attr) == type)
			return attr;
	return NULL;
}

/**
 * netlink_find_nested - look for an attribute within another
 * @nest: the outer one
 * @type: the inner one's
 *
 * Return: the attribute, or NULL.
 */
const struct nlattr *netlink_find_nested(const struct nlattr *nest, int type)
{
	const struct nlattr *attr;

	mnl_attr_for_each_nested(attr, nest)
		if (mnl_attr_get_type(attr) == type)
			return attr;
	return NULL;
}

static int take_family(const struct nlmsghdr *reply, void *data)
{
	const struct nlattr *id = netlink_find(reply, GENL_HDRLEN, CTRL_ATTR_FAMILY_ID);

	if (id)
		*(int *)data = mnl_attr_get_u16(id);
	return MNL_CB_STOP;
}

/**
 * netlink_smc_request - begin a request to SMC
 * @buffer: where to build it
 * @command: an SMC_NETLINK_ number
 * @flags: NLM_F_DUMP or NLM_F_ACK
 *
 * Return: the request, or NULL if the kernel has no SMC.
 */
struct nlmsghdr *netlink_smc_request(struct netlink_buffer *buffer, int command, int flags)
{
	struct nlmsghdr *request = begin_request(buffer, GENL_ID_CTRL, 0);
	int family = 0;

	put_command(request, CTRL_CMD_GETFAMILY);
	mnl_attr_put_strz(request, CTRL_ATTR_FAMILY_NAME, SMC_GENL_FAMILY_NAME);
	if (!netlink_ask(NETLINK_GENERIC, request, take_family, &family))
		return NULL;
	request = begin_request(buffer, family, flags);
	put_command(request, command);
	return request;
}

static int take_fallback(const struct nlmsghdr *reply, void *data)
{
	const struct nlattr *nest = netlink_find(reply, GENL_HDRLEN, SMC_GEN_FBACK_STATS);
	const struct nlattr *side, *code, *count;
	struct smc_fallback fallback;

	if (!nest)
		return MNL_CB_OK;
	side = netlink_find_nested(nest, SMC_NLA_FBACK_STATS_TYPE);
	code = netlink_find_nested(nest, SMC_NLA_FBACK_STATS_RSN_CODE);
	count = netlink_find_nested(nest, SMC_NLA_FBACK_STATS_RSN_CNT);
	if (!side || !code || !count)
		return MNL_CB_ERROR;

	fallback.server = mnl_attr_get_u8(side);
	fallback.code = mnl_attr_get_u32(code);
	fallback.count = mnl_attr_get_u16(count);
	g_array_append_val((GArray *)data, fallback);
	return MNL_CB_OK;
}

/**
 * netlink_smc_fallbacks - the connections that fell back to TCP, by reason
 *
 * Return: an array of struct smc_fallback, or NULL. The kernel counts in 16 bits.
 */
GArray *netlink_smc_fallbacks(void)
{
	g_autoptr(GArray) fallbacks = g_array_new(FALSE, FALSE, sizeof(struct smc_fallback));
	struct netlink_buffer buffer = {};
	struct nlmsghdr *request;

	request = netlink_smc_request(&buffer, SMC_NETLINK_GET_FBACK_STATS, NLM_F_DUMP);
	if (!request || !netlink_ask(NETLINK_GENERIC, request, take_fallback, fallbacks))
		return NULL;
	return g_steal_pointer(&fallbacks);
}

static int take_resources(const struct nlmsghdr *reply, void *data)
{
	const struct nlattr *summary = netlink_find(reply, 0, RDMA_NLDEV_ATTR_RES_SUMMARY);
	const struct nlattr *device = netlink_find(reply, 0, RDMA_NLDEV_ATTR_DEV_NAME);
	const struct nlattr *entry, *kind, *count;
	struct resource_query *query = data;

	if (!summary || !device || strcmp(mnl_attr_get_str(device), query->device) != 0)
		return MNL_CB_OK;
	mnl_attr_for_each_nested(entry, summary) {
		kind = netlink_find_nested(entry, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_NAME);
		count = netlink_find_nested(entry, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_CURR);
		if (kind && count && !strcmp(mnl_attr_get_str(kind), query->kind))
			query->count = (int64_t)mnl_attr_get_u64(count);
	}
	return MNL_CB_OK;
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
	struct resource_query query = { device, kind, -1 };
	struct netlink_buffer buffer = {};
	struct nlmsghdr *request;

	request = begin_request(&buffer, RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_RES_GET),
				NLM_F_DUMP);
	return netlink_ask(NETLINK_RDMA, request, take_resources, &query) ? query.count : -1;
}
