// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Asks the kernel for SMC's fallbacks, and for what "rdma resource" shows. */
#include <string.h>

#include <libmnl/libmnl.h>
#include <linux/genetlink.h>
#include <linux/smc.h>
#include <rdma/rdma_netlink.h>

#include "host/netlink.h"

#define REQUEST_BYTES 256
#define REPLY_BYTES 32768

struct resource_query {
	const char *device;
	const char *kind;
	int64_t count;
};

/* Sends @request, and hands each reply to @take until the kernel is done. */
static bool ask(int bus, const struct nlmsghdr *request, mnl_cb_t take, void *data)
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

static struct nlmsghdr *begin_request(void *buffer, int type, int flags)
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

static const struct nlattr *find(const struct nlmsghdr *reply, size_t offset, int type)
{
	const struct nlattr *attr;

	mnl_attr_for_each(attr, reply, offset)
		if (mnl_attr_get_type(attr) == type)
			return attr;
	return NULL;
}

static const struct nlattr *find_nested(const struct nlattr *nest, int type)
{
	const struct nlattr *attr;

	mnl_attr_for_each_nested(attr, nest)
		if (mnl_attr_get_type(attr) == type)
			return attr;
	return NULL;
}

static int take_family(const struct nlmsghdr *reply, void *data)
{
	const struct nlattr *id = find(reply, GENL_HDRLEN, CTRL_ATTR_FAMILY_ID);

	if (id)
		*(int *)data = mnl_attr_get_u16(id);
	return MNL_CB_STOP;
}

/**
 * netlink_family - look up a family of generic netlink
 * @name: its name
 *
 * Return: its message type, or -1.
 */
int netlink_family(const char *name)
{
	uint32_t buffer[REQUEST_BYTES / 4] = {};
	struct nlmsghdr *request = begin_request(buffer, GENL_ID_CTRL, 0);
	int family = -1;

	put_command(request, CTRL_CMD_GETFAMILY);
	mnl_attr_put_strz(request, CTRL_ATTR_FAMILY_NAME, name);
	return ask(NETLINK_GENERIC, request, take_family, &family) ? family : -1;
}

static int take_fallback(const struct nlmsghdr *reply, void *data)
{
	const struct nlattr *nest = find(reply, GENL_HDRLEN, SMC_GEN_FBACK_STATS);
	const struct nlattr *side, *code, *count;
	struct smc_fallback fallback;

	if (!nest)
		return MNL_CB_OK;
	side = find_nested(nest, SMC_NLA_FBACK_STATS_TYPE);
	code = find_nested(nest, SMC_NLA_FBACK_STATS_RSN_CODE);
	count = find_nested(nest, SMC_NLA_FBACK_STATS_RSN_CNT);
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
 * The kernel keeps each count in 16 bits.
 *
 * Return: a new array of struct smc_fallback, or NULL if the kernel does not say.
 */
GArray *netlink_smc_fallbacks(void)
{
	g_autoptr(GArray) fallbacks = g_array_new(FALSE, FALSE, sizeof(struct smc_fallback));
	int family = netlink_family(SMC_GENL_FAMILY_NAME);
	uint32_t buffer[REQUEST_BYTES / 4] = {};
	struct nlmsghdr *request;

	if (family < 0)
		return NULL;
	request = begin_request(buffer, family, NLM_F_DUMP);
	put_command(request, SMC_NETLINK_GET_FBACK_STATS);
	if (!ask(NETLINK_GENERIC, request, take_fallback, fallbacks))
		return NULL;
	return g_steal_pointer(&fallbacks);
}

static int take_resources(const struct nlmsghdr *reply, void *data)
{
	const struct nlattr *summary = find(reply, 0, RDMA_NLDEV_ATTR_RES_SUMMARY);
	const struct nlattr *device = find(reply, 0, RDMA_NLDEV_ATTR_DEV_NAME);
	const struct nlattr *entry, *kind, *count;
	struct resource_query *query = data;

	if (!summary || !device || strcmp(mnl_attr_get_str(device), query->device) != 0)
		return MNL_CB_OK;
	mnl_attr_for_each_nested(entry, summary) {
		kind = find_nested(entry, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_NAME);
		count = find_nested(entry, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_CURR);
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
	uint32_t buffer[REQUEST_BYTES / 4] = {};
	struct nlmsghdr *request;

	request = begin_request(buffer, RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_RES_GET),
				NLM_F_DUMP);
	return ask(NETLINK_RDMA, request, take_resources, &query) ? query.count : -1;
}
