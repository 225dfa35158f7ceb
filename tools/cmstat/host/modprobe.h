/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The module options that a host will use at its next boot. */
#ifndef CMSTAT_MODPROBE_H
#define CMSTAT_MODPROBE_H

#include "model/host.h"

void modprobe_read(const struct tree *tree, struct cm_setup *setup);

#endif /* CMSTAT_MODPROBE_H */
