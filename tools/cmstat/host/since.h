/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What a host has counted since an earlier state of it. */
#ifndef CMSTAT_SINCE_H
#define CMSTAT_SINCE_H

#include "model/host.h"

bool since_same_boot(const struct cm_host *host, const struct cm_host *before);
bool since_subtract(struct cm_host *host, const struct cm_host *before);
bool since_subtract_port(struct cm_port *port, const struct cm_host *earlier);

#endif /* CMSTAT_SINCE_H */
