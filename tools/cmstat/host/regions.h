/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Memory regions: how many a device has, and how many NVMe over RDMA takes. */
#ifndef CMSTAT_REGIONS_H
#define CMSTAT_REGIONS_H

#include "sysfs/tree.h"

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

/**
 * struct device_regions - a device's memory regions
 * @max_mr: how many it has
 * @in_use: how many are taken, or may be by protection domains
 * @by_nvme: how many of those NVMe over RDMA holds
 */
struct device_regions {
	int64_t max_mr;
	int64_t in_use;
	int64_t by_nvme;
};

int64_t nvme_regions(struct nvme_shape shape);
struct nvme_shape nvme_shorter_queues(struct nvme_shape shape, int64_t regions);
struct nvme_shape nvme_fewer_queues(struct nvme_shape shape, int64_t regions);
int64_t nvme_default_queues(const struct tree *tree);
bool device_regions_read(struct tree *tree, const char *device, struct device_regions *regions,
			 GError **error);

#endif /* CMSTAT_REGIONS_H */
