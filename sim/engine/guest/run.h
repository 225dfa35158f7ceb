/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* cmstorm's side of protocol.h: a storm in a guest, and the answers to what the guest says. */
#ifndef CMSTORM_GUEST_RUN_H
#define CMSTORM_GUEST_RUN_H

#include "engine/guest/machine.h"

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
 * @fabric: from guest_serve() on
 * @observer: whom to tell
 * @raw: what has happened so far
 * @header: of the guest's latest message
 * @stage: how far it is
 * @silent_from_ns: the guest's CPU time when it was first found silent; 0 once it speaks
 * @sent: how many MADs each host has sent
 * @requests: a request's index, by its client's host and communication ID; kept for an observer
 * @sa_busy_until_ns: when the SA has served every query so far
 * @direct: the guest delivers the MADs itself
 */
struct guest_run {
	struct guest *guest;
	const struct topology *topology;
	const struct plan *plan;
	struct fabric *fabric;
	const struct guest_observer *observer;
	struct raw_result *raw;
	struct storm_header header;
	enum stage stage;
	long long silent_from_ns;
	uint64_t *sent;
	GHashTable *requests;
	long long sa_busy_until_ns;
	bool direct;
};

/* Each reads the rest of the message whose header has been read, and answers. False on failure. */
bool serve_message(struct guest_run *run, GError **error);
bool serve_loaded(struct guest_run *run, GError **error);
bool serve_mads(struct guest_run *run, GError **error);
bool serve_path(struct guest_run *run, GError **error);
bool serve_files(struct guest_run *run, GError **error);

/* Sets @error for a message that must not come now. Returns false. */
bool out_of_turn(const struct storm_header *header, GError **error);

#endif /* CMSTORM_GUEST_RUN_H */
