// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What a host's first rank finds out about it. */
#include <poll.h>
#include <string.h>

#include "input/sysfs/snapshot.h"
#include "rank/parts.h"

/* With their answers, they fit the default receive ring. */
#define PROBE_REQUESTS 128
#define PROBE_LIMIT_MS 20000

static void list_options(const struct cm_host *host, struct load_host *facts)
{
	g_autoptr(GString) text = g_string_new(NULL);

	cm_host_options(host, text, " ");
	g_strlcpy(facts->options, g_strchug(text->str), sizeof(facts->options));
}

static void describe(const struct cm_host *host, const struct cm_port *own, struct load_host *facts)
{
	struct cm_waits waits = cm_port_waits(host, own);

	*facts = (struct load_host){
		.max_backlog = host->max_backlog,
		.module = host->module == MODULE_PATCHED ? STORM_PATCHED : STORM_STOCK,
		.timeout_exp = waits.timeout_exp,
		.retries = waits.tries - 1,
		.link = own->link,
		.port = own->number,
	};
	memcpy(facts->count, own->count, sizeof(facts->count));
	memcpy(facts->pending, own->pending, sizeof(facts->pending));
	g_strlcpy(facts->device, own->name, sizeof(facts->device));
	g_strlcpy(facts->release, host->release ?: "", sizeof(facts->release));
	list_options(host, facts);
}

void probe_inspect(struct load_host *facts)
{
	const char *device = ibv_get_device_name(port.id->verbs->device);
	GError *error = NULL;
	struct cm_host *host = cm_host_read("", &error);

	if (!host)
		uplink_fail("%s", error->message);
	for (unsigned int i = 0; i < host->ports->len; i++) {
		const struct cm_port *own = host->ports->pdata[i];

		if (!strcmp(own->device, device) && own->number == port.id->port_num &&
		    own->has_counters) {
			describe(host, own, facts);
			cm_host_free(host);
			return;
		}
	}
	uplink_fail("/sys has no CM counters for port %u of %s", port.id->port_num, device);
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
