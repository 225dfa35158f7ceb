// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A port's addresses, its link and its device's resources. */
#include <arpa/inet.h>
#include <ifaddrs.h>
#include <limits.h>
#include <string.h>

#include "base/text.h"
#include "host/netlink.h"
#include "host/regions.h"
#include "host/survey.h"
#include "input/capture/endpoint.h"

#define PORT_FILE "/sys/class/infiniband/%s/ports/%u/"

/* A port's first GIDs are its own interface's; later ones may be a VLAN's. */
#define GIDS_TO_TRY 8

/* Many of a port's files fail to read while it is down, so these are no error. */
static int64_t read_number(const struct tree *tree, const struct cm_port *port, const char *file)
{
	const char *line = tree_line(tree, PORT_FILE "%s", port->device, port->number, file);

	return line && g_ascii_isdigit(*line) ? MIN(g_ascii_strtoll(line, NULL, 0), CM_MAX_COUNT) :
						TREE_ABSENT;
}

static bool read_gid(const struct tree *tree, const struct cm_port *port, const char *index,
		     struct in6_addr *gid)
{
	const char *line = tree_line(tree, PORT_FILE "gids/%s", port->device, port->number, index);

	return line && inet_pton(AF_INET6, line, gid) == 1 && !IN6_IS_ADDR_UNSPECIFIED(gid);
}

static void add_address(struct cm_port *port, struct cm_address address)
{
	char text[CM_ADDRESS_TEXT];
	const char *interned = intern(cm_address_text(&address, text));

	if (!g_ptr_array_find(port->addresses, interned, NULL))
		g_ptr_array_add(port->addresses, (char *)interned);
}

/* An IPoIB interface's hardware address ends in its port's GUID. */
static void add_ipoib_addresses(const struct tree *tree, struct cm_port *port, const uint8_t *guid)
{
	g_autoptr(GString) tail = g_string_new(NULL);
	struct ifaddrs *list = NULL;

	for (int i = 0; i < 8; i++)
		g_string_append_printf(tail, ":%02x", guid[i]);
	getifaddrs(&list);
	for (const struct ifaddrs *each = list; each; each = each->ifa_next) {
		const char *hardware;
		struct endpoint end;

		if (!each->ifa_addr || !endpoint_of_socket(&end, each->ifa_addr))
			continue;
		hardware = tree_line(tree, "/sys/class/net/%s/address", each->ifa_name);
		if (hardware && g_str_has_suffix(hardware, tail->str))
			add_address(port, end.address);
	}
	freeifaddrs(list);
}

static void read_infiniband(const struct tree *tree, struct cm_port *port)
{
	g_autofree char *guid = NULL;
	struct in6_addr gid;

	port->lid = read_number(tree, port, "lid");
	port->lmc = read_number(tree, port, "lid_mask_count");
	port->link_downed = read_number(tree, port, "counters/link_downed");
	if (!read_gid(tree, port, "0", &gid))
		return;
	guid = g_strdup_printf("0x%08x%08x", g_ntohl(gid.s6_addr32[2]), g_ntohl(gid.s6_addr32[3]));
	port->guid = intern(guid);
	if (tree_is_live(tree))
		add_ipoib_addresses(tree, port, gid.s6_addr + 8);
}

static void read_roce(struct tree *tree, struct cm_port *port)
{
	g_auto(GStrv) gids = tree_list(tree, PORT_FILE "gids", port->device, port->number);
	const char *name = tree_line(tree, "/sys/class/infiniband/%s/parent", port->device);
	struct in6_addr gid;

	for (char **index = gids; *index; index++)
		if (read_gid(tree, port, *index, &gid))
			add_address(port, cm_address_of_gid(gid.s6_addr));

	port->soft = tree_has(tree, "/sys/class/infiniband/%s/parent", port->device);
	for (int i = 0; !name && i < GIDS_TO_TRY; i++)
		name = tree_line(tree, PORT_FILE "gid_attrs/ndevs/%d", port->device, port->number, i);
	port->interface = name;
	if (!name)
		return;
	port->link_mtu = tree_number(tree, 0, INT_MAX, "/sys/class/net/%s/mtu", name);
	port->link_downed = tree_number(tree, 0, CM_MAX_COUNT,
					"/sys/class/net/%s/carrier_down_count", name);
}

static void read_regions(struct tree *tree, struct cm_port *port)
{
	struct device_regions regions = {};
	g_autoptr(GError) error = NULL;

	if (device_regions_read(tree, port->device, &regions, &error)) {
		port->max_mr = regions.max_mr;
		port->mr_in_use = regions.in_use;
	} else {
		port->mr_error = intern_printable(error->message);
	}
}

/**
 * survey_port - add to a port what cm_host_read() leaves out
 * @host: the host, with its setup
 * @port: one of its ports
 */
void survey_port(struct cm_host *host, struct cm_port *port)
{
	int64_t ids = host->setup.live ? netlink_rdma_resources(port->device, "cm_id") : -1;

	port->node_guid = tree_line(&host->tree, "/sys/class/infiniband/%s/node_guid", port->device);
	if (port->link == LINK_INFINIBAND)
		read_infiniband(&host->tree, port);
	else if (port->link == LINK_ROCE)
		read_roce(&host->tree, port);
	if (ids >= 0)
		port->cm_ids = ids;
	if (host->setup.nvme_queues != TREE_ABSENT)
		read_regions(&host->tree, port);
}
