/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The cabling of a fabric, read from a dump or generated. */
#ifndef CMSTORM_TOPOLOGY_H
#define CMSTORM_TOPOLOGY_H

#include <glib.h>
#include <stdbool.h>

struct topology;

/**
 * topology_read - read a dump
 * @path: the file
 * @error: set, with file, line and cause, on failure
 *
 * Return: the topology, or NULL.
 */
struct topology *topology_read(const char *path, GError **error);

/**
 * topology_fat_tree - generate a fat tree
 * @hosts: exactly how many hosts it has
 * @error: set if they do not fit in a subnet
 *
 * Return: the topology, or NULL.
 */
struct topology *topology_fat_tree(unsigned int hosts, GError **error);

void topology_free(struct topology *topology);

unsigned int topology_hosts(const struct topology *topology);
unsigned int topology_switches(const struct topology *topology);

/* A host's description, as valid UTF-8. It is the user's text: escape it. */
const char *topology_host_name(const struct topology *topology, unsigned int host);

/* Each LID that the dump gives a host's ports, with the host's description; for g_hash_table_unref(). */
GHashTable *topology_names_by_lid(const struct topology *topology);

/* The first @n_hosts by name, for topology_find_name() and g_hash_table_unref(). */
GHashTable *topology_index_names(const struct topology *topology, unsigned int n_hosts);

/* The numbers of the hosts that have a name, which @index owns. NULL, with @error set, if none. */
GArray *topology_find_name(const struct topology *topology, GHashTable *index, const char *name,
			   GError **error);

/* Numbers these hosts from 0, and the others after them. A name takes one adapter each time. */
bool topology_put_first(struct topology *topology, char *const *names, GError **error);

/* Gives a host another description. It keeps its number. */
void topology_rename_host(struct topology *topology, unsigned int host, const char *name);

/* The number of the cable on a host's port. */
unsigned int topology_host_cable(const struct topology *topology, unsigned int host);

/**
 * topology_switch_cables - the cables of a switch
 * @topology: the fabric
 * @name: the switch's number (they are ordered as hosts are), GUID or description
 * @port: one port, or 0 for all that are cabled
 * @error: set, without file or line, if there is no such switch or cable
 *
 * Return: an array of the cables' numbers, as unsigned int, or NULL.
 */
GArray *topology_switch_cables(const struct topology *topology, const char *name,
			       unsigned int port, GError **error);

/* Prints its counts, and with @list its hosts and switches. */
void topology_print(const struct topology *topology, bool list, bool as_json);

/* Its port's GUID, as a name; for g_free(). */
char *topology_host_guid(const struct topology *topology, unsigned int host);

#endif /* CMSTORM_TOPOLOGY_H */
