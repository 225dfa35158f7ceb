/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* nvme-rdma gives each queue a pool of memory regions, one for each of its entries. */
#ifndef ADVICE_OTHER_NVME_H
#define ADVICE_OTHER_NVME_H

#include <stdint.h>

/* The limits and the default of the kernel's nvme-fabrics. */
#define NVME_MIN_QUEUE_SIZE 16
#define NVME_MAX_QUEUE_SIZE 1024
#define NVME_DEFAULT_QUEUE_SIZE 128
#define NVME_ADMIN_QUEUE_SIZE 32

/* How each subsystem is connected. @queues is 0 where there is no way. */
struct nvme_shape {
	int64_t queues;
	int64_t queue_size;
};

int64_t nvme_regions(struct nvme_shape shape);
struct nvme_shape nvme_fit(struct nvme_shape shape, int64_t regions, int64_t least_size);

#endif
