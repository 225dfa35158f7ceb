// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What lies between the guest's HCAs and the fabric: counting, noise, and the SA's queue. */
#include "base/byteorder.h"
#include "base/error.h"
#include "model/frame.h"
#include "engine/guest/run.h"
#include "engine/sandbox/cores.h"
#include "input/scenario/chance.h"

enum draw {
	DRAW_LOSS,
	DRAW_DUPLICATE,
	DRAW_DELAY,
	DRAW_DELAY_LENGTH = DRAW_DELAY + 2,
	DRAWS = DRAW_DELAY_LENGTH + 2
};

/**
 * struct arrivals - the answer to STORM_MADS, from @count on
 * @pad: keeps @count right before @packets
 * @count: of @packets
 * @packets: noise can double a batch
 */
struct arrivals {
	__u32 pad;
	__u32 count;
	struct storm_packet packets[2 * STORM_BATCH];
};

static bool is_quiet(const struct plan *plan)
{
	return !plan_loses_mads(plan) && !plan->noise.duplicate_ppm && !plan->noise.delay_ppm;
}

/* The guest may deliver the MADs itself if no fault is scripted, and every pair has its routes. */
static bool choose_direct(struct guest_run *run, GError **error)
{
	const struct plan *plan = run->plan;

	run->direct = fabric_carriage(run->fabric) == FABRIC_TABLES && is_quiet(plan) &&
			 !plan_moves_cables(plan) && !run->observer->in_step;
	for (unsigned int i = 0; run->direct && i < plan->n_requests; i++) {
		unsigned int from = plan->requests[i].from / plan->job.ranks_per_host;
		unsigned int to = plan->requests[i].to / plan->job.ranks_per_host;
		struct fabric_packet both[] = {
			{ .from = from, .dlid = fabric_host_lid(run->fabric, to) },
			{ .from = to, .dlid = fabric_host_lid(run->fabric, from) },
		};

		if (!fabric_carry(run->fabric, both, G_N_ELEMENTS(both), error))
			return false;
		run->direct = both[0].to == (int)to && both[1].to == (int)from;
	}
	return true;
}

/* A MAD's luck depends on its sender and its number there, not on what other hosts do. */
static uint64_t draw_luck(struct guest_run *run, unsigned int host)
{
	uint64_t first = chance_mix(chance_mix(run->plan->job.seed + 1) + host);

	return first + DRAWS * run->sent[host]++;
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

static int find_request(struct guest_run *run, const struct mad_record *record)
{
	const uint8_t *mad = record->mad;
	gpointer own = id_key(record->from, mad + MAD_LOCAL_ID), request;
	gpointer peer = id_key(record->to,
			       mad + (record->kind == CM_SIDR_REP ? MAD_LOCAL_ID : MAD_REMOTE_ID));
	struct storm_private_data data;

	if (record->kind == CM_REQ || record->kind == CM_SIDR_REQ) {
		memcpy(&data, mad + (record->kind == CM_REQ ? MAD_REQ_PRIVATE_DATA :
				     MAD_SIDR_REQ_PRIVATE_DATA), sizeof(data));
		g_hash_table_insert(run->requests, own, GUINT_TO_POINTER(data.request));
		return (int)data.request;
	}
	if (g_hash_table_lookup_extended(run->requests, peer, NULL, &request) ||
	    g_hash_table_lookup_extended(run->requests, own, NULL, &request))
		return GPOINTER_TO_INT(request);
	return -1;
}

static unsigned int kind_of(const struct storm_packet *packet)
{
	return be16_to_cpu(((const struct umad_hdr *)packet->mad)->attr_id) - UMAD_CM_ATTR_REQ;
}

static void count_mad(struct guest_run *run, const struct storm_packet *packet, bool lost, bool doubled)
{
	const struct guest_observer *observer = run->observer;
	struct mad_record record = {
		.at_ns = run->header.now_ns,
		.mad = packet->mad,
		.kind = kind_of(packet),
		.from = packet->host,
		.to = fabric_lid_host(run->fabric, packet->lid),
		.dlid = packet->lid,
		.lost = lost,
		.doubled = doubled,
	};

	run->raw->mads[record.kind]++;
	run->raw->retries[record.kind] += packet->repeat;
	run->raw->dropped += lost;
	if (!observer->mad && !observer->log)
		return;
	record.slid = fabric_host_lid(run->fabric, packet->host);
	record.request = find_request(run, &record);
	if (observer->mad)
		observer->mad(observer->data, &record);
	if (observer->log && record.request >= 0) {
		const struct logged_mad mad = { record.at_ns, record.request, record.from, record.kind, lost };

		fwrite_unlocked(&mad, sizeof(mad), 1, observer->log);
	}
}

static void arrive(const struct guest_run *run, struct arrivals *arrivals,
		   const struct fabric_packet *carried, uint64_t luck, long long delay_ns, bool copy)
{
	struct storm_packet *arrival = &arrivals->packets[arrivals->count++];
	const struct plan_noise *noise = &run->plan->noise;

	arrival->host = carried->to;
	arrival->lid = fabric_host_lid(run->fabric, carried->from);
	arrival->repeat = copy;
	arrival->delay_ns = delay_ns;
	if (noise->max_delay_ns && happens(luck, DRAW_DELAY + copy, noise->delay_ppm))
		arrival->delay_ns += 1 + (long long)(chance_mix(luck + DRAW_DELAY_LENGTH + copy) %
						     noise->max_delay_ns);
	memcpy(arrival->mad, carried->mad, STORM_MAD_SIZE);
}

bool serve_mads(struct guest_run *run, GError **error)
{
	const struct plan_noise *noise = &run->plan->noise;
	unsigned int i, count = run->header.count;
	struct storm_packet packets[STORM_BATCH];
	struct fabric_packet carried[STORM_BATCH];
	static struct arrivals arrivals;

	if (!machine_read(run->guest, packets, count * sizeof(*packets), error))
		return false;
	for (i = 0; i < count; i++) {
		if (kind_of(&packets[i]) >= CM_MESSAGES ||
		    (unsigned int)fabric_lid_host(run->fabric, packets[i].lid) >= run->plan->n_hosts)
			return error_broken(error, "host %u sent a stray MAD to LID %u", packets[i].host,
					    packets[i].lid);
		carried[i] = (struct fabric_packet){
			.from = packets[i].host, .dlid = packets[i].lid, .mad = packets[i].mad,
		};
	}
	if (!fabric_carry(run->fabric, carried, count, error))
		return false;

	arrivals.count = 0;
	for (i = 0; i < count; i++) {
		uint64_t luck = draw_luck(run, packets[i].host);
		bool lost = is_lost(run->plan, &carried[i], luck);
		bool doubled = !lost && happens(luck, DRAW_DUPLICATE, noise->duplicate_ppm);

		count_mad(run, &packets[i], lost, doubled);
		if (run->direct && carried[i].to != fabric_lid_host(run->fabric, packets[i].lid))
			return error_broken(error, "host %u sent a MAD to LID %u, which it has no route to",
					    packets[i].host, packets[i].lid);
		if (!lost && !run->direct)
			arrive(run, &arrivals, &carried[i], luck, packets[i].delay_ns, false);
		if (doubled)
			arrive(run, &arrivals, &carried[i], luck, packets[i].delay_ns, true);
	}
	return run->direct ||
	       machine_write(run->guest, (const char *)&arrivals + sizeof(arrivals.pad),
			     sizeof(arrivals.count) + arrivals.count * sizeof(*packets), error);
}

static bool ask_sa(struct guest_run *run, unsigned int from, unsigned int to,
		   struct storm_path *path, GError **error)
{
	if (!fabric_query_path(run->fabric, from, to, path, error))
		return false;
	path->packet_life = run->plan->sa.packet_life ?: path->packet_life;
	return true;
}

/*
 * The guest gets the LIDs, and the path record that its ranks have cached. Of a record, only the
 * packet lifetime bears on the CM, and OpenSM gives every pair of two hosts the same.
 */
bool serve_loaded(struct guest_run *run, GError **error)
{
	g_autofree __u16 *lids = g_new(__u16, run->plan->n_hosts);
	struct storm_fabric fabric = {};

	for (unsigned int i = 0; i < run->plan->n_hosts; i++)
		lids[i] = fabric_host_lid(run->fabric, i);
	if (!ask_sa(run, run->plan->n_hosts > 1, 0, &fabric.path, error) || !choose_direct(run, error))
		return false;
	if (!fabric.path.found)
		return error_broken(error, "OpenSM has no path to host 0");
	run->raw->packet_life = fabric.path.packet_life;
	fabric.direct = run->direct;
	core_bind(run->guest->pid, ANY_CORE);
	return machine_write(run->guest, &fabric, sizeof(fabric), error) &&
	       machine_write(run->guest, lids, run->plan->n_hosts * sizeof(*lids), error);
}

/* A rank's own query waits its turn at the SA. */
bool serve_path(struct guest_run *run, GError **error)
{
	const struct plan_sa *sa = &run->plan->sa;
	long long now_ns = run->header.now_ns;
	struct raw_result *raw = run->raw;
	struct storm_path_query query;
	struct storm_path path;

	if (!machine_read(run->guest, &query, sizeof(query), error) ||
	    !ask_sa(run, query.from_host, query.to_host, &path, error))
		return false;
	/* The SA serves a query even if its rank has stopped waiting. */
	run->sa_busy_until_ns = MAX(run->sa_busy_until_ns, now_ns) + sa->service_ns;
	path.ready_ns = MIN(run->sa_busy_until_ns, now_ns + sa->timeout_ns);
	path.found &= path.ready_ns == run->sa_busy_until_ns;
	raw->path_queries++;
	raw->path_wait_ns = MAX(raw->path_wait_ns, path.ready_ns - now_ns);
	return machine_write(run->guest, &path, sizeof(path), error);
}
