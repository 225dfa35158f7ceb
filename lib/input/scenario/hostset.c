// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "base/hostlist.h"
#include "base/text.h"
#include "input/scenario/hostset.h"

#define MAX_NAMED 500000

struct lottery {
	uint64_t seed;
	enum chance_purpose purpose;
	uint64_t base;
};

/* Reads "7" or "0-3". */
static bool read_range(const char *text, unsigned int *first, unsigned int *last)
{
	g_auto(GStrv) ends = g_strsplit(text, "-", 2);

	if (!ends[0] || !value_number(g_strstrip(ends[0]), 0, G_MAXINT, first, NULL))
		return false;
	*last = *first;
	return !ends[1] || value_number(g_strstrip(ends[1]), *first, G_MAXINT, last, NULL);
}

static unsigned int count_names(const char *text)
{
	g_auto(GStrv) names = strpbrk(text, G_CSET_a_2_z G_CSET_A_2_Z) ? hostlist_expand(text, NULL) :
									 NULL;

	return names ? g_strv_length(names) : 0;
}

const char *hostset_normalize(const char *text, unsigned int *named, GError **error)
{
	g_auto(GStrv) parts = hostlist_split(text);
	g_autoptr(GString) set = g_string_new(NULL);
	unsigned int first, last, ppm, count;

	if (!g_ascii_strcasecmp(text, "all"))
		return "all";
	if (strchr(text, '%')) {
		if (!value_share(text, &ppm, error))
			return NULL;
		g_string_printf(set, "%g%%", ppm / 1e4);
		return intern(set->str);
	}

	for (char **part = parts; *part; part++) {
		g_string_append(set, part > parts ? "," : "");
		if (read_range(*part, &first, &last)) {
			g_string_append_printf(set, last > first ? "%u-%u" : "%u", first, last);
			continue;
		}
		count = count_names(*part);
		*named += count;
		g_string_append(set, *part);
		if (*named > MAX_NAMED) {
			error_refuse(error, "the scenario's lists pass the limit of %d names; use numbers or all",
				     MAX_NAMED);
			return NULL;
		}
		if (!count) {
			error_refuse(error,
				     "\"%s\" is not a set of hosts such as 0-3,7 or cn[01-04] or 5%% or all",
				     text);
			return NULL;
		}
	}
	return intern(set->str);
}

static bool mark_names(const char *list, const struct topology *topology, GHashTable *index,
		       bool *named, GError **error)
{
	g_auto(GStrv) names = hostlist_expand(list, NULL);

	for (char **name = names; *name; name++) {
		const GArray *hosts = topology_find_name(topology, index, *name, error);

		if (!hosts)
			return false;
		for (unsigned int i = 0; i < hosts->len; i++)
			named[g_array_index(hosts, unsigned int, i)] = true;
	}
	return true;
}

static int by_lot(const void *a, const void *b, void *data)
{
	const struct lottery *lottery = data;
	double x = chance_draw(lottery->seed, lottery->purpose, lottery->base + *(unsigned int *)a);
	double y = chance_draw(lottery->seed, lottery->purpose, lottery->base + *(unsigned int *)b);

	return (x > y) - (x < y);
}

static int by_number(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

static void keep_share(GArray *hosts, unsigned int share_ppm, struct lottery lottery)
{
	unsigned int kept = ((uint64_t)hosts->len * share_ppm + STORM_PPM / 2) / STORM_PPM;

	if (kept == hosts->len)
		return;
	g_array_sort_with_data(hosts, by_lot, &lottery);
	g_array_set_size(hosts, share_ppm && !kept ? 1 : kept);
	g_array_sort(hosts, by_number);
}

GArray *hostset_list(const char *set, unsigned int share_ppm, const struct topology *topology,
		     const struct plan *plan, enum chance_purpose purpose, unsigned int draw,
		     GError **error)
{
	bool all = !strcmp(set, "all") || (strchr(set, '%') && value_share(set, &share_ppm, NULL));
	unsigned int n_hosts = plan->n_hosts;
	g_auto(GStrv) parts = hostlist_split(set);
	g_autofree bool *named = g_new0(bool, n_hosts);
	g_autoptr(GHashTable) index = NULL;
	unsigned int first, last;
	GArray *hosts;

	for (char **part = parts; !all && *part; part++) {
		if (!read_range(*part, &first, &last)) {
			index = index ?: topology_index_names(topology, n_hosts);
			if (!mark_names(*part, topology, index, named, error))
				return NULL;
		} else if (last < n_hosts) {
			memset(named + first, true, last - first + 1);
		} else {
			error_refuse(error, "there is no host %u; the hosts are 0 to %u", last,
				     n_hosts - 1);
			return NULL;
		}
	}

	hosts = g_array_new(false, false, sizeof(unsigned int));
	for (unsigned int host = 0; host < n_hosts; host++)
		if (all || named[host])
			g_array_append_val(hosts, host);
	keep_share(hosts, share_ppm, (struct lottery){ plan->job.seed, purpose, (uint64_t)draw << 32 });
	return hosts;
}
