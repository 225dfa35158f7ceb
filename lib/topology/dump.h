/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * What the readers of the forms of dump share. All pass over lines that
 * are not theirs, since dumps are often logs of a terminal. That loses nothing
 * in silence: a dump lists every cable at both of its ends, and is refused if
 * one is missing.
 */
#ifndef CMSTORM_DUMP_H
#define CMSTORM_DUMP_H

#include "base/text.h"
#include "topology/cabling.h"

/* A neighbour with a higher port is a switch, so the file should list it. */
#define MAX_ADAPTER_PORT 4

/* What a line says of a cable. */
struct claim {
	struct node *node;
	const char *peer_id;
	uint64_t peer_port;
	unsigned int port;
	unsigned int line;
};

/**
 * struct dump - a dump being read
 * @text: its lines
 * @topology: the nodes so far; their cables are entered when all are known
 * @nodes: each node by the ID that other lines call it
 * @claims: struct claim
 * @strings: holds the IDs and names that are needed only while it is read
 */
struct dump {
	const struct text *text;
	struct topology *topology;
	GHashTable *nodes;
	GArray *claims;
	GStringChunk *strings;
};

/**
 * dump_parse - turn a dump's lines into a topology
 * @text: the lines, which are edited
 * @error: set, with file, line and cause, on failure
 *
 * Return: the topology, or NULL.
 */
struct topology *dump_parse(struct text *text, GError **error);

/* Reads the records of ibnetdiscover's usual output, or of ibsim's net files. */
bool dump_read_records(struct dump *dump, GError **error);

/* Reads the lines of "ibnetdiscover -p". */
bool dump_read_port_list(struct dump *dump, GError **error);

/* Reads the output of iblinkinfo. */
bool dump_read_links(struct dump *dump, GError **error);

/* Reads ibdiagnet's net_dump. */
bool dump_read_net(struct dump *dump, GError **error);

/* Adds a node, first listed on @line. NULL, with @error set, if there are too many. */
struct node *dump_add_node(struct dump *dump, unsigned int line, enum node_type type,
			   const char *description, GError **error);

/**
 * dump_add_port - note what a line says of a port
 * @dump: the dump
 * @line: the line
 * @node: the port's node
 * @port: its number, which is checked
 * @peer_id: the node at the other end; NULL if there is no cable
 * @peer_port: the port there
 * @error: set on failure
 *
 * Return: false if the node has no such port, or an earlier line listed it.
 */
bool dump_add_port(struct dump *dump, unsigned int line, struct node *node, uint64_t port,
		   const char *peer_id, uint64_t peer_port, GError **error);

/* Enters the cables once all lines are read. False, with @error set, if two ends disagree. */
bool dump_enter_cables(const struct dump *dump, GError **error);

/* Each of these passes over blanks, and moves *@at on only if it finds what it looks for. */
bool scan_text(const char **at, const char *expected);
bool scan_word(const char **at, const char *expected);
bool scan_number(const char **at, unsigned int base, uint64_t *number);

#endif /* CMSTORM_DUMP_H */
