/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The IP addresses by which rdma_cm knows a host's RDMA ports. */
#ifndef CMLOAD_JOB_ADDRESS_H
#define CMLOAD_JOB_ADDRESS_H

#include <rdma/rdma_cma.h>

#include "base/table.h"
#include "job/messages.h"

/* The address without its port. */
struct figure address_text(const union load_address *address);

void address_set_port(union load_address *address, uint16_t port);

/* A new ID that is bound to an active InfiniBand or RoCE port by @address, or NULL. */
struct rdma_cm_id *address_bind(union load_address address);

/**
 * address_choose - find the address of this host's best port that address_bind() takes
 * @interface: the network interface that must have it, or NULL for any
 * @address: filled in
 * @error: set if there is none
 *
 * Return: whether there is one.
 */
bool address_choose(const char *interface, union load_address *address, GError **error);

#endif /* CMLOAD_JOB_ADDRESS_H */
