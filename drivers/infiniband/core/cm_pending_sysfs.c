// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* ports/N/cm_pending/: see Documentation/ABI/testing/sysfs-class-infiniband-cm-pending. */
#include <rdma/ib_sysfs.h>

#include "cm_mra.h"

struct cm_pending_attribute {
	struct ib_port_attribute attr;
	enum cm_pending_counter counter;
};

static ssize_t cm_pending_show(struct ib_device *ibdev, u32 port_num,
			       struct ib_port_attribute *attr, char *buf)
{
	const struct cm_pending_attribute *file =
		container_of(attr, struct cm_pending_attribute, attr);

	return sysfs_emit(buf, "%lu\n",
			  cm_pending_counter(cm_port_pending(ibdev, port_num), file->counter));
}

/* Not __ATTR(), which would expand the name "current". */
#define CM_PENDING_ATTR(_name, _counter) {			\
	.attr.attr = { .name = (_name), .mode = 0444 },		\
	.attr.show = cm_pending_show,				\
	.counter = (_counter),					\
}

static struct cm_pending_attribute cm_pending_files[] = {
	CM_PENDING_ATTR("current", CM_PENDING_CURRENT),
	CM_PENDING_ATTR("peak", CM_PENDING_PEAK),
	CM_PENDING_ATTR("parked", CM_PENDING_PARKED),
	CM_PENDING_ATTR("dropped", CM_PENDING_DROPPED),
	CM_PENDING_ATTR("duplicates", CM_PENDING_DUPLICATES),
	CM_PENDING_ATTR("mra_sent", CM_PENDING_MRA_SENT),
	CM_PENDING_ATTR("max_wait_ms", CM_PENDING_MAX_WAIT_MS),
};

static struct attribute *cm_pending_attrs[] = {
	&cm_pending_files[0].attr.attr,
	&cm_pending_files[1].attr.attr,
	&cm_pending_files[2].attr.attr,
	&cm_pending_files[3].attr.attr,
	&cm_pending_files[4].attr.attr,
	&cm_pending_files[5].attr.attr,
	&cm_pending_files[6].attr.attr,
	NULL,
};

const struct attribute_group cm_pending_group = {
	.name = "cm_pending",
	.attrs = cm_pending_attrs,
};
