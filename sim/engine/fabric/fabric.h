/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A running fabric: a private ibsim that holds a topology, and the OpenSM that routes it. */
#ifndef CMSTORM_FABRIC_H
#define CMSTORM_FABRIC_H

#include <cmstorm/protocol.h>
#include <stdint.h>

#include "topology/routing.h"
#include "topology/topology.h"

struct fabric;

/**
 * struct fabric_packet - a MAD to carry
 * @from: the sending host
 * @dlid: where it is addressed to
 * @to: set to the host that received it, or -1 if there was no route
 * @mad: 256 bytes; under FABRIC_IBSIM, overwritten with those that arrived
 */
struct fabric_packet {
	unsigned int from;
	uint16_t dlid;
	int to;
	uint8_t *mad;
};

/* Bytes that ibsim, OpenSM and the tables will need, for refusing a run at once. */
uint64_t fabric_memory_estimate(const struct topology *topology);

/**
 * fabric_start - start ibsim and OpenSM, and wait for SUBNET UP
 * @topology: the cabling; it must outlive the fabric
 * @routing: OpenSM's routing engine
 * @carriage: how fabric_carry() moves MADs
 * @error: set on failure
 *
 * Return: the fabric, or NULL.
 */
struct fabric *fabric_start(const struct topology *topology, const char *routing,
			    enum fabric_carriage carriage, GError **error);

/**
 * fabric_recall - a fabric that is only OpenSM's routes, and has no process
 * @topology: the cabling; it must outlive the fabric
 * @routing: OpenSM's routing engine
 * @error: set on failure
 *
 * The routes come from the cache, or else from ibsim and OpenSM, which are then ended. MADs
 * follow the tables. No cable can be pulled, and the only paths are from hosts 0 and 1
 * to host 0.
 *
 * Return: the fabric, or NULL.
 */
struct fabric *fabric_recall(const struct topology *topology, const char *routing, GError **error);

/* Ends both processes. @fabric may be NULL. */
void fabric_stop(struct fabric *fabric);

enum fabric_carriage fabric_carriage(const struct fabric *fabric);

/* As OpenSM assigned it. */
uint16_t fabric_host_lid(const struct fabric *fabric, unsigned int host);

/* The host that has a LID, or -1. */
int fabric_lid_host(const struct fabric *fabric, uint16_t lid);

/* The engine whose routes are in force: OpenSM falls back where the chosen one cannot route. */
const char *fabric_routing_used(const struct fabric *fabric);

/* Asks OpenSM's SA for the path between two hosts. False, with @error set, if it broke. */
bool fabric_query_path(struct fabric *fabric, unsigned int from, unsigned int to,
		       struct storm_path *path, GError **error);

/* Carries @count packets, any number. False, with @error set, if the fabric broke. */
bool fabric_carry(struct fabric *fabric, struct fabric_packet *packets, unsigned int count,
		  GError **error);

/**
 * fabric_set_cables - pull cables or plug them in, and wait until OpenSM has rerouted
 * @fabric: the fabric
 * @cables: their numbers in the topology; those already in that state are passed over
 * @count: how many
 * @up: true to plug in
 * @error: set on failure
 *
 * Hosts keep their LIDs.
 *
 * Return: false if the fabric broke.
 */
bool fabric_set_cables(struct fabric *fabric, const unsigned int *cables, unsigned int count,
		       bool up, GError **error);

#endif /* CMSTORM_FABRIC_H */
