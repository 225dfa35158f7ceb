/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the simulator's hca.c needs of the simulator. It has no locks, so the guest has one CPU. */
#include <rdma/ib_mad.h>

#include "hca.h"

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
