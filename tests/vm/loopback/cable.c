// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Two InfiniBand adapters on one cable, with the LIDs 17 and 34, and a consumer of ib_cm
 * that connects from the first. The second listens for the service 0x1234.
 */
#include <linux/module.h>
#include <rdma/ib_cm.h>

#include "uml.h"

#define SERVICE 0x1234

static struct host hosts[] = { { 0, 17, { 0x100, 0x101 } }, { 1, 34, { 0x200, 0x201 } } };
static struct ib_cm_id *last;
static u32 qpn = 100;

static bool cut;
module_param(cut, bool, 0644);
MODULE_PARM_DESC(cut, "The cable loses every MAD");

static void send_mad(struct host *from, u16 dlid, bool repeat, const u8 *mad)
{
	struct host *to = &hosts[!from->index];

	if (to->lid == dlid && !cut)
		hca_receive(to->hca, from->lid, mad);
}

static int handle_event(struct ib_cm_id *id, const struct ib_cm_event *event)
{
	struct ib_cm_rep_param rep = { .qp_num = ++qpn };

	switch (event->event) {
	case IB_CM_REQ_RECEIVED:
		return ib_send_cm_rep(id, &rep);
	case IB_CM_REP_RECEIVED:
		return ib_send_cm_rtu(id, NULL, 0);
	case IB_CM_DREQ_RECEIVED:
		return ib_send_cm_drep(id, NULL, 0);
	default:
		return 0;
	}
}

static int connect(const char *text, const struct kernel_param *kp)
{
	struct sa_path_rec path = {
		.rec_type = SA_PATH_REC_TYPE_IB, .sgid = hca_gid(&hosts[0]), .dgid = hca_gid(&hosts[1]),
		.ib.slid = cpu_to_be16(hosts[0].lid), .pkey = cpu_to_be16(IB_DEFAULT_PKEY_FULL),
		.mtu = IB_MTU_1024, .reversible = 1, .packet_life_time = 12,
	};
	struct ib_cm_req_param req = {
		.primary_path = &path, .qp_num = ++qpn, .qp_type = IB_QPT_RC,
		.remote_cm_response_timeout = 18, .local_cm_response_timeout = 18, .max_cm_retries = 2,
	};
	u64 service;
	u16 dlid;

	if (sscanf(text, "%hu %llx", &dlid, &service) != 2)
		return -EINVAL;
	path.ib.dlid = cpu_to_be16(dlid);
	req.service_id = cpu_to_be64(service);
	last = ib_create_cm_id(hca_device(hosts[0].hca), handle_event, NULL);
	return IS_ERR(last) ? PTR_ERR(last) : ib_send_cm_req(last, &req);
}
module_param_call(connect, connect, NULL, NULL, 0200);
MODULE_PARM_DESC(connect, "Write a LID and a service ID");

static int disconnect(const char *text, const struct kernel_param *kp)
{
	return ib_send_cm_dreq(last, NULL, 0);
}
module_param_call(disconnect, disconnect, NULL, NULL, 0200);
MODULE_PARM_DESC(disconnect, "Write anything to end the last connection");

/* The module cannot be unloaded, so the guest ends with its adapters. */
static int __init cable_init(void)
{
	hosts[0].hca = hca_plug(&hosts[0], send_mad);
	hosts[1].hca = hca_plug(&hosts[1], send_mad);
	return PTR_ERR_OR_ZERO(ib_cm_insert_listen(hca_device(hosts[1].hca), handle_event,
						   cpu_to_be64(SERVICE)));
}

module_init(cable_init);
MODULE_DESCRIPTION("Two InfiniBand adapters on one cable, for testing");
MODULE_LICENSE("Dual BSD/GPL");
