// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Reads a host's ports, CM counters and module parameters. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include <rdma/iba_time.h>

#include "base/text.h"
#include "cm/timeouts.h"
#include "sysfs/host.h"

/* No counter gets here, and sums of them stay within 64 bits. */
#define MAX_COUNT (1LL << 56)

const struct cm_group_info cm_groups[CM_GROUPS] = {
	{ "sent", "cm_tx_msgs", "CM messages sent, retries included" },
	{ "retries", "cm_tx_retries", "CM messages sent again, or in answer to a duplicate" },
	{ "received", "cm_rx_msgs", "CM messages received, duplicates included" },
	{ "duplicates", "cm_rx_duplicates", "CM messages received again" },
};

#define FAILOVER_SERVICES "/sys/module/ib_cm/parameters/failover_services"

const char *const cm_module_names[] = { "absent", "stock", "patched" };
const char *const port_link_names[] = { "InfiniBand", "RoCE", "iWARP" };

static uint64_t read_counter(struct tree *tree, struct cm_port *port, const char *folder,
			     const char *group, const char *name)
{
	int64_t value = tree_number(tree, 0, MAX_COUNT, "%s/%s/%s", folder, group, name);

	if (value != TREE_ABSENT)
		return value;
	port->missing++;
	return 0;
}

static bool has_any_group(const struct tree *tree, const char *folder)
{
	for (int group = 0; group < CM_GROUPS; group++)
		if (tree_has(tree, "%s/%s", folder, cm_groups[group].folder))
			return true;
	return false;
}

static void read_counters(struct tree *tree, struct cm_port *port, const char *folder)
{
	/* The kernel counts these twice, and as a retry, when they answer a duplicate. */
	static const enum cm_message doubled[] = { CM_MRA, CM_RTU, CM_DREP };

	port->has_counters = true;
	for (int group = 0; group < CM_GROUPS; group++)
		for (int message = 0; message < CM_MESSAGES; message++)
			port->count[group][message] =
				read_counter(tree, port, folder, cm_groups[group].folder,
					     cm_message_names[message]);

	for (size_t i = 0; i < G_N_ELEMENTS(doubled); i++) {
		uint64_t *sent = &port->count[CM_SENT][doubled[i]];

		*sent = excess(*sent, port->count[CM_RETRIES][doubled[i]]);
	}
}

/* sysfs gives a state as "4: ACTIVE". */
static char *read_state(const struct tree *tree, const char *folder)
{
	g_autofree char *line = tree_line(tree, "%s/state", folder);
	const char *space = line ? strrchr(line, ' ') : NULL;

	return g_strdup(space ? space + 1 : "UNKNOWN");
}

static enum port_link read_link(const struct tree *tree, const char *device, const char *folder)
{
	g_autofree char *type = tree_line(tree, "/sys/class/infiniband/%s/node_type", device);
	g_autofree char *layer = tree_line(tree, "%s/link_layer", folder);

	if (type && g_str_has_suffix(type, "RNIC"))
		return LINK_IWARP;
	return layer && !g_ascii_strcasecmp(layer, "Ethernet") ? LINK_ROCE : LINK_INFINIBAND;
}

static struct cm_port *read_port(struct tree *tree, const char *device, unsigned int number)
{
	g_autofree char *folder = NULL;
	g_autofree char *old_folder = NULL;
	struct cm_port *port = g_new0(struct cm_port, 1);

	folder = g_strdup_printf("/sys/class/infiniband/%s/ports/%u", device, number);
	/* Where the counters were before Linux 5.14. */
	old_folder = g_strdup_printf("/sys/class/infiniband_cm/%s/%u", device, number);

	port->device = g_strdup(device);
	port->name = text_printable(device);
	port->number = number;
	port->link = read_link(tree, device, folder);
	port->state = read_state(tree, folder);
	if (has_any_group(tree, folder))
		read_counters(tree, port, folder);
	else if (has_any_group(tree, old_folder))
		read_counters(tree, port, old_folder);

	port->has_pending = tree_has(tree, "%s/cm_pending", folder);
	for (int i = 0; port->has_pending && i < PENDING_COUNTERS; i++)
		port->pending[i] = read_counter(tree, port, folder, "cm_pending",
						pending_counters[i].name);
	return port;
}

static void free_port(void *data)
{
	struct cm_port *port = data;

	g_free(port->device);
	g_free(port->name);
	g_free(port->state);
	g_free(port);
}

static void read_ports(struct cm_host *host)
{
	g_auto(GStrv) devices = tree_list(&host->tree, "/sys/class/infiniband");

	for (char **device = devices; *device; device++) {
		g_auto(GStrv) ports = NULL;
		guint64 number;

		ports = tree_list(&host->tree, "/sys/class/infiniband/%s/ports", *device);
		for (char **port = ports; *port; port++)
			if (g_ascii_string_to_unsigned(*port, 10, 0, INT_MAX, &number, NULL))
				g_ptr_array_add(host->ports,
						read_port(&host->tree, *device, number));
	}
}

static enum cm_module find_module(const struct cm_host *host)
{
	enum cm_module module = MODULE_ABSENT;

	if (tree_has(&host->tree, "/sys/module/ib_cm/parameters/auto_mra"))
		return MODULE_PATCHED;
	if (tree_has(&host->tree, "/sys/module/ib_cm"))
		module = MODULE_STOCK;

	/* A module that is built in, or left out of a copy, shows by its counters. */
	for (guint i = 0; i < host->ports->len; i++) {
		const struct cm_port *port = host->ports->pdata[i];

		if (port->has_pending)
			return MODULE_PATCHED;
		if (port->has_counters)
			module = MODULE_STOCK;
	}
	return module;
}

static void read_settings(struct cm_host *host)
{
	struct tree *tree = &host->tree;
	int64_t value;

	for (int i = 0; i < CM_NUMERIC_PARAMETERS; i++) {
		const struct cm_parameter_info *info = &cm_parameters[i];

		host->parameter[i] = -1;
		if (host->module != MODULE_PATCHED)
			continue;
		value = tree_number(tree, info->min, info->max, "/sys/module/ib_cm/parameters/%s",
				    info->name);
		host->parameter[i] = value == TREE_ABSENT ? info->preset : (int)value;
	}
	if (host->module == MODULE_PATCHED && tree_has(tree, FAILOVER_SERVICES))
		host->failover_services = tree_line(tree, FAILOVER_SERVICES) ?: g_strdup("");

	value = tree_number(tree, 0, IBA_TIME_MAX,
			    "/sys/module/rdma_cm/parameters/cma_response_timeout");
	if (value == TREE_ABSENT)
		value = tree_has(tree, "/sys/module/mlx_compat") ? OFED_TIMEOUT_EXP :
								   RDMA_CM_TIMEOUT_EXP;
	host->consumer_timeout_exp = (int)value;
	host->max_backlog = tree_number(tree, INT_MIN, INT_MAX,
					"/proc/sys/net/rdma_ucm/max_backlog");
}

/**
 * cm_host_read - read a host's state
 * @root: the folder of a copy, or "" for this host; it must outlive the result
 * @error: why it cannot be read
 *
 * Return: the host, which may have no port; or NULL.
 */
struct cm_host *cm_host_read(const char *root, GError **error)
{
	struct cm_host *host = g_new0(struct cm_host, 1);

	host->tree.root = root;
	host->release = tree_line(&host->tree, "/proc/sys/kernel/osrelease");
	host->boot_id = tree_line(&host->tree, "/proc/sys/kernel/random/boot_id");
	host->ports = g_ptr_array_new_with_free_func(free_port);
	read_ports(host);
	host->module = find_module(host);
	read_settings(host);

	if (host->tree.error) {
		g_propagate_error(error, host->tree.error);
		cm_host_free(host);
		return NULL;
	}
	return host;
}

/**
 * cm_host_free - release a host
 * @host: from cm_host_read(), or NULL
 */
void cm_host_free(struct cm_host *host)
{
	if (!host)
		return;
	g_free(host->release);
	g_free(host->boot_id);
	g_free(host->failover_services);
	g_ptr_array_unref(host->ports);
	if (host->smc_fallbacks)
		g_array_unref(host->smc_fallbacks);
	g_free(host);
}

/**
 * cm_host_require_ports - refuse a host that has no RDMA port
 * @host: the host
 * @error: says what to do about it
 *
 * Return: true if it has one.
 */
bool cm_host_require_ports(const struct cm_host *host, GError **error)
{
	if (host->ports->len)
		return true;
	return error_refuse(error, "no RDMA port in %s/sys/class/infiniband; %s", host->tree.root,
			    tree_is_live(&host->tree) ? "is the adapter's driver loaded?" :
			    "its entries are links, so copy what they lead to (see cmstat(1))");
}

/**
 * cm_host_has_parameter - whether the loaded module has a parameter
 * @host: the host
 * @parameter: the parameter
 *
 * Return: false on stock, and for failover_timeout in the first release.
 */
bool cm_host_has_parameter(const struct cm_host *host, enum cm_parameter parameter)
{
	return host->module == MODULE_PATCHED &&
	       (parameter != PARAM_FAILOVER_TIMEOUT || host->failover_services);
}

/**
 * cm_host_timeout_exp - the CM response timeout in the REQs of rdma_cm
 * @host: the host
 *
 * Return: the exponent.
 */
int cm_host_timeout_exp(const struct cm_host *host)
{
	int set = host->parameter[PARAM_RESPONSE_TIMEOUT];

	return set < 0 ? host->consumer_timeout_exp : set;
}

/**
 * cm_port_waits - how long a REQ of rdma_cm waits for a silent peer
 * @host: the host
 * @port: one of its ports
 *
 * Return: the waits. On InfiniBand they assume OpenSM's packet lifetime.
 */
struct cm_waits cm_port_waits(const struct cm_host *host, const struct cm_port *port)
{
	int retries = host->parameter[PARAM_MAX_RETRIES];
	struct cm_waits waits = {
		.timeout_exp = cm_host_timeout_exp(host),
		.tries = 1 + (retries < 0 ? IBA_CM_MAX_RETRIES : retries),
		.packet_life_exp = OPENSM_PACKET_LIFE_EXP,
	};

	if (port->link == LINK_ROCE && (!host->release || strverscmp(host->release, "6.2") >= 0))
		waits.packet_life_exp = ROCE_PACKET_LIFE_EXP;
	waits.try_s = iba_req_try_ms(waits.timeout_exp, waits.packet_life_exp) / 1e3;
	waits.total_s = waits.tries * waits.try_s;
	return waits;
}
