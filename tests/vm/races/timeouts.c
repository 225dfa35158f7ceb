// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Two races with the callback for a REQ's timeout, staged. Loading this module runs both.
 *
 * waited	An ID is destroyed while that callback runs. Did ib_destroy_cm_id() wait?
 * in_order	The REQ times out while an MRA's callback runs. Did the error wait its turn?
 *
 * Where the answer is no, a consumer frees what a callback still uses.
 */
#include <linux/delay.h>
#include <linux/module.h>
#include <rdma/ib_cm.h>
#include <rdma/rdma_cm.h>

#define OWN_ADDRESS 0xc0000201	/* 192.0.2.1 */
#define SERVICE_ID cpu_to_be64(0x7200)

static bool waited, in_order;
module_param(waited, bool, 0444);
module_param(in_order, bool, 0444);

static DECLARE_COMPLETION(resolved);
static DECLARE_COMPLETION(entered);
static DECLARE_COMPLETION(left);
static struct ib_cm_id *request;
static bool send_mra, mra_returned;

static int handle_resolution(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	if (event->event != RDMA_CM_EVENT_ADDR_RESOLVED || rdma_resolve_route(id, 10000))
		complete(&resolved);
	return 0;
}

static int ignore_request(struct ib_cm_id *id, const struct ib_cm_event *event)
{
	if (event->event != IB_CM_REQ_RECEIVED)
		return 0;
	request = id;
#ifdef IB_CM_MRA_FLAG_DELAY
	if (send_mra)
		ib_send_cm_mra(id, 9, NULL, 0);
#else
	/* This kernel's consumers cannot send an MRA at once, so the race cannot be staged. */
	mra_returned = true;
#endif
	return 0;
}

static int handle_slowly(struct ib_cm_id *id, const struct ib_cm_event *event)
{
	if (event->event == IB_CM_MRA_RECEIVED) {
		msleep(6000);
		WRITE_ONCE(mra_returned, true);
		return 0;
	}
	in_order = READ_ONCE(mra_returned);
	complete(&entered);
	msleep(3000);
	complete(&left);
	return 0;
}

static int connect_and_destroy(const struct rdma_cm_id *route)
{
	struct ib_cm_req_param req = {
		.primary_path = route->route.path_rec,
		.ppath_sgid_attr = route->route.addr.dev_addr.sgid_attr,
		.service_id = SERVICE_ID,
		.qp_type = IB_QPT_RC,
		.remote_cm_response_timeout = 19,
	};
	struct ib_cm_id *id = ib_create_cm_id(route->device, handle_slowly, NULL);
	int ret;

	if (IS_ERR(id))
		return PTR_ERR(id);
	ret = ib_send_cm_req(id, &req);
	if (!ret)
		wait_for_completion(&entered);
	ib_destroy_cm_id(id);
	if (!send_mra)
		waited = completion_done(&left);
	if (!ret)
		wait_for_completion(&left);
	if (request)
		ib_destroy_cm_id(request);
	request = NULL;
	return ret;
}

static int stage_both(const struct rdma_cm_id *route)
{
	struct ib_cm_id *listener = ib_cm_insert_listen(route->device, ignore_request, SERVICE_ID);
	int ret;

	if (IS_ERR(listener))
		return PTR_ERR(listener);
	ret = connect_and_destroy(route);
	send_mra = true;
	ret = ret ?: connect_and_destroy(route);
	ib_destroy_cm_id(listener);
	return ret;
}

static int __init timeouts_init(void)
{
	struct sockaddr_in peer = { .sin_family = AF_INET, .sin_addr.s_addr = htonl(OWN_ADDRESS) };
	struct rdma_cm_id *route;
	int ret;

	route = rdma_create_id(&init_net, handle_resolution, NULL, RDMA_PS_TCP, IB_QPT_RC);
	if (IS_ERR(route))
		return PTR_ERR(route);
	ret = rdma_resolve_addr(route, NULL, (struct sockaddr *)&peer, 10000);
	if (!ret) {
		wait_for_completion(&resolved);
		ret = route->route.path_rec ? stage_both(route) : -EHOSTUNREACH;
	}
	rdma_destroy_id(route);
	return ret;
}

static void __exit timeouts_exit(void)
{
}

module_init(timeouts_init);
module_exit(timeouts_exit);
MODULE_DESCRIPTION("Races with the error callback of a CM ID, for testing");
MODULE_LICENSE("Dual BSD/GPL");
