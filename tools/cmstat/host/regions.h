/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Memory regions: how many a device has, and how many NVMe over RDMA takes. */
#ifndef CMSTAT_REGIONS_H
#define CMSTAT_REGIONS_H

#include "advice/other/nvme.h"
#include "base/tree.h"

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

int64_t nvme_default_queues(const struct tree *tree);
bool device_regions_read(struct tree *tree, const char *device, struct device_regions *regions,
			 GError **error);

#endif /* CMSTAT_REGIONS_H */
