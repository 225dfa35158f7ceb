/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef CMSTAT_INSTALLED_H
#define CMSTAT_INSTALLED_H

#include "model/host.h"

void installed_read(struct cm_host *host);

#endif /* CMSTAT_INSTALLED_H */
