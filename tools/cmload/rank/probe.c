// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What a host's first rank finds out about it. */
#include <poll.h>
#include <string.h>

#include "input/sysfs/snapshot.h"
#include "rank/parts.h"

/* With their answers, they fit the default receive ring. */
#define PROBE_REQUESTS 128
#define PROBE_LIMIT_MS 20000

char *probe_inspect(void)
{
	const char *device = ibv_get_device_name(port.id->verbs->device);
	GError *error = NULL;
	struct cm_host *host = cm_host_read("", &error);
	json_auto_t *snapshot = NULL;

	if (!host)
		uplink_fail("%s", error->message);
	for (unsigned int i = host->ports->len; i--;) {
		const struct cm_port *one = host->ports->pdata[i];

		if (strcmp(one->device, device) != 0 || one->number != port.id->port_num ||
		    !one->has_counters)
			g_ptr_array_remove_index(host->ports, i);
	}
	if (!host->ports->len)
		uplink_fail("/sys has no CM counters for port %u of %s", port.id->port_num, device);
	/* The setup has max_backlog, and the timeout of rdma_cm. */
	host->setup.known = true;
	snapshot = snapshot_take(host);
	cm_host_free(host);
	return json_dumps(snapshot, JSON_COMPACT);
}

static bool next_event_is(struct rdma_event_channel *channel, enum rdma_cm_event_type type,
			  int64_t until_ns)
{
	struct pollfd readable = { .fd = channel->fd, .events = POLLIN };
	struct rdma_cm_event *event;
	bool is;

	while (rdma_get_cm_event(channel, &event))
		if (poll(&readable, 1, (int)MAX((until_ns - link_now_ns()) / 1000000, 0)) <= 0)
			return false;
	is = event->event == type;
	rdma_ack_cm_event(event);
	return is;
}

/* Returns the mean time of a path record, or 0. */
static int64_t resolve_own_port(struct rdma_cm_id **ids, struct rdma_event_channel *channel,
				int64_t until_ns)
{
	int64_t sum_ns = 0;

	for (int i = 0; i < PROBE_REQUESTS; i++) {
		if (rdma_create_id(channel, &ids[i], NULL, RDMA_PS_UDP) ||
		    rdma_resolve_addr(ids[i], &port.address.any, rdma_get_local_addr(port.id),
				      PROBE_LIMIT_MS) ||
		    !next_event_is(channel, RDMA_CM_EVENT_ADDR_RESOLVED, until_ns))
			return 0;
		sum_ns -= link_now_ns();
		if (rdma_resolve_route(ids[i], PROBE_LIMIT_MS) ||
		    !next_event_is(channel, RDMA_CM_EVENT_ROUTE_RESOLVED, until_ns))
			return 0;
		sum_ns += link_now_ns();
	}
	return sum_ns / PROBE_REQUESTS;
}

static uint64_t time_burst(struct rdma_cm_id **ids, struct rdma_event_channel *channel,
			   int64_t until_ns)
{
	int64_t began_ns = link_now_ns();

	for (int i = 0; i < PROBE_REQUESTS; i++)
		if (rdma_connect(ids[i], NULL))
			return 0;
	for (int i = 0; i < PROBE_REQUESTS; i++)
		if (!next_event_is(channel, RDMA_CM_EVENT_UNREACHABLE, until_ns))
			return 0;
	return 2 * PROBE_REQUESTS * NS_PER_S / (link_now_ns() - began_ns);
}

/*
 * The host sends SIDR requests to a port of its own that does not listen. Its kernel answers
 * them, so no rank's pace and no other host's has a part in the time, and no QP is involved.
 */
struct load_pace probe_pace(void)
{
	int64_t until_ns = link_now_ns() + PROBE_LIMIT_MS * 1000000LL;
	struct rdma_event_channel *channel = port_new_channel();
	struct rdma_cm_id *ids[PROBE_REQUESTS] = {};
	struct load_pace pace = { .path_ns = resolve_own_port(ids, channel, until_ns) };

	if (pace.path_ns)
		pace.mad_rate = time_burst(ids, channel, until_ns);
	for (int i = 0; i < PROBE_REQUESTS && ids[i]; i++)
		rdma_destroy_id(ids[i]);
	rdma_destroy_event_channel(channel);
	return pace;
}
