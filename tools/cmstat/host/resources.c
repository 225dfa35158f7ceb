// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The IDs of rdma_cm and their queue pairs, as "rdma resource" shows them to anyone. */
#include <string.h>

#include <infiniband/verbs.h>
#include <rdma/rdma_netlink.h>
#include <rdma/rdma_user_cm.h>

#include "host/ids.h"
#include "host/netlink.h"
#include "input/capture/endpoint.h"

/* The kernel's enum rdma_cm_state, which no header exports */
enum { CMA_ROUTE_QUERY = 3, CMA_CONNECT = 5, CMA_DISCONNECT = 6, CMA_LISTEN = 8 };

struct reading {
	struct cm_host *host;
	GHashTable *processes;
	const char *device;
};

static struct nl_msg *new_request(int command, int flags, const void *device_index)
{
	struct nl_msg *request = nlmsg_alloc_simple(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command), flags);

	nla_put_u32(request, RDMA_NLDEV_ATTR_DEV_INDEX, GPOINTER_TO_UINT(device_index));
	return request;
}

static int take_device(struct nl_msg *reply, void *indexes)
{
	struct nlattr *name = nlmsg_find_attr(nlmsg_hdr(reply), 0, RDMA_NLDEV_ATTR_DEV_NAME);
	struct nlattr *index = nlmsg_find_attr(nlmsg_hdr(reply), 0, RDMA_NLDEV_ATTR_DEV_INDEX);
	struct nlattr *protocol = nlmsg_find_attr(nlmsg_hdr(reply), 0, RDMA_NLDEV_ATTR_DEV_PROTOCOL);

	if (name && index && (!protocol || nla_strcmp(protocol, "iw")))
		g_hash_table_insert(indexes, text_printable(nla_get_string(name)),
				    GUINT_TO_POINTER(nla_get_u32(index)));
	return NL_OK;
}

static void read_address(const struct nlattr *attribute, const char **address, int64_t *port)
{
	char text[CM_ADDRESS_TEXT];
	struct endpoint end;

	if (!attribute || !endpoint_of_socket(&end, nla_data(attribute)))
		return;
	*address = intern(cm_address_text(&end.address, text));
	*port = end.port;
}

/* A datagram's ID stays in CMA_CONNECT for good. Any other has a queue pair from its REQ or REP on. */
static enum cm_id_state state_of(int state, uint32_t space, uint32_t qpn)
{
	switch (state) {
	case CMA_LISTEN:
		return ID_LISTENING;
	case CMA_ROUTE_QUERY:
		return ID_RESOLVING;
	case CMA_CONNECT:
		return qpn || space != RDMA_PS_TCP ? ID_UNKNOWN : ID_UNANSWERED;
	case CMA_DISCONNECT:
		return ID_CLOSED;
	default:
		return ID_IDLE;
	}
}

static void add_id(const struct reading *reading, struct nlattr *const *has)
{
	int state = nla_get_u8(has[RDMA_NLDEV_ATTR_RES_STATE]);
	uint32_t space = nla_get_u32(has[RDMA_NLDEV_ATTR_RES_PS]);
	uint32_t qpn = has[RDMA_NLDEV_ATTR_RES_LQPN] ? nla_get_u32(has[RDMA_NLDEV_ATTR_RES_LQPN]) : 0;
	struct cm_id *id = cm_ids_add(state == CMA_LISTEN ? reading->host->listeners :
							    reading->host->connections,
				      state_of(state, space, qpn));

	id->device = intern(reading->device);
	id->qpn = qpn;
	if (has[RDMA_NLDEV_ATTR_PORT_INDEX])
		id->device_port = nla_get_u32(has[RDMA_NLDEV_ATTR_PORT_INDEX]);
	if (has[RDMA_NLDEV_ATTR_RES_CM_IDN])
		id->number = nla_get_u32(has[RDMA_NLDEV_ATTR_RES_CM_IDN]);
	read_address(has[RDMA_NLDEV_ATTR_RES_SRC_ADDR], &id->address, &id->port);
	if (state != CMA_LISTEN)
		read_address(has[RDMA_NLDEV_ATTR_RES_DST_ADDR], &id->peer, &id->peer_port);
	if (id->port != TREE_ABSENT && (state == CMA_LISTEN || id->state == ID_UNANSWERED))
		id->service_id = (uint64_t)space << 16 | id->port;
	if (has[RDMA_NLDEV_ATTR_RES_PID]) {
		int thread = (int)nla_get_u32(has[RDMA_NLDEV_ATTR_RES_PID]);

		id->process = *processes_find(reading->processes, thread, NULL);
	} else if (has[RDMA_NLDEV_ATTR_RES_KERN_NAME]) {
		id->process.kernel = true;
		id->process.comm = intern_printable(nla_get_string(has[RDMA_NLDEV_ATTR_RES_KERN_NAME]));
	}
}

static int take_ids(struct nl_msg *reply, void *reading)
{
	struct nlattr *list = nlmsg_find_attr(nlmsg_hdr(reply), 0, RDMA_NLDEV_ATTR_RES_CM_ID);
	struct nlattr *entry, *has[RDMA_NLDEV_ATTR_MAX + 1];
	int left;

	if (!list)
		return NL_OK;
	nla_for_each_nested(entry, list, left)
		if (!nla_parse_nested(has, RDMA_NLDEV_ATTR_MAX, entry, NULL) &&
		    has[RDMA_NLDEV_ATTR_RES_STATE] && has[RDMA_NLDEV_ATTR_RES_PS])
			add_id(reading, has);
	return NL_OK;
}

/**
 * resources_read - list the IDs of rdma_cm that have a device, unless that is iWARP's
 * @host: gets them. A connection that has a queue pair is ID_UNKNOWN.
 * @indexes: gets the kernel's number for each device's name
 * @error: why the kernel does not list them
 *
 * Return: true if it does.
 */
bool resources_read(struct cm_host *host, GHashTable *indexes, GError **error)
{
	g_autoptr(GHashTable) processes = processes_new();
	struct reading reading = { host, processes, NULL };
	GHashTableIter each;
	void *name, *index;

	/* To ask would load the module. */
	if (!tree_has(&host->tree, "/sys/module/ib_core") ||
	    !netlink_ask(NETLINK_RDMA, new_request(RDMA_NLDEV_CMD_GET, NLM_F_DUMP, NULL), take_device,
			 indexes))
		return error_refuse(error, "the kernel does not list its RDMA devices; is ib_core loaded?");
	for (g_hash_table_iter_init(&each, indexes); g_hash_table_iter_next(&each, &name, &index);) {
		reading.device = name;
		if (!netlink_ask(NETLINK_RDMA, new_request(RDMA_NLDEV_CMD_RES_CM_ID_GET, NLM_F_DUMP, index),
				 take_ids, &reading))
			return error_refuse(error, "the kernel does not list the IDs of %s", reading.device);
	}
	return true;
}

/* UCX gives rdma_cm a datagram queue pair that it never uses, so only a reliable one tells. */
static int take_qp(struct nl_msg *reply, void *data)
{
	struct nlattr *type = nlmsg_find_attr(nlmsg_hdr(reply), 0, RDMA_NLDEV_ATTR_RES_TYPE);
	struct nlattr *state = nlmsg_find_attr(nlmsg_hdr(reply), 0, RDMA_NLDEV_ATTR_RES_STATE);
	static const enum cm_id_state states[] = {
		[IBV_QPS_RESET] = ID_UNKNOWN, [IBV_QPS_INIT] = ID_CONNECTING,
		[IBV_QPS_RTR] = ID_UNKNOWN, [IBV_QPS_RTS] = ID_ESTABLISHED,
		[IBV_QPS_SQD] = ID_ESTABLISHED, [IBV_QPS_SQE] = ID_ESTABLISHED,
		[IBV_QPS_ERR] = ID_CLOSING,
	};

	if (type && state && nla_get_u8(type) == IBV_QPT_RC && nla_get_u8(state) < G_N_ELEMENTS(states))
		*(enum cm_id_state *)data = states[nla_get_u8(state)];
	return NL_OK;
}

/**
 * resources_qp_state - what a connection's queue pair says of it
 * @indexes: from resources_read()
 * @id: the connection. On hardware, each call is a command to the adapter's firmware.
 *
 * Return: ID_CONNECTING, ID_ESTABLISHED, ID_CLOSING or ID_UNKNOWN.
 */
enum cm_id_state resources_qp_state(GHashTable *indexes, const struct cm_id *id)
{
	struct nl_msg *request = new_request(RDMA_NLDEV_CMD_RES_QP_GET, 0,
					     g_hash_table_lookup(indexes, id->device));
	enum cm_id_state state = ID_UNKNOWN;

	nla_put_u32(request, RDMA_NLDEV_ATTR_PORT_INDEX, id->device_port);
	nla_put_u32(request, RDMA_NLDEV_ATTR_RES_LQPN, id->qpn);
	netlink_ask(NETLINK_RDMA, request, take_qp, &state);
	return state;
}
