// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Reads a host's ports, CM counters and module parameters. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include <rdma/iba_time.h>

#include "base/text.h"
#include "cm/timeouts.h"
#include "sysfs/host.h"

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
	int64_t value = tree_number(tree, 0, CM_MAX_COUNT, "%s/%s/%s", folder, group, name);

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

/**
 * cm_port_count_once - correct a port's counters, as sysfs gave them
 * @port: the port
 */
void cm_port_count_once(struct cm_port *port)
{
	/* The kernel counts these twice, and as a retry, when they answer a duplicate. */
	static const enum cm_message doubled[] = { CM_MRA, CM_RTU, CM_DREP };

	for (size_t i = 0; i < G_N_ELEMENTS(doubled); i++) {
		uint64_t *sent = &port->count[CM_SENT][doubled[i]];

		*sent = excess(*sent, port->count[CM_RETRIES][doubled[i]]);
	}
}

static void read_counters(struct tree *tree, struct cm_port *port, const char *folder)
{
	port->has_counters = true;
	for (int group = 0; group < CM_GROUPS; group++)
		for (int message = 0; message < CM_MESSAGES; message++)
			port->count[group][message] =
				read_counter(tree, port, folder, cm_groups[group].folder,
					     cm_message_names[message]);
	cm_port_count_once(port);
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

static void read_port(struct cm_host *host, const char *device, unsigned int number)
{
	struct cm_port *port = cm_host_add_port(host, device, number);
	struct tree *tree = &host->tree;
	g_autofree char *folder = NULL;
	g_autofree char *old_folder = NULL;

	folder = g_strdup_printf("/sys/class/infiniband/%s/ports/%u", device, number);
	/* Where the counters were before Linux 5.14. */
	old_folder = g_strdup_printf("/sys/class/infiniband_cm/%s/%u", device, number);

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
}

static void free_port(void *data)
{
	struct cm_port *port = data;

	g_free(port->device);
	g_free(port->name);
	g_free(port->state);
	g_free(port->guid);
	g_ptr_array_unref(port->addresses);
	g_free(port->interface);
	g_free(port->mr_error);
	g_free(port);
}

static void free_option(void *data)
{
	struct module_option *option = data;

	g_free(option->module);
	g_free(option->name);
	g_free(option->value);
	g_free(option->place);
	g_free(option);
}

/**
 * cm_host_new - make a host of which nothing is known
 *
 * Return: the host, for cm_host_free().
 */
struct cm_host *cm_host_new(void)
{
	struct cm_host *host = g_new(struct cm_host, 1);

	*host = (struct cm_host){
		.tree.root = "",
		.time_s = TREE_ABSENT,
		.consumer_timeout_exp = RDMA_CM_TIMEOUT_EXP,
		.max_backlog = TREE_ABSENT,
		.ports = g_ptr_array_new_with_free_func(free_port),
		.setup = {
			.recv_queue_size = TREE_ABSENT,
			.nvme_queues = TREE_ABSENT,
			.smc_send_wr = TREE_ABSENT,
			.smc_recv_wr = TREE_ABSENT,
			.options = g_ptr_array_new_with_free_func(free_option),
			.unread = g_ptr_array_new_with_free_func(g_free),
		},
	};
	for (int i = 0; i < CM_NUMERIC_PARAMETERS; i++)
		host->parameter[i] = -1;
	return host;
}

/**
 * cm_host_add_port - give a host a port of which nothing is known
 * @host: which owns it
 * @device: its device's name
 * @number: its own number
 *
 * Return: the port. The caller sets its state.
 */
struct cm_port *cm_host_add_port(struct cm_host *host, const char *device, unsigned int number)
{
	struct cm_port *port = g_new(struct cm_port, 1);

	*port = (struct cm_port){
		.device = g_strdup(device),
		.name = text_printable(device),
		.number = number,
		.lid = TREE_ABSENT,
		.lmc = TREE_ABSENT,
		.addresses = g_ptr_array_new_with_free_func(g_free),
		.link_downed = TREE_ABSENT,
		.link_mtu = TREE_ABSENT,
		.cm_ids = TREE_ABSENT,
		.max_mr = TREE_ABSENT,
		.mr_in_use = TREE_ABSENT,
	};
	g_ptr_array_add(host->ports, port);
	return port;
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
				read_port(host, *device, number);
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

	for (int i = 0; host->module == MODULE_PATCHED && i < CM_NUMERIC_PARAMETERS; i++) {
		const struct cm_parameter_info *info = &cm_parameters[i];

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
	struct cm_host *host = cm_host_new();

	host->tree.root = root;
	host->hostname = tree_line(&host->tree, "/proc/sys/kernel/hostname");
	if (tree_is_live(&host->tree))
		host->time_s = g_get_real_time() / G_USEC_PER_SEC;
	host->release = tree_line(&host->tree, "/proc/sys/kernel/osrelease");
	host->boot_id = tree_line(&host->tree, "/proc/sys/kernel/random/boot_id");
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
	g_free(host->hostname);
	g_free(host->release);
	g_free(host->boot_id);
	g_free(host->failover_services);
	g_ptr_array_unref(host->ports);
	if (host->smc_fallbacks)
		g_array_unref(host->smc_fallbacks);
	g_free(host->setup.system);
	g_free(host->setup.storage);
	g_free(host->setup.installed);
	g_free(host->setup.refusal);
	g_ptr_array_unref(host->setup.options);
	g_ptr_array_unref(host->setup.unread);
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
