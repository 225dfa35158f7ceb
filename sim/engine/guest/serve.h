/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* cmstorm's side of protocol.h: the answers to what a guest says during a storm. */
#ifndef CMSTORM_GUEST_SERVE_H
#define CMSTORM_GUEST_SERVE_H

#include "engine/guest/bridge.h"

enum stage {
	STAGE_BOOT,
	STAGE_STORM,
	STAGE_DISMANTLE,
	STAGE_OVER,
};

/**
 * struct guest_run - a storm in a guest
 * @guest: the guest
 * @topology: whose first hosts it has
 * @plan: the storm
 * @fabric: from guest_connect() on
 * @observer: whom to tell
 * @raw: what has happened so far
 * @bridge: to @fabric
 * @header: of the guest's latest message
 * @stage: how far it is
 * @silent_from_ns: the guest's CPU time when it was first found silent; 0 once it speaks
 */
struct guest_run {
	struct guest *guest;
	const struct topology *topology;
	const struct plan *plan;
	struct fabric *fabric;
	const struct guest_observer *observer;
	struct raw_result *raw;
	struct bridge *bridge;
	struct storm_header header;
	enum stage stage;
	long long silent_from_ns;
};

/* Reads the rest of the message whose header has been read, and answers. False on failure. */
bool serve_message(struct guest_run *run, GError **error);

/* Sets @error for a message that must not come now. Returns false. */
bool out_of_turn(const struct storm_header *header, GError **error);

#endif /* CMSTORM_GUEST_SERVE_H */
