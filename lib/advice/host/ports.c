// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Whether a host's ports are up and use the CM. Those that do get the checks of their counters. */
#include <inttypes.h>
#include <string.h>

#include "advice/host/advise.h"

static void report_unseen(struct diagnosis *diagnosis, const struct cm_port *port)
{
	struct finding *finding = finding_add(diagnosis, CAUSE_COUNTERS_MISSING, port);

	if (port->has_counters)
		finding_evidence(finding, "%u of its files are absent or empty, and count as 0.",
				 port->missing);
	else
		finding_evidence(finding, "The port has no directory cm_tx_msgs.");
}

static bool is_down(const struct cm_port *port)
{
	return !g_str_has_prefix(port->state, "ACTIVE") && strcmp(port->state, "UNKNOWN") != 0;
}

static bool all_are_down(const struct cm_host *host)
{
	for (guint i = 0; i < host->ports->len; i++)
		if (!is_down(host->ports->pdata[i]))
			return false;
	return true;
}

/* A spare port with no cable is no fault. */
static void check_link(struct diagnosis *diagnosis, const struct cm_port *port)
{
	bool flapped = diagnosis->since && port->link_downed > 0;
	struct finding *finding;

	if (is_down(port) && (flapped || cm_port_made_connections(port) || all_are_down(diagnosis->host))) {
		finding = finding_add(diagnosis, CAUSE_PORT_DOWN, port);
		finding_evidence(finding, "Its state is %s.", port->state);
		finding_advice(finding, !strcmp(port->state, "DOWN") ?
			       "It has no link: check its cable, its switch port and its interface." :
			       "It has a link, but no subnet manager has brought it up: see whether one runs.");
	} else if (flapped) {
		finding = finding_add(diagnosis, CAUSE_LINK_FLAPPED, port);
		finding_evidence(finding, "It went down %" PRId64 " time%s since the snapshot.",
				 port->link_downed, plural(port->link_downed));
	}
}

/**
 * check_ports - judge each port's state and CM counters
 * @diagnosis: gets the findings; its host has ports
 */
void check_ports(struct diagnosis *diagnosis)
{
	const struct cm_host *host = diagnosis->host;
	bool unloaded = host->module == MODULE_ABSENT && (host->setup.live || host->setup.has_core);
	bool used = false, served = false, hidden = false;

	for (guint i = 0; i < host->ports->len; i++) {
		const struct cm_port *port = host->ports->pdata[i];

		check_link(diagnosis, port);
		hidden |= !port->has_counters && port->link != LINK_IWARP && host->setup.live;
		/* On a live host, a port without counters is one that has no CM. */
		if (!port->has_counters && (port->link == LINK_IWARP || host->setup.live || unloaded))
			continue;
		served = true;
		if (!port->has_counters || port->missing)
			report_unseen(diagnosis, port);
		used |= cm_port_made_connections(port);
		if (cm_port_made_connections(port) && port->node_guid &&
		    !port->node_guid[strspn(port->node_guid, "0:")])
			finding_evidence(finding_add(diagnosis, CAUSE_ZERO_GUID, port),
					 "Its node_guid is %s.", port->node_guid);
		check_client(diagnosis, port);
		check_listener(diagnosis, port);
		check_rejections(diagnosis, port);
	}
	if (cm_cannot_load(host))
		return;
	if (unloaded)
		finding_evidence(finding_add(diagnosis, CAUSE_CM_UNUSED, NULL), "ib_cm is not loaded.");
	else if (!served && hidden)
		finding_add(diagnosis, CAUSE_OTHER_NAMESPACE, NULL);
	else if (!used && diagnosis_verdict(diagnosis) == CMSTAT_HEALTHY)
		finding_evidence(finding_add(diagnosis, CAUSE_CM_UNUSED, NULL),
				 served ? "No port sent or received a connection request." :
					  "ib_cm serves none of this host's ports.");
}
