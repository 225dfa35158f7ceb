/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A simulated host, as cmstat would see it. */
#ifndef CMSTORM_GUEST_INSPECT_H
#define CMSTORM_GUEST_INSPECT_H

#include "engine/guest/guest.h"

/**
 * inspect_host - answer STORM_FILES
 * @guest: which has sent it
 * @plan: its storm
 * @state: what it sent
 * @host: set to the host with its one port, unless that is out of reach
 * @error: set on failure
 *
 * Return: false if the guest broke.
 */
bool inspect_host(struct guest *guest, const struct plan *plan,
		  const struct storm_host_state *state, struct cm_host **host, GError **error);

#endif /* CMSTORM_GUEST_INSPECT_H */
