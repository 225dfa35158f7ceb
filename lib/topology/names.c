// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Hosts by their names. A name is the first word of a description, so several may share one.
 * The GUID of its port names one adapter.
 */
#include <string.h>

#include "base/error.h"
#include "base/hostlist.h"
#include "topology/cabling.h"

static char *key_of(const char *name)
{
	g_autofree char *word = host_short_name(name);

	return g_ascii_strdown(word, -1);
}

static void add_name(GHashTable *index, char *key, unsigned int host)
{
	GArray *hosts = g_hash_table_lookup(index, key);

	hosts = hosts ? g_array_ref(hosts) : g_array_new(false, false, sizeof(host));
	g_hash_table_insert(index, key, g_array_append_val(hosts, host));
}

char *topology_host_guid(const struct topology *topology, unsigned int host)
{
	return g_strdup(guid_name(host_port(topology_host(topology, host))->guid).text);
}

GHashTable *topology_index_names(const struct topology *topology, unsigned int n_hosts)
{
	GHashTable *index =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);

	for (unsigned int host = 0; host < n_hosts; host++) {
		add_name(index, key_of(topology_host_name(topology, host)), host);
		add_name(index, topology_host_guid(topology, host), host);
	}
	return index;
}

GArray *topology_find_name(const struct topology *topology, GHashTable *index, const char *name,
			   GError **error)
{
	g_autofree char *key = key_of(name);
	GArray *hosts = g_hash_table_lookup(index, key);
	const char *first = topology_host_name(topology, 0);

	if (!hosts)
		error_refuse(error, "no host is called \"%s\"; the first is \"%.*s\"", name,
			     (int)strcspn(first, " "), first);
	return hosts;
}

bool topology_put_first(struct topology *topology, char *const *names, GError **error)
{
	g_autoptr(GHashTable) index = topology_index_names(topology, topology->n_hosts);
	g_autoptr(GPtrArray) order = g_ptr_array_new();
	g_autofree bool *taken = g_new0(bool, topology->n_hosts);

	for (; *names; names++) {
		GArray *hosts = topology_find_name(topology, index, *names, error);

		if (!hosts)
			return false;
		while (hosts->len && taken[g_array_index(hosts, unsigned int, 0)])
			g_array_remove_index(hosts, 0);
		if (!hosts->len)
			return error_refuse(error, "\"%s\" is named more often than it has adapters",
					    *names);
		taken[g_array_index(hosts, unsigned int, 0)] = true;
		g_ptr_array_add(order, topology_host(topology, g_array_index(hosts, unsigned int, 0)));
		g_array_remove_index(hosts, 0);
	}
	for (unsigned int host = 0; host < topology->n_hosts; host++)
		if (!taken[host])
			g_ptr_array_add(order, topology_host(topology, host));
	topology_renumber(topology, (struct node **)order->pdata);
	return true;
}
