/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * What a host's connection manager has counted, and how it is set, at one moment.
 * Its strings are interned or constant, so none of them is copied or freed.
 */
#ifndef CMSTORM_SYSFS_HOST_H
#define CMSTORM_SYSFS_HOST_H

#include <cmstorm/counters.h>

#include "base/tree.h"
#include "model/ids.h"
#include "model/message.h"
#include "model/parameters.h"

/* No counter gets here, and sums of them stay within 64 bits. */
#define CM_MAX_COUNT (1LL << 56)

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
	const char *directory;
	const char *help;
};

extern const struct cm_group_info cm_groups[CM_GROUPS];
extern const char *const cm_module_names[];
extern const char *const port_link_names[];

/**
 * struct cm_port - one port of an RDMA device
 * @device: the device's name as a directory, in any encoding
 * @name: that name, fit to print
 * @number: the port's, from 1
 * @link: its transport
 * @state: "ACTIVE", "DOWN" and so on, or "UNKNOWN"
 * @has_counters: whether ib_cm serves the port
 * @has_pending: whether the patched ib_cm does
 * @missing: counters that a copy lacks, which read as 0
 * @count: stock's counters, with each message counted once
 * @pending: the patched module's
 * @packet_life_exp: of its paths, or 0 where the usual one is assumed
 * @lid: on InfiniBand, the first of its LIDs
 * @lmc: it has 2 to this power of them
 * @guid: on InfiniBand, its own
 * @node_guid: its adapter's, as sysfs writes it
 * @addresses: its IP addresses, as strings
 * @link_downed: how often its link has gone down
 * @interface: on RoCE, its network interface
 * @link_mtu: that interface's
 * @soft: it is Soft-RoCE
 * @cm_ids: the IDs of rdma_cm that its device has
 * @max_mr: on a host with NVMe over RDMA, its device's memory regions
 * @mr_in_use: how many of those are taken
 * @mr_error: why those two are not known
 *
 * cm_host_read() leaves those from @lid on unknown: NULL, or TREE_ABSENT.
 */
struct cm_port {
	const char *device;
	const char *name;
	unsigned int number;
	enum port_link link;
	const char *state;
	bool has_counters;
	bool has_pending;
	unsigned int missing;
	uint64_t count[CM_GROUPS][CM_MESSAGES];
	uint64_t pending[PENDING_COUNTERS];
	int packet_life_exp;
	int64_t lid;
	int64_t lmc;
	const char *guid;
	const char *node_guid;
	GPtrArray *addresses;
	int64_t link_downed;
	const char *interface;
	int64_t link_mtu;
	bool soft;
	int64_t cm_ids;
	int64_t max_mr;
	int64_t mr_in_use;
	const char *mr_error;
};

/**
 * struct module_option - one NAME=VALUE that a host will use at its next boot
 * @module: in lower case, with _ for -
 * @name: as written, but with _ for -
 * @value: without quotes
 * @bare: it has no "=", and @value is empty
 * @place: "FILE:LINE"
 * @ignored: modprobe does not take its line for one of options
 * @commented: it follows a # on its line. kmod passes it on all the same.
 */
struct module_option {
	const char *module;
	const char *name;
	const char *value;
	bool bare;
	const char *place;
	bool ignored;
	bool commented;
};

/**
 * struct cm_setup - how a host is set up. What is not known is NULL or TREE_ABSENT.
 * @known: any of this is
 * @live: it was read on the host, and not from a copy that may lack files
 * @has_core: ib_core is loaded
 * @ofed: the RDMA stack is MLNX_OFED's or DOCA's
 * @system: the ID and ID_LIKE of os-release
 * @storage: the loaded modules of storage that uses the CM, between commas
 * @installed: a file that shows that the patched ib_cm has been installed, by any route
 * @installed_elsewhere: the running kernel would not get it from there
 * @refusal: why its package has left the running kernel its own module
 * @signed_only: the kernel loads only signed modules
 * @lacks_rdma_cm: ib_core is loaded, and rdma_cm is not
 * @has_cma_timeout: rdma_cm has the old OFED's parameter
 * @recv_queue_size: ib_core's parameter
 * @nvme_queues: the I/O queues of a default "nvme connect"
 * @has_smc: SMC is loaded
 * @smc_send_wr: net.smc.smcr_max_send_wr
 * @smc_recv_wr: net.smc.smcr_max_recv_wr
 * @options: struct module_option, for ib_cm and rdma_cm. Of two alike, the later holds.
 * @unread: a message for each file of options that could not be read
 */
struct cm_setup {
	bool known;
	bool live;
	bool has_core;
	bool ofed;
	const char *system;
	const char *storage;
	const char *installed;
	bool installed_elsewhere;
	const char *refusal;
	bool signed_only;
	bool lacks_rdma_cm;
	bool has_cma_timeout;
	int64_t recv_queue_size;
	int64_t nvme_queues;
	bool has_smc;
	int64_t smc_send_wr;
	int64_t smc_recv_wr;
	GPtrArray *options;
	GPtrArray *unread;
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
 * @hostname: its name, or NULL
 * @time_s: when it was read, in Unix time; or TREE_ABSENT
 * @release: its kernel's, or NULL
 * @boot_id: what tells one boot from another, or NULL
 * @module: which ib_cm is loaded
 * @parameter: the patched module's; all are -1 under another
 * @failover_services: that parameter, which is no number; or NULL
 * @consumer_timeout_exp: the CM response timeout that its rdma_cm asks for
 * @max_backlog: net.rdma_ucm.max_backlog, or TREE_ABSENT
 * @ports: struct cm_port
 * @smc_fallbacks: struct smc_fallback, or NULL; they are not in sysfs, so cmstat adds them
 * @setup: cmstat adds this too
 * @listeners: struct cm_id, likewise
 * @connections: struct cm_id, likewise; within a state, the oldest first
 * @exact_ids: both have what the patched module lists
 */
struct cm_host {
	struct tree tree;
	const char *hostname;
	int64_t time_s;
	const char *release;
	const char *boot_id;
	enum cm_module module;
	int parameter[CM_PARAMS];
	const char *failover_services;
	int consumer_timeout_exp;
	int64_t max_backlog;
	GPtrArray *ports;
	GArray *smc_fallbacks;
	struct cm_setup setup;
	GPtrArray *listeners;
	GPtrArray *connections;
	bool exact_ids;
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

/* A port's messages of all kinds. */
static inline uint64_t cm_port_total(const struct cm_port *port, enum cm_group group)
{
	uint64_t count = 0;

	for (int message = 0; message < CM_MESSAGES; message++)
		count += port->count[group][message];
	return count;
}

struct cm_host *cm_host_new(void);
struct cm_port *cm_host_add_port(struct cm_host *host, const char *device, unsigned int number);
void cm_port_count_once(struct cm_port *port);
bool cm_port_made_connections(const struct cm_port *port);
void cm_host_free(struct cm_host *host);
bool cm_host_require_ports(const struct cm_host *host, GError **error);
bool cm_host_set_parameter(struct cm_host *host, enum cm_param_id id, const char *text);
void cm_host_options(const struct cm_host *host, GString *text, const char *separator);
int cm_host_timeout_exp(const struct cm_host *host);
struct cm_waits cm_port_waits(const struct cm_host *host, const struct cm_port *port);

/* since.c */
bool since_same_boot(const struct cm_host *host, const struct cm_host *before);
bool since_subtract(struct cm_host *host, const struct cm_host *before);
bool since_subtract_port(struct cm_port *port, const struct cm_host *earlier);

#endif /* CMSTORM_SYSFS_HOST_H */
