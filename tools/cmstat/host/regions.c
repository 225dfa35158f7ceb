// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <infiniband/verbs.h>

#include "host/netlink.h"
#include "host/regions.h"

/**
 * nvme_default_queues - the I/O queues of a subsystem, by default and at most
 * @tree: the host
 *
 * Return: its online CPUs, or 0 if a copy does not show them.
 */
int64_t nvme_default_queues(const struct tree *tree)
{
	const char *list = tree_line(tree, "/sys/devices/system/cpu/online");
	g_auto(GStrv) ranges = g_strsplit(list ? list : "", ",", -1);
	int64_t cpus = 0;

	for (char **range = ranges; *range; range++) {
		char *end;
		unsigned long first = strtoul(*range, &end, 10);
		unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;

		if (*end || end == *range || last < first || last > UINT16_MAX)
			return 0;
		cpus += (int64_t)(last - first + 1);
	}
	return cpus;
}

/* sysfs does not say which device a controller uses, so this is the host's total. */
static int64_t regions_of_controllers(struct tree *tree)
{
	g_auto(GStrv) names = tree_list(tree, "/sys/class/nvme");
	int64_t total = 0;

	for (char **name = names; *name; name++) {
		const char *transport = tree_line(tree, "/sys/class/nvme/%s/transport", *name);
		int64_t queues, last_entry;

		if (g_strcmp0(transport, "rdma"))
			continue;
		queues = tree_number(tree, 0, INT32_MAX, "/sys/class/nvme/%s/queue_count", *name);
		last_entry = tree_number(tree, 0, UINT16_MAX, "/sys/class/nvme/%s/sqsize", *name);
		if (queues > 0 && last_entry >= 0)
			total += nvme_regions((struct nvme_shape){ queues - 1, last_entry + 1 });
	}
	return total;
}

/* Returns 0 or an errno. */
static int query_max_mr(const char *name, int64_t *max_mr)
{
	struct ibv_device **devices = ibv_get_device_list(NULL);
	struct ibv_device_attr attr;
	struct ibv_context *context;
	int cause = ENODEV;

	if (!devices)
		return cause;
	for (struct ibv_device **device = devices; *device; device++) {
		if (strcmp(ibv_get_device_name(*device), name) != 0)
			continue;
		context = ibv_open_device(*device);
		if (!context) {
			cause = errno ? errno : EIO;
			break;
		}
		cause = ibv_query_device(context, &attr);
		if (!cause)
			*max_mr = attr.max_mr;
		ibv_close_device(context);
	}
	ibv_free_device_list(devices);
	return cause;
}

/**
 * device_regions_read - ask a device of the live host about its memory regions
 * @tree: the live host
 * @device: the device's name
 * @regions: the answer. A max_mr that is not 0 is kept.
 * @error: why there is none
 *
 * Return: true if there is an answer.
 */
bool device_regions_read(struct tree *tree, const char *device, struct device_regions *regions,
			 GError **error)
{
	int cause = regions->max_mr ? 0 : query_max_mr(device, &regions->max_mr);
	int64_t listed = netlink_rdma_resources(device, "mr");
	int64_t domains = netlink_rdma_resources(device, "pd");

	if (cause)
		return error_refuse(error,
				    "cannot ask %s for its max_mr (%s); that takes ib_uverbs and the device's libibverbs provider",
				    device, g_strerror(cause));
	if (listed < 0 || domains < 0)
		return error_refuse(error, "the kernel does not say what is in use on %s", device);

	/*
	 * On some devices, each protection domain of the kernel's takes a region
	 * that is not listed. nvme-rdma makes its domain with its first queue.
	 */
	regions->by_nvme = regions_of_controllers(tree);
	regions->by_nvme = MIN(regions->by_nvme, listed);
	regions->in_use = listed + domains + !regions->by_nvme;
	return true;
}
