// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Reads a host's ports, CM counters and module parameters. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include <rdma/iba_time.h>

#include "input/sysfs/snapshot.h"
#include "model/timeouts.h"

#define PARAMETER_FILE "/sys/module/ib_cm/parameters/%s"

static uint64_t read_counter(struct tree *tree, struct cm_port *port, const char *directory,
			     const char *group, const char *name)
{
	int64_t value = tree_number(tree, 0, CM_MAX_COUNT, "%s/%s/%s", directory, group, name);

	if (value != TREE_ABSENT)
		return value;
	port->missing++;
	return 0;
}

static bool has_any_group(const struct tree *tree, const char *directory)
{
	for (int group = 0; group < CM_GROUPS; group++)
		if (tree_has(tree, "%s/%s", directory, cm_groups[group].directory))
			return true;
	return false;
}

static void read_counters(struct tree *tree, struct cm_port *port, const char *directory)
{
	port->has_counters = true;
	for (int group = 0; group < CM_GROUPS; group++)
		for (int message = 0; message < CM_MESSAGES; message++)
			port->count[group][message] =
				read_counter(tree, port, directory, cm_groups[group].directory,
					     cm_message_names[message]);
	cm_port_count_once(port);
}

/* sysfs gives a state as "4: ACTIVE". */
static const char *read_state(const struct tree *tree, const char *directory)
{
	const char *line = tree_line(tree, "%s/state", directory);
	const char *space = line ? strrchr(line, ' ') : NULL;

	return space ? space + 1 : "UNKNOWN";
}

static enum port_link read_link(const struct tree *tree, const char *device, const char *directory)
{
	const char *type = tree_line(tree, "/sys/class/infiniband/%s/node_type", device);
	const char *layer = tree_line(tree, "%s/link_layer", directory);

	if (type && g_str_has_suffix(type, "RNIC"))
		return LINK_IWARP;
	return layer && !g_ascii_strcasecmp(layer, "Ethernet") ? LINK_ROCE : LINK_INFINIBAND;
}

static void read_port(struct cm_host *host, const char *device, unsigned int number)
{
	struct cm_port *port = cm_host_add_port(host, device, number);
	struct tree *tree = &host->tree;
	g_autofree char *directory = NULL;
	g_autofree char *old_directory = NULL;

	directory = g_strdup_printf("/sys/class/infiniband/%s/ports/%u", device, number);
	/* Where the counters were before Linux 5.14. */
	old_directory = g_strdup_printf("/sys/class/infiniband_cm/%s/%u", device, number);

	port->link = read_link(tree, device, directory);
	port->state = read_state(tree, directory);
	if (has_any_group(tree, directory))
		read_counters(tree, port, directory);
	else if (has_any_group(tree, old_directory))
		read_counters(tree, port, old_directory);

	port->has_pending = tree_has(tree, "%s/cm_pending", directory);
	for (int i = 0; port->has_pending && i < PENDING_COUNTERS; i++)
		port->pending[i] = read_counter(tree, port, directory, "cm_pending",
						pending_counters[i].name);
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

	for (int id = 0; host->module == MODULE_PATCHED && id < CM_PARAMS; id++) {
		const char *name = cm_params[id].name;
		const char *text = tree_line(tree, PARAMETER_FILE, name);

		host->parameter[id] = cm_params[id].initial;
		if (!text && id == CM_PARAM_FAILOVER_SERVICES && tree_has(tree, PARAMETER_FILE, name))
			text = "";
		if (text && !cm_host_set_parameter(host, id, text) && !tree->error)
			error_refuse(&tree->error, "%s" PARAMETER_FILE ": \"%s\" is not %s", tree->root,
				     name, text, cm_params[id].values);
	}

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
 * @root: the directory of a copy, or "" for this host; it must outlive the result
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
