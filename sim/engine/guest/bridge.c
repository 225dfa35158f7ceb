// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "base/byteorder.h"
#include "base/error.h"
#include "model/frame.h"
#include "engine/guest/bridge.h"
#include "input/scenario/chance.h"

enum draw {
	DRAW_LOSS,
	DRAW_DUPLICATE,
	DRAW_DELAY,
	DRAW_DELAY_LENGTH = DRAW_DELAY + 2,
	DRAWS = DRAW_DELAY_LENGTH + 2
};

/**
 * struct bridge - one storm's
 * @fabric: carries the MADs
 * @plan: the storm
 * @observer: whom to tell
 * @raw: where to count
 * @host_of_lid: -1 where there is none
 * @sent: how many MADs each host has sent
 * @requests: a request's index, by its client's host and communication ID; kept for an observer
 * @sa_busy_until_ns: when the SA has served every query so far
 * @direct: the guest delivers the MADs itself
 * @arrivals: of the last batch
 */
struct bridge {
	struct fabric *fabric;
	const struct plan *plan;
	const struct guest_observer *observer;
	struct raw_result *raw;
	int host_of_lid[UINT16_MAX + 1];
	uint64_t *sent;
	GHashTable *requests;
	long long sa_busy_until_ns;
	bool direct;
	struct bridge_arrivals arrivals;
};

static guint id_hash(gconstpointer key)
{
	return (guint)(GPOINTER_TO_SIZE(key) * 0x9e3779b97f4a7c15ULL >> 32);
}

struct bridge *bridge_new(struct fabric *fabric, const struct plan *plan,
			  const struct guest_observer *observer, struct raw_result *raw)
{
	struct bridge *bridge = g_new0(struct bridge, 1);
	unsigned int host;

	bridge->fabric = fabric;
	bridge->plan = plan;
	bridge->observer = observer;
	bridge->raw = raw;
	bridge->sent = g_new0(uint64_t, plan->n_hosts);
	bridge->requests = g_hash_table_new(id_hash, NULL);
	memset(bridge->host_of_lid, 0xff, sizeof(bridge->host_of_lid));
	for (host = 0; host < plan->n_hosts; host++)
		bridge->host_of_lid[fabric_host_lid(fabric, host)] = (int)host;
	return bridge;
}

void bridge_free(struct bridge *bridge)
{
	g_hash_table_destroy(bridge->requests);
	g_free(bridge->sent);
	g_free(bridge);
}

static bool is_quiet(const struct plan *plan)
{
	return !plan_loses_mads(plan) && !plan->noise.duplicate_ppm && !plan->noise.delay_ppm;
}

bool bridge_choose_direct(struct bridge *bridge, GError **error)
{
	const struct plan *plan = bridge->plan;

	bridge->direct = fabric_carriage(bridge->fabric) == FABRIC_TABLES && is_quiet(plan) &&
			 !plan_moves_cables(plan) && !bridge->observer->in_step;
	for (unsigned int i = 0; bridge->direct && i < plan->n_requests; i++) {
		unsigned int from = plan->requests[i].from / plan->job.ranks_per_host;
		unsigned int to = plan->requests[i].to / plan->job.ranks_per_host;
		struct fabric_packet both[] = {
			{ .from = from, .dlid = fabric_host_lid(bridge->fabric, to) },
			{ .from = to, .dlid = fabric_host_lid(bridge->fabric, from) },
		};

		if (!fabric_carry(bridge->fabric, both, G_N_ELEMENTS(both), error))
			return false;
		bridge->direct = both[0].to == (int)to && both[1].to == (int)from;
	}
	return true;
}

bool bridge_is_direct(const struct bridge *bridge)
{
	return bridge->direct;
}

/* A MAD's luck depends on its sender and its number there, not on what other hosts do. */
static uint64_t draw_luck(struct bridge *bridge, unsigned int host)
{
	uint64_t first = chance_mix(chance_mix(bridge->plan->job.seed + 1) + host);

	return first + DRAWS * bridge->sent[host]++;
}

static bool happens(uint64_t luck, unsigned int draw, unsigned int ppm)
{
	return ppm && chance_mix(luck + draw) % STORM_PPM < ppm;
}

/* The hosts' own losses draw from the complement, which no other draw uses. */
static bool is_lost(const struct plan *plan, const struct fabric_packet *carried, uint64_t luck)
{
	return (unsigned int)carried->to >= plan->n_hosts ||
	       happens(luck, DRAW_LOSS, plan->noise.loss_ppm) ||
	       happens(~luck, 0, plan->hosts[carried->from].loss_out_ppm) ||
	       happens(~luck, 1, plan->hosts[carried->to].loss_in_ppm);
}

static gpointer id_key(unsigned int host, const uint8_t *id)
{
	uint32_t comm_id;

	memcpy(&comm_id, id, sizeof(comm_id));
	return GSIZE_TO_POINTER((gsize)host << 32 | comm_id);
}

static int find_request(struct bridge *bridge, const struct mad_record *record)
{
	const uint8_t *mad = record->mad;
	gpointer own = id_key(record->from, mad + MAD_LOCAL_ID), request;
	gpointer peer = id_key(record->to,
			       mad + (record->kind == CM_SIDR_REP ? MAD_LOCAL_ID : MAD_REMOTE_ID));
	struct storm_private_data data;

	if (record->kind == CM_REQ || record->kind == CM_SIDR_REQ) {
		memcpy(&data, mad + (record->kind == CM_REQ ? MAD_REQ_PRIVATE_DATA :
				     MAD_SIDR_REQ_PRIVATE_DATA), sizeof(data));
		g_hash_table_insert(bridge->requests, own, GUINT_TO_POINTER(data.request));
		return (int)data.request;
	}
	if (g_hash_table_lookup_extended(bridge->requests, peer, NULL, &request) ||
	    g_hash_table_lookup_extended(bridge->requests, own, NULL, &request))
		return GPOINTER_TO_INT(request);
	return -1;
}

static unsigned int kind_of(const struct storm_packet *packet)
{
	return be16_to_cpu(((const struct umad_hdr *)packet->mad)->attr_id) - UMAD_CM_ATTR_REQ;
}

static void count_mad(struct bridge *bridge, const struct storm_packet *packet, bool lost,
		      bool doubled, long long now_ns)
{
	struct mad_record record = {
		.at_ns = now_ns,
		.mad = packet->mad,
		.kind = kind_of(packet),
		.from = packet->host,
		.to = bridge->host_of_lid[packet->lid],
		.dlid = packet->lid,
		.lost = lost,
		.doubled = doubled,
	};

	bridge->raw->mads[record.kind]++;
	bridge->raw->retries[record.kind] += packet->repeat;
	bridge->raw->dropped += lost;
	if (bridge->observer->mad) {
		record.slid = fabric_host_lid(bridge->fabric, packet->host);
		record.request = find_request(bridge, &record);
		bridge->observer->mad(bridge->observer->data, &record);
	}
}

/*
 * A kernel rounds a timer up to a grid that began when its host booted, so real hosts that send
 * together do not retry together. The guest's hosts share one grid, so each one's retries are
 * late by a phase of its own. Only the differences matter: host 1, the first client, has none.
 * Steps of the golden ratio spread any number of hosts evenly.
 */
long long bridge_retry_delay_ns(const struct plan *plan, unsigned int host)
{
	uint32_t turn = (MAX(host, 1) - 1) * 0x9e3779b9U;

	return (long long)((double)plan->noise.timer_spread_ns / 0x1p32 * turn);
}

static void arrive(struct bridge *bridge, const struct fabric_packet *carried, uint64_t luck,
		   long long delay_ns, bool copy)
{
	struct storm_packet *arrival = &bridge->arrivals.packets[bridge->arrivals.count++];
	const struct plan_noise *noise = &bridge->plan->noise;

	arrival->host = carried->to;
	arrival->lid = fabric_host_lid(bridge->fabric, carried->from);
	arrival->repeat = copy;
	arrival->delay_ns = delay_ns;
	if (noise->max_delay_ns && happens(luck, DRAW_DELAY + copy, noise->delay_ppm))
		arrival->delay_ns += 1 + (long long)(chance_mix(luck + DRAW_DELAY_LENGTH + copy) %
						     noise->max_delay_ns);
	memcpy(arrival->mad, carried->mad, STORM_MAD_SIZE);
}

const struct bridge_arrivals *bridge_carry(struct bridge *bridge, struct storm_packet *packets,
					   unsigned int count, long long now_ns, GError **error)
{
	const struct plan_noise *noise = &bridge->plan->noise;
	struct fabric_packet carried[STORM_BATCH];
	unsigned int i;

	for (i = 0; i < count; i++) {
		if (kind_of(&packets[i]) >= CM_MESSAGES || bridge->host_of_lid[packets[i].lid] < 0) {
			g_set_error(error, STORM_ERROR, STORM_EXIT_BROKEN,
				    "host %u sent a stray MAD to LID %u", packets[i].host,
				    packets[i].lid);
			return NULL;
		}
		carried[i] = (struct fabric_packet){
			.from = packets[i].host, .dlid = packets[i].lid, .mad = packets[i].mad,
		};
	}
	if (!fabric_carry(bridge->fabric, carried, count, error))
		return NULL;

	bridge->arrivals.count = 0;
	for (i = 0; i < count; i++) {
		uint64_t luck = draw_luck(bridge, packets[i].host);
		bool lost = is_lost(bridge->plan, &carried[i], luck);
		bool doubled = !lost && happens(luck, DRAW_DUPLICATE, noise->duplicate_ppm);

		count_mad(bridge, &packets[i], lost, doubled, now_ns);
		if (bridge->direct && carried[i].to != bridge->host_of_lid[packets[i].lid]) {
			error_broken(error, "host %u sent a MAD to LID %u, which it has no route to",
				     packets[i].host, packets[i].lid);
			return NULL;
		}
		if (!lost && !bridge->direct)
			arrive(bridge, &carried[i], luck, packets[i].delay_ns, false);
		if (doubled)
			arrive(bridge, &carried[i], luck, packets[i].delay_ns, true);
	}
	return &bridge->arrivals;
}

static bool ask_sa(struct bridge *bridge, unsigned int from, unsigned int to,
		   struct storm_path *path, GError **error)
{
	if (!fabric_query_path(bridge->fabric, from, to, path, error))
		return false;
	path->packet_life = bridge->plan->sa.packet_life ?: path->packet_life;
	return true;
}

/* Of a record, only the packet lifetime bears on the CM, and OpenSM gives every pair the same. */
bool bridge_cached_path(struct bridge *bridge, struct storm_path *path, GError **error)
{
	if (!ask_sa(bridge, bridge->plan->n_hosts > 1, 0, path, error))
		return false;
	bridge->raw->packet_life = path->packet_life;
	return path->found || error_broken(error, "OpenSM has no path to host 0");
}

bool bridge_query_path(struct bridge *bridge, const struct storm_path_query *query,
		       long long now_ns, struct storm_path *path, GError **error)
{
	const struct plan_sa *sa = &bridge->plan->sa;
	struct raw_result *raw = bridge->raw;

	if (!ask_sa(bridge, query->from_host, query->to_host, path, error))
		return false;
	/* The SA serves a query even if its rank has stopped waiting. */
	bridge->sa_busy_until_ns = MAX(bridge->sa_busy_until_ns, now_ns) + sa->service_ns;
	path->ready_ns = MIN(bridge->sa_busy_until_ns, now_ns + sa->timeout_ns);
	path->found &= path->ready_ns == bridge->sa_busy_until_ns;
	raw->path_queries++;
	raw->path_wait_ns = MAX(raw->path_wait_ns, path->ready_ns - now_ns);
	return true;
}
