// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <glib.h>

#include "advice/other/nvme.h"

/**
 * nvme_regions - the memory regions that one subsystem takes
 * @shape: its I/O queues
 *
 * Return: the count, with those of its admin queue.
 */
int64_t nvme_regions(struct nvme_shape shape)
{
	return shape.queues * shape.queue_size + NVME_ADMIN_QUEUE_SIZE;
}

/**
 * nvme_fit - fit a subsystem, keeping as many queues as can be kept
 * @shape: what is wanted
 * @regions: what one subsystem may take
 * @least_size: no queue gets shorter than this
 *
 * Return: a shape that is no larger in either respect.
 */
struct nvme_shape nvme_fit(struct nvme_shape shape, int64_t regions, int64_t least_size)
{
	int64_t room = MAX(regions - NVME_ADMIN_QUEUE_SIZE, 0);

	shape.queues = MIN(shape.queues, room / least_size);
	if (shape.queues)
		shape.queue_size = MIN(shape.queue_size, room / shape.queues);
	return shape;
}
