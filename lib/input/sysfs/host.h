/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A host, from its sysfs or a copy of that. */
#ifndef INPUT_SYSFS_HOST_H
#define INPUT_SYSFS_HOST_H

#include "model/host.h"

struct cm_host *cm_host_read(const char *root, GError **error);

#endif
