// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "model/host.h"
#include "model/timeouts.h"

const struct cm_group_info cm_groups[CM_GROUPS] = {
	{ "sent", "cm_tx_msgs", "CM messages sent, retries included" },
	{ "retries", "cm_tx_retries", "CM messages sent again, or in answer to a duplicate" },
	{ "received", "cm_rx_msgs", "CM messages received, duplicates included" },
	{ "duplicates", "cm_rx_duplicates", "CM messages received again" },
};

const char *const cm_module_names[] = { "absent", "stock", "patched" };
const char *const port_link_names[] = { "InfiniBand", "RoCE", "iWARP" };

static void free_port(void *data)
{
	struct cm_port *port = data;

	g_ptr_array_unref(port->addresses);
	g_free(port);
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
		.listeners = cm_ids_new(),
		.connections = cm_ids_new(),
		.setup = {
			.recv_queue_size = TREE_ABSENT,
			.nvme_queues = TREE_ABSENT,
			.smc_send_wr = TREE_ABSENT,
			.smc_recv_wr = TREE_ABSENT,
			.options = g_ptr_array_new_with_free_func(g_free),
			.unread = g_ptr_array_new(),
		},
	};
	for (int i = 0; i < CM_PARAMS; i++)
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
		.device = intern(device),
		.name = intern_printable(device),
		.number = number,
		.lid = TREE_ABSENT,
		.lmc = TREE_ABSENT,
		.addresses = g_ptr_array_new(),
		.link_downed = TREE_ABSENT,
		.link_mtu = TREE_ABSENT,
		.cm_ids = TREE_ABSENT,
		.max_mr = TREE_ABSENT,
		.mr_in_use = TREE_ABSENT,
	};
	g_ptr_array_add(host->ports, port);
	return port;
}

/**
 * cm_host_free - release a host
 * @host: from cm_host_read(), or NULL
 */
void cm_host_free(struct cm_host *host)
{
	if (!host)
		return;
	g_ptr_array_unref(host->ports);
	g_ptr_array_unref(host->listeners);
	g_ptr_array_unref(host->connections);
	if (host->smc_fallbacks)
		g_array_unref(host->smc_fallbacks);
	g_ptr_array_unref(host->setup.options);
	g_ptr_array_unref(host->setup.unread);
	g_free(host);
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
 * cm_host_set_parameter - record a parameter of the patched module
 * @host: the host
 * @id: the parameter
 * @text: its value, as sysfs gives it
 *
 * Return: false if the module cannot have that value.
 */
bool cm_host_set_parameter(struct cm_host *host, enum cm_param_id id, const char *text)
{
	g_autofree char *value = g_strchomp(g_strdup(text));

	host->parameter[id] = cm_param_parse(&cm_params[id], text);
	if (id == CM_PARAM_FAILOVER_SERVICES)
		host->failover_services = intern(value);
	return host->parameter[id] != -EINVAL;
}

/**
 * cm_host_options - list the parameters that differ from their defaults
 * @host: the host
 * @text: gets each as NAME=VALUE
 * @separator: goes before each
 */
void cm_host_options(const struct cm_host *host, GString *text, const char *separator)
{
	static const struct cm_services usual = CM_SERVICES_DEFAULT;
	struct cm_services list;

	for (int id = 0; host->module == MODULE_PATCHED && id < CM_PARAMS; id++) {
		g_autofree char *option = parameter_option(id, host->parameter[id]);

		if (host->parameter[id] != cm_params[id].initial)
			g_string_append_printf(text, "%s%s", separator, option);
	}
	if (host->failover_services && (cm_services_parse(&list, host->failover_services) ||
					memcmp(&list, &usual, sizeof(list)) != 0))
		g_string_append_printf(text, "%sfailover_services=%s", separator,
				       host->failover_services);
}

/**
 * cm_host_timeout_exp - the CM response timeout in the REQs of rdma_cm
 * @host: the host
 *
 * Return: the exponent.
 */
int cm_host_timeout_exp(const struct cm_host *host)
{
	int set = host->parameter[CM_PARAM_RESPONSE_TIMEOUT];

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
	int retries = host->parameter[CM_PARAM_MAX_RETRIES];
	struct cm_waits waits = {
		.timeout_exp = cm_host_timeout_exp(host),
		.tries = 1 + (retries < 0 ? IBA_CM_MAX_RETRIES : retries),
		.packet_life_exp = OPENSM_PACKET_LIFE_EXP,
	};

	if (port->packet_life_exp)
		waits.packet_life_exp = port->packet_life_exp;
	else if (port->link == LINK_ROCE && (!host->release ||
					     strverscmp(host->release, "6.2") >= 0))
		waits.packet_life_exp = ROCE_PACKET_LIFE_EXP;
	waits.try_s = iba_req_try_ms(waits.timeout_exp, waits.packet_life_exp) / 1e3;
	waits.total_s = waits.tries * waits.try_s;
	return waits;
}

/**
 * cm_port_made_connections - whether a port has asked for a connection, or been asked
 * @port: the port
 *
 * Return: true if so. Disconnections do not count: they may be of those from before a snapshot.
 */
bool cm_port_made_connections(const struct cm_port *port)
{
	static const enum cm_message signs[] = { CM_REQ, CM_MRA, CM_REP, CM_RTU, CM_SIDR_REQ };

	for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
		if (port->count[CM_SENT][signs[i]] || port->count[CM_RECEIVED][signs[i]])
			return true;
	return false;
}
