/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A private ibsim: the process, and the cables in it. */
#ifndef CMSTORM_IBSIM_H
#define CMSTORM_IBSIM_H

#include "engine/fabric/ibsim_client.h"

/* The file that describes a topology to ibsim, for g_free(). */
char *ibsim_net(const struct topology *topology);

/* Starts ibsim with a topology. NULL, with @error set, on failure. */
struct ibsim *ibsim_start(const struct topology *topology, GError **error);

/* Ends it. @sim may be NULL. */
void ibsim_stop(struct ibsim *sim);

/* Pulls a cable or plugs it in, and waits until ibsim has done so. */
bool ibsim_set_cable(struct ibsim *sim, const struct cable *cable, bool up, GError **error);

/* A port's number in ibsim. An adapter's cabled ports are numbered from 1 without gaps. */
unsigned int ibsim_port(const struct node *node, unsigned int port);

/* The GUID that ibsim gives the port at which a node's clients attach. */
uint64_t ibsim_port_guid(const struct node *node);

#endif /* CMSTORM_IBSIM_H */
