// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What a host has counted since an earlier state of it. */
#include <string.h>

#include "model/host.h"

/**
 * since_same_boot - whether two states may be of one host, with no boot between them
 * @host: the later
 * @before: the earlier
 *
 * Return: false if they are known not to be.
 */
bool since_same_boot(const struct cm_host *host, const struct cm_host *before)
{
	return !before->boot_id || !host->boot_id || !strcmp(before->boot_id, host->boot_id);
}

static const struct cm_port *find_port(const struct cm_host *host, const struct cm_port *port)
{
	for (guint i = 0; i < host->ports->len; i++) {
		const struct cm_port *other = host->ports->pdata[i];

		if (other->number == port->number && !strcmp(other->name, port->name))
			return other;
	}
	return NULL;
}

/* A counter that fell shows that the module or the driver began anew from 0. */
static bool has_restarted(const struct cm_port *port, const struct cm_port *before)
{
	for (int i = 0; i < CM_MESSAGES; i++)
		if (port->count[CM_RECEIVED][i] < before->count[CM_RECEIVED][i] ||
		    port->count[CM_RETRIES][i] < before->count[CM_RETRIES][i])
			return true;
	return port->count[CM_SENT][CM_REQ] < before->count[CM_SENT][CM_REQ] ||
	       port->has_counters != before->has_counters;
}

/**
 * since_subtract_port - leave only what a port has counted since an earlier state
 * @port: the port. Levels and maxima stay as they are.
 * @earlier: that state of its host
 *
 * Return: false if its counters began anew meanwhile, or have gone.
 */
bool since_subtract_port(struct cm_port *port, const struct cm_host *earlier)
{
	const struct cm_port *before = find_port(earlier, port);

	if (before && before->link_downed >= 0 && port->link_downed >= before->link_downed)
		port->link_downed -= before->link_downed;
	else
		port->link_downed = TREE_ABSENT;
	if (!before || has_restarted(port, before))
		return !before || !before->has_counters;

	for (int group = 0; group < CM_GROUPS; group++)
		for (int i = 0; i < CM_MESSAGES; i++)
			port->count[group][i] = excess(port->count[group][i],
						       before->count[group][i]);
	for (int i = 0; i < PENDING_COUNTERS; i++)
		if (pending_counters[i].cumulative)
			port->pending[i] = excess(port->pending[i], before->pending[i]);
	return true;
}

static void subtract_fallback(struct smc_fallback *now, const GArray *earlier)
{
	for (guint i = 0; earlier && i < earlier->len; i++) {
		const struct smc_fallback *before = &g_array_index(earlier, struct smc_fallback, i);

		/* The kernel's count wraps at 16 bits. */
		if (before->code == now->code && before->server == now->server)
			now->count = (uint16_t)(now->count - before->count);
	}
}

/* On stock, a request that has failed long ago looks stuck for as long as its program keeps it. */
static bool is_news(const struct cm_id *id, const void *earlier)
{
	return id->cm_state || id->process.stopped || !cm_ids_have(earlier, id);
}

/**
 * since_subtract - leave only what a host has counted since an earlier state
 * @host: the host. Levels and maxima stay as they are.
 * @before: that state
 *
 * Return: false if a port's counters began anew meanwhile, or have gone.
 */
bool since_subtract(struct cm_host *host, const struct cm_host *before)
{
	bool continuous = true;

	for (guint i = 0; i < host->ports->len; i++)
		continuous &= since_subtract_port(host->ports->pdata[i], before);
	for (guint i = 0; host->smc_fallbacks && i < host->smc_fallbacks->len; i++)
		subtract_fallback(&g_array_index(host->smc_fallbacks, struct smc_fallback, i),
				  before->smc_fallbacks);
	cm_ids_keep(host->connections, is_news, before->connections);
	return continuous;
}
