// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <fcntl.h>

#include "rank/parts.h"

struct rdma_port port;
static struct ibv_pd *pd;
static struct ibv_cq *cq;
/* The numbers of idle QPs, and for each other host how many of them it has been told. */
static GArray *spare_qpns, *lent;

struct rdma_event_channel *port_new_channel(void)
{
	struct rdma_event_channel *channel = rdma_create_event_channel();

	if (!channel || fcntl(channel->fd, F_SETFL, O_NONBLOCK))
		uplink_fail("cannot open /dev/infiniband/rdma_cm: %s", g_strerror(errno));
	return channel;
}

void port_open(void)
{
	address_set_port(&port.address, 0);
	port.id = address_bind(port.address);
	if (!port.id)
		uplink_fail("its address towards rank 0, %s, is on no active InfiniBand or RoCE port. Check \"rdma link\" there, and that rdma_ucm is loaded; or choose another network with --interface",
			    address_text(&port.address).text);
	port.events = port_new_channel();
	pd = ibv_alloc_pd(port.id->verbs);
	cq = pd ? ibv_create_cq(port.id->verbs, 1, NULL, NULL, 0) : NULL;
	if (!cq)
		uplink_fail("cannot create a CQ: %s. Check \"ulimit -l\"", g_strerror(errno));
	spare_qpns = g_array_new(false, false, sizeof(uint32_t));
	lent = g_array_new(false, true, sizeof(unsigned int));
}

struct rdma_cm_id *port_new_id(struct rdma_event_channel *channel, void *context)
{
	enum rdma_port_space space = port.orders.job.datagram ? RDMA_PS_UDP : RDMA_PS_TCP;
	struct rdma_cm_id *id;

	if (rdma_create_id(channel, &id, context, space))
		uplink_fail("cannot create a CM ID: %s", g_strerror(errno));
	return id;
}

struct ibv_qp *port_new_qp(void)
{
	struct ibv_qp_init_attr smallest = {
		.send_cq = cq,
		.recv_cq = cq,
		.cap = { .max_send_wr = 1, .max_recv_wr = 1, .max_send_sge = 1, .max_recv_sge = 1 },
		.qp_type = IBV_QPT_RC,
	};
	struct ibv_qp *qp = ibv_create_qp(pd, &smallest);

	if (!qp)
		uplink_fail("cannot create a QP: %s. Check \"ulimit -l\", or use %s",
			    g_strerror(errno), port.orders.own_qps ? "--no-qp" : "fewer ranks");
	return qp;
}

/*
 * The number must not be made up. If the peer has a connection with that QP of this host,
 * which may be Lustre's, its CM takes that for stale and disconnects it. So the number is
 * that of an idle QP of ours. It need differ only among the connections to one host.
 */
uint32_t port_lend_qpn(unsigned int peer)
{
	unsigned int host = peer / port.orders.job.ranks_per_host, index;

	g_array_set_size(lent, MAX(lent->len, host + 1));
	index = g_array_index(lent, unsigned int, host)++;
	if (index == spare_qpns->len)
		g_array_append_vals(spare_qpns, &port_new_qp()->qp_num, 1);
	return g_array_index(spare_qpns, uint32_t, index);
}
