// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What a real cluster adds to a job's snapshots: other traffic, and files that are lost. */
#include <unistd.h>

#include "truth.h"

static void add_connections(struct cm_port *port, enum cm_group asks, unsigned int count)
{
	enum cm_group answers = asks == CM_SENT ? CM_RECEIVED : CM_SENT;

	port->count[asks][CM_REQ] += count;
	port->count[answers][CM_REP] += count;
	port->count[asks][CM_RTU] += count;
}

/* Before the job, a host may have had any trouble. After it, some mount storage from elsewhere. */
void add_stray_traffic(const struct trial *trial, unsigned int index, bool after,
		       struct cm_host *host)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(trial->seed * MOST_HOSTS + index);
	struct cm_port *port = host ? host->ports->pdata[0] : NULL;
	unsigned int repeats = g_rand_int_range(random, 0, 4) ? 0 : g_rand_int_range(random, 1, 5000);

	if (!trial->stray || !port || !port->has_counters || !g_str_has_suffix(host->boot_id, "-1"))
		return;
	add_connections(port, CM_SENT, g_rand_int_range(random, 0, 1000));
	add_connections(port, CM_RECEIVED, g_rand_int_range(random, 0, 1000));
	port->count[CM_RECEIVED][CM_REQ] += repeats;
	port->count[CM_DUPLICATES][CM_REQ] += repeats;
	if (after && !g_rand_int_range(random, 0, 4))
		add_connections(port, CM_SENT, g_rand_int_range(random, 1, 9));
}

/* In one storm of five, one host's snapshot from before or after is missing or cut off. */
void spoil_snapshots(struct trial *trial, const char *directory)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(trial->seed);
	unsigned int host = g_rand_int_range(random, 0, (int)trial->storm->plan->n_hosts);
	bool before = trial->stray && g_rand_boolean(random);
	g_autofree char *path = g_strdup_printf("%s/%snode%u.json", directory, before ? "before/" : "",
						host);

	if (g_rand_int_range(random, 0, 5))
		return;
	trial->unseen[host] = true;
	if (truncate(path, g_rand_int_range(random, 0, 2) * g_rand_int_range(random, 1, 1500)))
		g_error("cannot cut %s", path);
}
