// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <string.h>

#include "job/address.h"

struct figure address_text(const union load_address *address)
{
	const void *bytes = &address->v6.sin6_addr;
	struct figure text = {};

	if (address->any.sa_family == AF_INET)
		bytes = &address->v4.sin_addr;
	inet_ntop(address->any.sa_family, bytes, text.text, sizeof(text.text));
	return text;
}

void address_set_port(union load_address *address, uint16_t port)
{
	if (address->any.sa_family == AF_INET)
		address->v4.sin_port = g_htons(port);
	else
		address->v6.sin6_port = g_htons(port);
}

struct rdma_cm_id *address_bind(union load_address address)
{
	struct ibv_port_attr port;
	struct rdma_cm_id *id;

	if (rdma_create_id(NULL, &id, NULL, RDMA_PS_UDP))
		return NULL;
	address_set_port(&address, 0);
	if (!rdma_bind_addr(id, &address.any) && id->verbs &&
	    id->verbs->device->transport_type == IBV_TRANSPORT_IB &&
	    !ibv_query_port(id->verbs, id->port_num, &port) && port.state == IBV_PORT_ACTIVE)
		return id;
	rdma_destroy_id(id);
	return NULL;
}

/* InfiniBand first, then by rate, then by MTU: a management Ethernet often has RoCE too. */
static double port_merit(const struct rdma_cm_id *id)
{
	g_autofree char *path = g_strdup_printf("%s/ports/%u/rate", id->verbs->device->ibdev_path,
						id->port_num);
	struct ibv_port_attr port = {};
	g_autofree char *rate = NULL;

	g_file_get_contents(path, &rate, NULL, NULL);
	ibv_query_port(id->verbs, id->port_num, &port);
	return 1e6 * (port.link_layer == IBV_LINK_LAYER_INFINIBAND) +
	       100 * g_ascii_strtod(rate ?: "0", NULL) + port.active_mtu + 1;
}

/* Returns 0 if the address is of no use. */
static double take_address(const struct ifaddrs *entry, union load_address *address)
{
	struct rdma_cm_id *id;
	double merit;

	if (!entry->ifa_addr || !(entry->ifa_flags & IFF_UP) || entry->ifa_flags & IFF_LOOPBACK)
		return 0;
	if (entry->ifa_addr->sa_family == AF_INET) {
		memcpy(address, entry->ifa_addr, sizeof(address->v4));
	} else if (entry->ifa_addr->sa_family == AF_INET6) {
		memcpy(address, entry->ifa_addr, sizeof(address->v6));
		/* A link-local address means nothing without the other host's interface. */
		if (address->v6.sin6_scope_id)
			return 0;
	} else {
		return 0;
	}
	id = address_bind(*address);
	if (!id)
		return 0;
	merit = port_merit(id);
	rdma_destroy_id(id);
	return merit;
}

bool address_choose(const char *interface, union load_address *address, GError **error)
{
	struct ifaddrs *list = NULL;
	double best = 0;

	getifaddrs(&list);
	for (const struct ifaddrs *entry = list; entry; entry = entry->ifa_next) {
		bool wanted = !interface || !strcmp(interface, entry->ifa_name);
		union load_address each = {};
		double merit = wanted ? take_address(entry, &each) : 0;

		if (merit > best)
			*address = each;
		best = MAX(best, merit);
	}
	freeifaddrs(list);
	return best > 0 ||
	       error_refuse(error,
			    "%s: %s%s has no IP address on an active InfiniBand or RoCE port. Check \"rdma link\" and \"ip address\", and that rdma_ucm is loaded",
			    g_get_host_name(), interface ? "the interface " : "this host",
			    interface ?: "");
}
