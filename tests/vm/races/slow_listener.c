// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The kernel's half of races.test: a listener that takes its time inside the
 * callback, as nvmet does, so that requests wait in its queue.
 */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/random.h>
#include <rdma/ib_cm.h>
#include <rdma/rdma_cm.h>

#define PORT 7100

static struct rdma_cm_id *listener;

static int answer(struct rdma_cm_id *id)
{
	struct rdma_conn_param param = { .qp_num = get_random_u32() & 0xffffff };
	u8 dice = get_random_u8();

	if (dice < 8)
		msleep(get_random_u8());
	else if (dice < 64)
		usleep_range(100, 5000);

	switch (get_random_u8() % 8) {
	case 0:
		return -ENOMEM;
	case 1:
		/* What nvmet does when it is out of memory: not a request to park. */
		rdma_reject(id, NULL, 0, IB_CM_REJ_CONSUMER_DEFINED);
		return -ENOMEM;
	case 2:
		return -ECONNREFUSED;
	default:
		return rdma_accept(id, &param);
	}
}

/* Any result but 0 destroys the ID, so a connection ends with its next event. */
static int handle_event(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST)
		return answer(id);
	return id != listener;
}

static void disassociate_nothing(struct ib_ucontext *context)
{
}

/*
 * The core moves a device to another namespace only if it has this operation.
 * rxe lacks it. An empty one, as mlx5 has, does while no process maps a queue.
 */
static int allow_moves(struct ib_device *device)
{
	device->ops.disassociate_ucontext = disassociate_nothing;
	return 0;
}

static struct ib_client client = { .name = "slow_listener", .add = allow_moves };

static int __init slow_listener_init(void)
{
	struct sockaddr_in any = { .sin_family = AF_INET, .sin_port = htons(PORT) };
	int ret;

	listener = rdma_create_id(&init_net, handle_event, NULL, RDMA_PS_TCP, IB_QPT_RC);
	if (IS_ERR(listener))
		return PTR_ERR(listener);
	ret = rdma_bind_addr(listener, (struct sockaddr *)&any);
	if (!ret)
		ret = rdma_listen(listener, 0);
	if (!ret)
		ret = ib_register_client(&client);
	if (ret)
		rdma_destroy_id(listener);
	return ret;
}

/* Delete the devices first: that ends the connections, and they point into here. */
static void __exit slow_listener_exit(void)
{
	ib_unregister_client(&client);
	rdma_destroy_id(listener);
}

module_init(slow_listener_init);
module_exit(slow_listener_exit);
MODULE_DESCRIPTION("A slow RDMA listener, for testing");
MODULE_LICENSE("Dual BSD/GPL");
