// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Listeners that sleep in their callback, as nvmet does, or that hang there. */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/random.h>
#include <rdma/rdma_cm.h>

static unsigned int port = 7200, count = 1, accept_ms;
module_param(port, uint, 0444);
module_param(count, uint, 0444);
MODULE_PARM_DESC(count, "Listeners, on that port and those above it");
module_param(accept_ms, uint, 0444);
MODULE_PARM_DESC(accept_ms, "Time to accept a request; with 0, the callback hangs");

static bool blocking;
module_param(blocking, bool, 0644);
MODULE_PARM_DESC(blocking, "Set by a callback that hangs; clear it to let that return");

static int handle_event(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	struct rdma_conn_param param = { .qp_num = get_random_u32() & 0xffffff };

	if (event->event != RDMA_CM_EVENT_CONNECT_REQUEST)
		return event->event == RDMA_CM_EVENT_DISCONNECTED;
	if (accept_ms) {
		msleep(accept_ms);
		return rdma_accept(id, &param);
	}
	WRITE_ONCE(blocking, true);
	while (READ_ONCE(blocking))
		msleep(100);
	return -ECONNREFUSED;
}

/* The module cannot be unloaded, so the guest ends with its listeners. */
static int __init listeners_init(void)
{
	struct rdma_cm_id *id;
	unsigned int i;

	for (i = 0; i < count; i++) {
		struct sockaddr_in any = { .sin_family = AF_INET, .sin_port = htons(port + i) };

		id = rdma_create_id(&init_net, handle_event, NULL, RDMA_PS_TCP, IB_QPT_RC);
		WARN_ON(IS_ERR(id) || rdma_bind_addr(id, (struct sockaddr *)&any) ||
			rdma_listen(id, 0));
	}
	return 0;
}

module_init(listeners_init);
MODULE_DESCRIPTION("RDMA listeners that are slow or hang, for testing");
MODULE_LICENSE("Dual BSD/GPL");
