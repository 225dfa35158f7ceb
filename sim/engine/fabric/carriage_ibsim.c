// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Sends MADs through ibsim, in batches whose hosts fit in its few slots. Each
 * comes out once: at a host, or back at its sender if there is no route.
 */
#include <endian.h>
#include <string.h>

#include "base/error.h"
#include "engine/fabric/carriage.h"

/* ibsim writes the sender's slot over the first two bytes of the transaction ID. */
#define TID_OFFSET 8
#define TID_OVERWRITTEN 2

struct batch {
	struct fabric_packet *packets[IBSIM_MAX_IN_FLIGHT];
	int slots[IBSIM_MAX_IN_FLIGHT];
	unsigned int count;
};

static bool add_packet(struct subnet *subnet, struct batch *batch, struct fabric_packet *packet,
		       GError **error)
{
	const struct node *to = subnet_addressee(subnet, packet);
	int slot;

	packet->to = -1;
	if (!to)
		return true;
	slot = ibsim_attach(subnet->sim, topology_host(subnet->topology, packet->from), error);
	batch->packets[batch->count] = packet;
	batch->slots[batch->count++] = slot;
	return slot >= 0 && ibsim_attach(subnet->sim, to, error) >= 0;
}

/* ibsim leaves the source QP alone, so that carries the packet's place in the batch. */
static bool send_packet(struct ibsim *sim, const struct batch *batch, unsigned int place,
			GError **error)
{
	struct ibsim_packet wire = {
		.dlid = htobe16(batch->packets[place]->dlid),
		.dqp = htobe32(IBSIM_HOST_QP),
		.sqp = htobe32(place),
	};

	memcpy(wire.mad, batch->packets[place]->mad, sizeof(wire.mad));
	return ibsim_send(sim, batch->slots[place], &wire, error);
}

static bool receive_packet(struct subnet *subnet, const struct batch *batch, GError **error)
{
	struct fabric_packet *packet;
	struct ibsim_packet wire;
	const struct node *node;
	int slot;

	slot = ibsim_receive(subnet->sim, &wire, error);
	if (slot < 0)
		return false;
	if (be32toh(wire.sqp) >= batch->count) {
		g_set_error(error, STORM_ERROR, STORM_EXIT_BROKEN,
			    "ibsim delivered a MAD that no host sent");
		return false;
	}
	node = subnet->sim->clients[slot].node;
	/* A packet that runs out of hops is left at a switch, where we may have a client. */
	if (wire.status || !node || node->type == NODE_SWITCH)
		return true;
	packet = batch->packets[be32toh(wire.sqp)];
	packet->to = node->index - subnet->topology->n_switches;
	memcpy(wire.mad + TID_OFFSET, packet->mad + TID_OFFSET, TID_OVERWRITTEN);
	memcpy(packet->mad, wire.mad, sizeof(wire.mad));
	return true;
}

static bool exchange(struct subnet *subnet, const struct batch *batch, GError **error)
{
	for (unsigned int i = 0; i < batch->count; i++)
		if (!send_packet(subnet->sim, batch, i, error))
			return false;
	for (unsigned int i = 0; i < batch->count; i++)
		if (!receive_packet(subnet, batch, error))
			return false;
	return true;
}

/*
 * Storms often yield a MAD or two at a time, each for a host that has no slot,
 * and waiting for ibsim then costs more than its work. So where free slots
 * suffice, the MADs follow the requests for them at once. One that overtakes
 * its receiver's request comes back, and is sent again.
 */
static bool carry_batch(struct subnet *subnet, struct batch *batch, GError **error)
{
	struct ibsim *sim = subnet->sim;
	unsigned int returned = 0;

	if (sim->moving || !sim->unanswered)
		return ibsim_free_spares(sim, error) && ibsim_settle(sim, error) &&
		       exchange(subnet, batch, error);
	if (!ibsim_free_spares(sim, error) || !exchange(subnet, batch, error) ||
	    !ibsim_settle(sim, error))
		return false;
	for (unsigned int i = 0; i < batch->count; i++) {
		if (batch->packets[i]->to < 0) {
			batch->packets[returned] = batch->packets[i];
			batch->slots[returned++] = batch->slots[i];
		}
	}
	batch->count = returned;
	return exchange(subnet, batch, error);
}

bool carry_through_ibsim(struct subnet *subnet, struct fabric_packet *packets, unsigned int count,
			 GError **error)
{
	for (unsigned int next = 0; next < count;) {
		struct batch batch = {};

		while (next < count && batch.count < IBSIM_MAX_IN_FLIGHT &&
		       ibsim_room(subnet->sim) >= 2)
			if (!add_packet(subnet, &batch, &packets[next++], error))
				return false;
		if (!carry_batch(subnet, &batch, error))
			return false;
	}
	return true;
}
