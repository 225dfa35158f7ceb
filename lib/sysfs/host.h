/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What a host's connection manager has counted, and how it is set, at one moment. */
#ifndef CMSTORM_SYSFS_HOST_H
#define CMSTORM_SYSFS_HOST_H

#include <cmstorm/counters.h>

#include "cm/message.h"
#include "cm/parameters.h"
#include "sysfs/tree.h"

/* Retries are among the sent, and duplicates among the received. */
enum cm_group {
	CM_SENT,
	CM_RETRIES,
	CM_RECEIVED,
	CM_DUPLICATES,
	CM_GROUPS
};

enum cm_module {
	MODULE_ABSENT,
	MODULE_STOCK,
	MODULE_PATCHED,
};

enum port_link {
	LINK_INFINIBAND,
	LINK_ROCE,
	LINK_IWARP,
};

struct cm_group_info {
	const char *name;
	const char *folder;
	const char *help;
};

extern const struct cm_group_info cm_groups[CM_GROUPS];
extern const char *const cm_module_names[];
extern const char *const port_link_names[];

/**
 * struct cm_port - one port of an RDMA device
 * @device: the device's name as a folder, in any encoding
 * @name: that name, fit to print
 * @number: the port's, from 1
 * @link: its transport
 * @state: "ACTIVE", "DOWN" and so on, or "UNKNOWN"
 * @has_counters: whether ib_cm serves the port
 * @has_pending: whether the patched ib_cm does
 * @missing: counters that a copy lacks, which read as 0
 * @count: stock's counters, with each message counted once
 * @pending: the patched module's
 */
struct cm_port {
	char *device;
	char *name;
	unsigned int number;
	enum port_link link;
	char *state;
	bool has_counters;
	bool has_pending;
	unsigned int missing;
	uint64_t count[CM_GROUPS][CM_MESSAGES];
	uint64_t pending[PENDING_COUNTERS];
};

/* Connections that fell back from SMC to TCP for one reason. */
struct smc_fallback {
	uint32_t code;
	bool server;
	uint64_t count;
};

/**
 * struct cm_host - a host
 * @tree: its files
 * @release: its kernel's, or NULL
 * @boot_id: what tells one boot from another, or NULL
 * @module: which ib_cm is loaded
 * @parameter: the patched module's; all are -1 under another
 * @failover_services: that parameter, or NULL if the module has neither it nor failover_timeout
 * @consumer_timeout_exp: the CM response timeout that its rdma_cm asks for
 * @max_backlog: net.rdma_ucm.max_backlog, or TREE_ABSENT
 * @ports: struct cm_port
 * @smc_fallbacks: struct smc_fallback, or NULL; they are not in sysfs, so cmstat adds them
 */
struct cm_host {
	struct tree tree;
	char *release;
	char *boot_id;
	enum cm_module module;
	int parameter[CM_NUMERIC_PARAMETERS];
	char *failover_services;
	int consumer_timeout_exp;
	int64_t max_backlog;
	GPtrArray *ports;
	GArray *smc_fallbacks;
};

/* How long a connection that rdma_cm makes through one port may take. */
struct cm_waits {
	int timeout_exp;
	int tries;
	int packet_life_exp;
	double try_s;
	double total_s;
};

static inline uint64_t excess(uint64_t value, uint64_t over)
{
	return value > over ? value - over : 0;
}

struct cm_host *cm_host_read(const char *root, GError **error);
void cm_host_free(struct cm_host *host);
bool cm_host_require_ports(const struct cm_host *host, GError **error);
bool cm_host_has_parameter(const struct cm_host *host, enum cm_parameter parameter);
int cm_host_timeout_exp(const struct cm_host *host);
struct cm_waits cm_port_waits(const struct cm_host *host, const struct cm_port *port);

#endif /* CMSTORM_SYSFS_HOST_H */
