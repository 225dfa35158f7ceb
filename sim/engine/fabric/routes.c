// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "engine/fabric/routes.h"

#include "base/error.h"
#include "engine/fabric/daemon.h"
#include "engine/fabric/opensm.h"

/* Change it with struct routes. */
#define FORMAT "routes 2"

static size_t routes_size(const struct routes *routes)
{
	return sizeof(*routes) + routes->n_nodes * sizeof(uint16_t) +
	       (size_t)(routes->n_nodes - routes->n_hosts) * routes->n_blocks * LFT_BLOCK;
}

struct routes *routes_new(const struct topology *topology, unsigned int n_lids)
{
	const struct routes start = {
		.n_nodes = topology->n_switches + topology->n_hosts,
		.n_hosts = topology->n_hosts,
		.n_blocks = (n_lids + LFT_BLOCK - 1) / LFT_BLOCK,
	};
	struct routes *routes = g_malloc0(routes_size(&start));

	*routes = start;
	return routes;
}

static bool add_program(GChecksum *sum, const char *program, GError **error)
{
	g_autofree char *path = daemon_find(program, error);
	g_autofree char *bytes = NULL;
	size_t size;

	if (!path)
		return false;
	if (!g_file_get_contents(path, &bytes, &size, NULL))
		return error_broken(error, "cannot read %s", path);
	g_checksum_update(sum, (const guchar *)bytes, (gssize)size);
	return true;
}

char *routes_key(const struct topology *topology, const char *routing, GError **error)
{
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
	g_autofree char *start = g_strdup_printf(FORMAT ", %u hosts\n", topology->n_hosts);
	g_autofree char *config = opensm_config(routing);
	g_autofree char *net = ibsim_net(topology);

	g_checksum_update(sum, (const guchar *)start, -1);
	g_checksum_update(sum, (const guchar *)config, -1);
	g_checksum_update(sum, (const guchar *)net, -1);
	if (!add_program(sum, "ibsim", error) ||
	    !add_program(sum, "opensm", error))
		return NULL;
	return g_strdup(g_checksum_get_string(sum));
}

struct routes *routes_load(const char *key)
{
	size_t size;
	struct routes *routes = cache_load(key, &size);

	if (routes && (size < sizeof(*routes) || size != routes_size(routes)))
		g_clear_pointer(&routes, g_free);
	return routes;
}

void routes_store(const char *key, struct routes *routes)
{
	cache_store(key, routes, routes_size(routes));
}
