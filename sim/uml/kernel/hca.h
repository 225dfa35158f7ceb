/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The modelled HCA: an InfiniBand device with one port, which carries only MADs. */
#ifndef CMSTORM_HCA_H
#define CMSTORM_HCA_H

#include <rdma/ib_verbs.h>

struct host;

typedef void hca_send_fn(struct host *host, u16 dlid, bool repeat, const u8 *mad);

struct hca *hca_plug(struct host *host, hca_send_fn *send);
void hca_unplug(struct hca *hca);
struct ib_device *hca_device(struct hca *hca);
bool hca_receive(struct hca *hca, u16 slid, const u8 *mad);
union ib_gid hca_gid(const struct host *host);

#endif /* CMSTORM_HCA_H */
