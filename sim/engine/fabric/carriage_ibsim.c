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

static bool add_packet(struct fabric *fabric, struct batch *batch, struct fabric_packet *packet,
		       GError **error)
{
	const struct node *to = fabric_addressee(fabric, packet);
	int slot;

	packet->to = -1;
	if (!to)
		return true;
	slot = ibsim_attach(fabric->sim, topology_host(fabric->topology, packet->from), error);
	batch->packets[batch->count] = packet;
	batch->slots[batch->count++] = slot;
	return slot >= 0 && ibsim_attach(fabric->sim, to, error) >= 0;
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

static bool receive_packet(struct fabric *fabric, const struct batch *batch, GError **error)
{
	struct fabric_packet *packet;
	struct ibsim_packet wire;
	const struct node *node;
	int slot;

	slot = ibsim_receive(fabric->sim, &wire, error);
	if (slot < 0)
		return false;
	if (be32toh(wire.sqp) >= batch->count)
		return error_broken(error, "ibsim delivered a MAD that no host sent");
	node = fabric->sim->clients[slot].node;
	/* A packet that runs out of hops is left at a switch, where we may have a client. */
	if (wire.status || !node || node->type == NODE_SWITCH)
		return true;
	packet = batch->packets[be32toh(wire.sqp)];
	packet->to = node->index - fabric->topology->n_switches;
	memcpy(wire.mad + TID_OFFSET, packet->mad + TID_OFFSET, TID_OVERWRITTEN);
	memcpy(packet->mad, wire.mad, sizeof(wire.mad));
	return true;
}

static bool exchange(struct fabric *fabric, const struct batch *batch, GError **error)
{
	for (unsigned int i = 0; i < batch->count; i++)
		if (!send_packet(fabric->sim, batch, i, error))
			return false;
	for (unsigned int i = 0; i < batch->count; i++)
		if (!receive_packet(fabric, batch, error))
			return false;
	return true;
}

/*
 * Storms often yield a MAD or two at a time, each for a host that has no slot,
 * and waiting for ibsim then costs more than its work. So where free slots
 * suffice, the MADs follow the requests for them at once. One that overtakes
 * its receiver's request comes back, and is sent again.
 */
static bool carry_batch(struct fabric *fabric, struct batch *batch, GError **error)
{
	struct ibsim *sim = fabric->sim;
	unsigned int returned = 0;

	if (sim->moving || !sim->unanswered)
		return ibsim_free_spares(sim, error) && ibsim_settle(sim, error) &&
		       exchange(fabric, batch, error);
	if (!ibsim_free_spares(sim, error) || !exchange(fabric, batch, error) ||
	    !ibsim_settle(sim, error))
		return false;
	for (unsigned int i = 0; i < batch->count; i++) {
		if (batch->packets[i]->to < 0) {
			batch->packets[returned] = batch->packets[i];
			batch->slots[returned++] = batch->slots[i];
		}
	}
	batch->count = returned;
	return exchange(fabric, batch, error);
}

bool carry_through_ibsim(struct fabric *fabric, struct fabric_packet *packets, unsigned int count,
			 GError **error)
{
	for (unsigned int next = 0; next < count;) {
		struct batch batch = {};

		while (next < count && batch.count < IBSIM_MAX_IN_FLIGHT &&
		       ibsim_room(fabric->sim) >= 2)
			if (!add_packet(fabric, &batch, &packets[next++], error))
				return false;
		if (!carry_batch(fabric, &batch, error))
			return false;
	}
	return true;
}
