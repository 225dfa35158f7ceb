// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * MADs go from each host's outbox to cmstorm, which carries them across the
 * fabric, and come back for another host's inbox. Hosts are always served in
 * their order, so the guest's scheduler has no say in the result. In a direct
 * storm they go straight to that inbox, and cmstorm only checks and counts them.
 *
 * An inbox has no limit, unless its host has a MAD rate: then it is the receive
 * ring, and can overflow.
 */
#include <linux/bitmap.h>

#include "uml.h"

/*
 * Ranks stop connecting at this many MADs, for no time, until those are delivered.
 * It bounds the memory, and the lists that the MAD layer walks.
 */
#define WIRE_CROWD 256

struct frame {
	union {
		struct list_head node;
		struct timer arrival;
	};
	struct storm_packet packet;
};

static struct kmem_cache *frames;
static unsigned long *senders, *receivers;
static u32 unsent;
static struct host **host_of_lid;

static struct frame *frame_new(void)
{
	return storm_need(kmem_cache_alloc(frames, GFP_ATOMIC));
}

static void frame_free(struct frame *frame)
{
	list_del(&frame->node);
	kmem_cache_free(frames, frame);
}

static bool awaits_answer(const u8 *mad)
{
	__be16 kind = ((const struct ib_mad_hdr *)mad)->attr_id;

	return kind == CM_REQ_ATTR_ID || kind == CM_REP_ATTR_ID || kind == CM_DREQ_ATTR_ID ||
	       kind == CM_SIDR_REQ_ATTR_ID;
}

void wire_send(struct host *host, u16 dlid, bool repeat, const u8 *mad)
{
	struct frame *frame;

	if (host->silent)
		return;
	frame = frame_new();
	frame->packet.delay_ns = repeat && awaits_answer(mad) ? host->port.retry_delay_ns : 0;
	frame->packet.host = host->index;
	frame->packet.lid = dlid;
	frame->packet.repeat = repeat;
	memcpy(frame->packet.mad, mad, STORM_MAD_SIZE);
	list_add_tail(&frame->node, &host->outbox);
	__set_bit(host->index, senders);
	unsent++;
	clock_activity();
}

bool wire_crowded(void)
{
	return unsent >= WIRE_CROWD;
}

static void wire_drop(struct frame *frame)
{
	storm.totals.dropped += !frame->packet.repeat;
	frame_free(frame);
}

static void wire_take_one(struct host *host)
{
	struct frame *frame = list_first_entry(&host->inbox, struct frame, node);

	sample_count_mads(host, 1, 0);
	host->inbox_length--;
	frame_free(frame);
}

static void wire_take(struct host *host)
{
	const struct frame *frame;
	s64 now_ns = host->config.mad_rate ? clock_now() : 0;

	while ((frame = list_first_entry_or_null(&host->inbox, struct frame, node))) {
		if (now_ns < host->next_take_ns) {
			storm_timer_set(&host->take, host->next_take_ns);
			break;
		}
		if (!hca_receive(host->hca, frame->packet.lid, frame->packet.mad))
			return;
		if (host->config.mad_rate)
			host->next_take_ns = now_ns + NSEC_PER_SEC / host->config.mad_rate;
		wire_take_one(host);
	}
	__clear_bit(host->index, receivers);
}

static void wire_may_take(struct timer *timer)
{
	__set_bit(container_of(timer, struct host, take)->index, receivers);
}

/* Fills the hosts' receive queues. Returns false if none had anything to take. */
bool wire_deliver(void)
{
	bool any = false;
	unsigned long i;

	for_each_set_bit(i, receivers, storm.setup.n_hosts) {
		wire_take(&storm.hosts[i]);
		any = true;
	}
	return any;
}

static void wire_arrive(struct frame *frame)
{
	struct host *host = &storm.hosts[frame->packet.host];
	bool full = host->config.mad_rate && host->inbox_length >= host->config.ring_size;

	list_add_tail(&frame->node, &host->inbox);
	if (host->silent || !host->attached || full) {
		host->stats.ring_drops += full;
		wire_drop(frame);
		return;
	}
	host->inbox_length++;
	if (!storm_timer_armed(&host->take))
		__set_bit(host->index, receivers);
}

static void wire_arrive_late(struct timer *timer)
{
	wire_arrive(container_of(timer, struct frame, arrival));
}

static void wire_travel(struct frame *frame)
{
	if (frame->packet.delay_ns) {
		storm_timer_init(&frame->arrival, wire_arrive_late);
		storm_timer_set(&frame->arrival, clock_now() + frame->packet.delay_ns);
	} else {
		wire_arrive(frame);
	}
}

static void wire_pass(struct frame *frame)
{
	struct storm_packet *packet = &frame->packet;
	const struct host *to = host_of_lid[packet->lid];

	if (!to)
		storm_die("host %u sent a stray MAD to LID %u", packet->host, packet->lid);
	packet->lid = storm.hosts[packet->host].lid;
	packet->host = to->index;
	packet->repeat = false;
	list_del(&frame->node);
	wire_travel(frame);
}

static void wire_read_arrivals(void)
{
	struct frame *frame;
	u32 count;

	link_read(&count, sizeof(count));
	while (count--) {
		frame = frame_new();
		link_read(&frame->packet, sizeof(frame->packet));
		wire_travel(frame);
	}
}

/* Has the fabric carry all that the hosts have sent. */
void wire_exchange(void)
{
	struct frame *frame, *next;
	unsigned long i;
	u32 batch = 0;

	if (!unsent)
		return;
	for_each_set_bit(i, senders, storm.setup.n_hosts) {
		__clear_bit(i, senders);
		list_for_each_entry_safe(frame, next, &storm.hosts[i].outbox, node) {
			if (!batch) {
				batch = min_t(u32, unsent, STORM_BATCH);
				link_begin(STORM_MADS, batch);
			}
			link_write(&frame->packet, sizeof(frame->packet));
			if (storm.fabric.direct)
				wire_pass(frame);
			else
				frame_free(frame);
			unsent--;
			if (!--batch && !storm.fabric.direct)
				wire_read_arrivals();
		}
	}
}

/* The host takes nothing more, not even what has reached it. */
void wire_silence(struct host *host)
{
	struct frame *frame, *next;

	list_for_each_entry_safe(frame, next, &host->inbox, node)
		wire_drop(frame);
	host->inbox_length = 0;
	storm_timer_cancel(&host->take);
	__clear_bit(host->index, receivers);
}

void wire_init_host(struct host *host)
{
	INIT_LIST_HEAD(&host->outbox);
	INIT_LIST_HEAD(&host->inbox);
	storm_timer_init(&host->take, wire_may_take);
}

void wire_start(void)
{
	if (!frames)
		frames = storm_need(KMEM_CACHE(frame, 0));
	senders = storm_need(bitmap_zalloc(storm.setup.n_hosts, GFP_KERNEL));
	receivers = storm_need(bitmap_zalloc(storm.setup.n_hosts, GFP_KERNEL));
}

/* Waits until the fabric is routed. */
void wire_connect(void)
{
	struct host *host;

	link_begin(STORM_LOADED, 0);
	link_read(&storm.fabric, sizeof(storm.fabric));
	host_of_lid = storm_array(U16_MAX + 1, sizeof(*host_of_lid));
	for_each_host(host) {
		link_read(&host->lid, sizeof(host->lid));
		host_of_lid[host->lid] = host;
	}
}

void wire_stop(void)
{
	kvfree(host_of_lid);
	bitmap_free(senders);
	bitmap_free(receivers);
}
