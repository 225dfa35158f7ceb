/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The clients that send MADs through a running ibsim. */
#ifndef CMSTORM_IBSIM_CLIENT_H
#define CMSTORM_IBSIM_CLIENT_H

#include "engine/fabric/daemon.h"
#include "topology/cabling.h"

/* ibsim has ten slots for clients. These are ours, and OpenSM takes the last. */
#define IBSIM_CLIENTS 9
#define IBSIM_SM_SLOT IBSIM_CLIENTS

/* With more, ibsim's socket buffer can fill, and it then spins until we read. */
#define IBSIM_MAX_IN_FLIGHT 64

/* ibsim gives a MAD to QP 1 to OpenSM alone, so that hosts listen on this one. */
#define IBSIM_HOST_QP 2

#define IBSIM_NAME_SIZE 32
#define IBSIM_MAD_SIZE 256

/* What a client and ibsim exchange. All but the padding is big-endian. */
struct ibsim_packet {
	uint16_t dlid;
	uint16_t dlid_pad;
	uint16_t slid;
	uint16_t slid_pad;
	uint32_t dqp;
	uint32_t sqp;
	uint32_t status;
	uint32_t pad;
	uint64_t length;
	uint8_t mad[IBSIM_MAD_SIZE];
};

/**
 * struct ibsim_client - one slot
 * @node: where it is attached, or will be after ibsim_settle(); NULL if it is free
 * @used: the round in which it was last asked for
 */
struct ibsim_client {
	const struct node *node;
	uint64_t used;
};

/**
 * struct ibsim - a running ibsim
 * @daemon: its process
 * @name: the prefix of its sockets' names
 * @control: the socket for attaching clients
 * @unanswered: control messages that await their answer
 * @moving: a slot is being moved, so that what it sends may yet leave from its old node
 * @round: counts calls of ibsim_settle()
 * @clients: by slot
 * @sockets: each slot's socket
 * @ready: an epoll instance over @sockets
 */
struct ibsim {
	struct daemon daemon;
	char name[IBSIM_NAME_SIZE];
	int control;
	unsigned int unanswered;
	bool moving;
	uint64_t round;
	struct ibsim_client clients[IBSIM_CLIENTS];
	int sockets[IBSIM_CLIENTS];
	int ready;
};

/* What ibsim calls a node. */
static inline struct figure ibsim_name(const struct node *node)
{
	struct figure name;

	g_snprintf(name.text, sizeof(name.text), "%x", node->index);
	return name;
}

/* Waits until a new ibsim listens, and opens our sockets. */
bool ibsim_connect(struct ibsim *sim, GError **error);

/* Closes what ibsim_connect() opened. */
void ibsim_disconnect(struct ibsim *sim);

/**
 * ibsim_attach - ask for a client at a node
 * @sim: ibsim, with no MAD in flight
 * @node: a switch, or an adapter for its lowest cabled port
 * @error: set on failure
 *
 * If none is there, a free slot is taken, or else one is moved. At most
 * IBSIM_CLIENTS nodes may be asked for before ibsim_settle(). Until then a packet
 * for the node may be returned, and while @sim is moving none may be sent.
 *
 * Return: the slot, or -1.
 */
int ibsim_attach(struct ibsim *sim, const struct node *node, GError **error);

/* Frees a few idle slots, so that the next round need not move any. Settle before it. */
bool ibsim_free_spares(struct ibsim *sim, GError **error);

/* How many more nodes ibsim_attach() is sure to take before ibsim_settle(). */
unsigned int ibsim_room(const struct ibsim *sim);

/* Waits until ibsim has attached all clients that were asked for. */
bool ibsim_settle(struct ibsim *sim, GError **error);

/* Waits until ibsim has been round its main loop once more. OpenSM must be attached. */
bool ibsim_ping(struct ibsim *sim, GError **error);

/* Frees OpenSM's slot and fills all others, at @node, so that the next OpenSM gets that one. */
bool ibsim_reserve_sm(struct ibsim *sim, const struct node *node, GError **error);

/* Sends a packet from a slot's node. Its length is filled in. */
bool ibsim_send(struct ibsim *sim, int slot, struct ibsim_packet *packet, GError **error);

/* Returns the slot at which the next packet arrives, or -1. One without a route has a status. */
int ibsim_receive(struct ibsim *sim, struct ibsim_packet *packet, GError **error);

#endif /* CMSTORM_IBSIM_CLIENT_H */
