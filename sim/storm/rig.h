/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A fabric that is routed once for many storms, and a guest that is kept where that is faster. */
#ifndef CMSTORM_STORM_RIG_H
#define CMSTORM_STORM_RIG_H

#include "guest/guest.h"

/**
 * struct rig - what storms run on. The first three are set before its first use, the rest zeroed.
 * @topology: must outlive it; every storm's has the same cables
 * @routing: OpenSM's engine
 * @carriage: how MADs travel
 * @reuse: there will be more storms than one
 * @fabric: once it is up
 * @guest: the guest that is kept, or NULL
 * @kept: its options
 */
struct rig {
	const struct topology *topology;
	const char *routing;
	enum fabric_carriage carriage;
	bool reuse;
	struct fabric *fabric;
	struct guest *guest;
	struct guest_options kept;
};

/* Starts the fabric, unless it is up. False, with @error set, on failure. */
bool rig_route(struct rig *rig, GError **error);

/* As guest_run(), on a rig that is routed. */
struct outcome *rig_run(struct rig *rig, const struct plan *plan, bool debug,
			const struct guest_observer *observer, GError **error);

/* Ends its processes. */
void rig_stop(struct rig *rig);

#endif /* CMSTORM_STORM_RIG_H */
