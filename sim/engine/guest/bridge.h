/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What lies between the guest's HCAs and the fabric: counting, noise, and the SA's queue. */
#ifndef CMSTORM_BRIDGE_H
#define CMSTORM_BRIDGE_H

#include "engine/guest/guest.h"

struct bridge;

/**
 * struct bridge_arrivals - the answer to STORM_MADS, from @count on
 * @pad: keeps @count right before @packets
 * @count: of @packets
 * @packets: noise can double a batch
 */
struct bridge_arrivals {
	__u32 pad;
	__u32 count;
	struct storm_packet packets[2 * STORM_BATCH];
};

/* All that is passed must outlive the bridge, which counts into @raw. */
struct bridge *bridge_new(struct fabric *fabric, const struct plan *plan,
			  const struct guest_observer *observer, struct raw_result *raw);
void bridge_free(struct bridge *bridge);

/* The guest may deliver the MADs itself if no fault is scripted, and every pair has its routes. */
bool bridge_choose_direct(struct bridge *bridge, GError **error);
bool bridge_is_direct(const struct bridge *bridge);

/* As in struct storm_port. */
long long bridge_retry_delay_ns(const struct plan *plan, unsigned int host);

/* Carries at most STORM_BATCH MADs. Returns what arrives, until the next call, or NULL. */
const struct bridge_arrivals *bridge_carry(struct bridge *bridge, struct storm_packet *packets,
					   unsigned int count, long long now_ns, GError **error);

/* The record that ranks have cached. It costs the storm nothing. */
bool bridge_cached_path(struct bridge *bridge, struct storm_path *path, GError **error);

/* A rank's own query, which waits its turn at the SA. */
bool bridge_query_path(struct bridge *bridge, const struct storm_path_query *query,
		       long long now_ns, struct storm_path *path, GError **error);

#endif /* CMSTORM_BRIDGE_H */
