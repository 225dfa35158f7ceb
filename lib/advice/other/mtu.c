// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Limits of a link or a device that are mistaken for trouble in the CM. */
#include <inttypes.h>
#include <string.h>

#include "advice/finding.h"
#include "advice/other/nvme.h"

#define ROCE_MIN_MTU 256
#define ROCE_MAX_MTU 4096

/* What the kernel leaves for headers: in iboe_get_mtu(), and in Soft-RoCE. */
#define ROCE_HEADER_BYTES 96
#define RXE_HEADER_BYTES 80
#define ADVISED_LINK_MTU 4200

static char *quote_if_needed(const char *word)
{
	if (g_regex_match_simple("^[A-Za-z0-9._-]+$", word, 0, 0))
		return g_strdup(word);
	return g_shell_quote(word);
}

static void check_port_mtu(struct diagnosis *diagnosis, const struct cm_port *port)
{
	int headers = port->soft ? RXE_HEADER_BYTES : ROCE_HEADER_BYTES, roce_mtu = ROCE_MAX_MTU;
	g_autofree char *quoted = NULL;
	struct finding *finding;

	if (!port->interface || port->link_mtu == TREE_ABSENT) {
		finding = finding_add(diagnosis, CAUSE_ROCE_MTU_UNSEEN, port);
		finding_evidence(finding, "Its network interface is not in /sys/class/net.");
		return;
	}
	while (roce_mtu > ROCE_MIN_MTU && roce_mtu + headers > port->link_mtu)
		roce_mtu /= 2;
	if (roce_mtu == ROCE_MAX_MTU)
		return;

	finding = finding_add(diagnosis, CAUSE_ROCE_MTU, port);
	finding_evidence(finding,
			 "%s has an MTU of %" PRId64 ", so a RoCE packet carries %d bytes.",
			 port->interface, port->link_mtu, roce_mtu);
	/* It may be the management network, and a new MTU can cut a node off. */
	if (!cm_port_made_connections(port)) {
		finding->weight = FINDING_NOTE;
		finding_advice(finding, "The CM has made no connection there, so that may not matter.");
		return;
	}
	finding_advice(finding,
		       "That costs throughput%s; it is no fault of the CM. Raise the MTU on the switches first, and on every host of the link. Put it in the network's configuration too, or a reboot undoes it.",
		       port->soft ? ", most of all on Soft-RoCE, which pays for each packet" : "");
	quoted = quote_if_needed(port->interface);
	finding_line(finding, "shell", "ip link set dev %s mtu %d", quoted, ADVISED_LINK_MTU);
}

/**
 * check_roce_mtu - find links whose MTU keeps RoCE from its largest packets
 * @diagnosis: gets the findings
 */
void check_roce_mtu(struct diagnosis *diagnosis)
{
	const GPtrArray *ports = diagnosis->host->ports;

	for (guint i = 0; i < ports->len; i++) {
		const struct cm_port *port = ports->pdata[i];

		if (port->link == LINK_ROCE && strcmp(port->state, "DOWN") != 0)
			check_port_mtu(diagnosis, port);
	}
}

static void check_device_regions(struct diagnosis *diagnosis, const struct cm_port *port)
{
	struct nvme_shape usual = { diagnosis->host->setup.nvme_queues, NVME_DEFAULT_QUEUE_SIZE };
	g_autofree char *quoted = NULL;
	struct finding *finding;

	if (port->max_mr == TREE_ABSENT) {
		finding = finding_add(diagnosis, CAUSE_REGIONS_UNSEEN, port);
		finding_evidence(finding, "%s.", port->mr_error ?: "The device was not asked");
		return;
	}
	if (port->max_mr - port->mr_in_use >= nvme_regions(usual))
		return;

	finding = finding_add(diagnosis, CAUSE_REGIONS, port);
	finding_evidence(finding,
			 "%" PRId64 " of the device's %" PRId64 " are in use, and \"nvme connect\" takes %" PRId64 " by default.",
			 port->mr_in_use, port->max_mr, nvme_regions(usual));
	quoted = quote_if_needed(port->name);
	finding_line(finding, "shell", "cmstat nvme --device %s --subsystems N", quoted);
}

/**
 * check_regions - on a host that uses NVMe over RDMA, find devices that are full
 * @diagnosis: gets the findings
 */
void check_regions(struct diagnosis *diagnosis)
{
	const struct cm_host *host = diagnosis->host;
	const char *done = "";

	if (host->setup.nvme_queues < 1 || host->setup.nvme_queues > UINT16_MAX)
		return;
	for (guint i = 0; i < host->ports->len; i++) {
		const struct cm_port *port = host->ports->pdata[i];

		if (strcmp(port->device, done) != 0)
			check_device_regions(diagnosis, port);
		done = port->device;
	}
}
