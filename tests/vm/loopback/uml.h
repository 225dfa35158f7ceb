/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the simulator's hca.c needs of the simulator. It has no locks, so the guest has one CPU. */
#include <rdma/ib_mad.h>

#define GUEST_LATEST 0
#define STORM_VARIANT 1
#define STORM_MAD_SIZE IB_MGMT_MAD_SIZE
#define storm_die panic
#define storm_need(pointer) (pointer)

struct host {
	unsigned int index;
	u16 lid;
	struct {
		u64 node_guid, port_guid;
	} port;
	struct {
		int module;
	} config;
	struct hca *hca;
};

typedef void hca_send_fn(struct host *host, u16 dlid, bool repeat, const u8 *mad);

struct hca *hca_plug(struct host *host, hca_send_fn *send);
void hca_unplug(struct hca *hca);
struct ib_device *hca_device(struct hca *hca);
bool hca_receive(struct hca *hca, u16 slid, const u8 *mad);
union ib_gid hca_gid(const struct host *host);
