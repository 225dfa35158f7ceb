// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Infers a host's listener, module and faults from the messages that it sent.
 *
 * An accept ends with its answer. It begins when its request has arrived and the previous accept
 * has ended. A kernel listener waits for the host's previous accept, and the other kinds for their
 * rank's. A user listener with a full backlog drops REQs, so its request arrives with a retry.
 */
#include <math.h>

#include <rdma/cm_services.h>
#include <rdma/iba_time.h>

#include "advice/capture.h"
#include "import/seen_storm.h"
#include "model/timeouts.h"

/* A retry that comes before this share of a try has jitter. A late timer can hide a small jitter. */
#define EARLY 0.95
#define LEAST_ON_TIME 3

/* The order of answers counts after so many for each rank, if a quarter take under this share of the median. */
#define LEAST_TURNS 4
#define EVEN 0.95

/* A gap in the answers is a stall if it lasts this many median accepts, and LEAST_STALL_US more. */
#define STALL_FACTOR 8
#define LEAST_STALL_US G_USEC_PER_SEC

/**
 * struct accept - the work of a listener on one request
 * @end_us: when it answered. Accepts sort by this.
 * @start_us: when it began
 * @request: the request; NULL for a ghost, which is a second accept of the same REQ
 * @rank: the listener
 * @at_retry: the listener was idle, and began when a retry arrived
 */
struct accept {
	int64_t end_us;
	int64_t start_us;
	const struct request *request;
	unsigned int rank;
	bool at_retry;
};

/**
 * struct signs - how a host treated the requests that it got
 * @first_retry_us: the first retry of an unanswered request, or NEVER_US
 * @first_answer_us: the host's first answer, or NEVER_US
 * @storage: a request was for a failover service, which gets few MRAs from the patched module
 * @any_mra: the host sent an MRA
 * @usual_mra: an MRA had rdma_cm's value, which the patched module also uses
 * @user_mra: a failover service's MRA had that value, so its listener is in user space
 * @storage_retried: a request for a failover service was repeated
 * @patched_mra: an MRA had another value, which only the patched module sends
 * @retry_without_mra: a retry got no MRA
 * @blocked: the host repeated a REP after the RTU, or a REQ after the REP, so its CM queue was blocked
 */
struct signs {
	int64_t first_retry_us;
	int64_t first_answer_us;
	bool storage;
	bool any_mra;
	bool usual_mra;
	bool user_mra;
	bool storage_retried;
	bool patched_mra;
	bool retry_without_mra;
	bool blocked;
};

/* A retry with much jitter can leave before the first MRA arrives, and then gets no MRA. */
static bool crossed_mra(const struct connection *seen)
{
	return seen->second_wait_us && seen->second_wait_us < TIMER_SLACK_US;
}

static struct signs read_signs(const struct seen_host *host)
{
	static const struct cm_services failover = CM_SERVICES_DEFAULT;
	struct signs signs = { .first_retry_us = NEVER_US, .first_answer_us = NEVER_US };

	for (guint i = 0; i < host->made->len; i++) {
		const struct connection *seen = ((const struct request *)host->made->pdata[i])->seen;

		signs.blocked |= seen->seen[CM_REP].count && seen->seen[CM_REQ].count > seen->asks + 2;
	}
	for (guint i = 0; i < host->served->len; i++) {
		const struct request *request = host->served->pdata[i];
		const struct connection *seen = request->seen;
		const struct sightings *rep = &seen->seen[CM_REP], *rtu = &seen->seen[CM_RTU];
		bool storage = cm_services_has(&failover, seen->req.service_id, (uint16_t)seen->req.service_id);

		signs.any_mra |= seen->mras[CM_ABOUT_REQ];
		signs.usual_mra |= seen->mra_exp[CM_ABOUT_REQ] == RDMA_CM_MRA_EXP;
		signs.patched_mra |= seen->mras[CM_ABOUT_REQ] &&
				     seen->mra_exp[CM_ABOUT_REQ] != RDMA_CM_MRA_EXP;
		signs.blocked |= rtu->count && rep->count > 2 && rep->last_us > rtu->first_us;
		signs.storage |= storage;
		signs.user_mra |= storage && seen->mra_exp[CM_ABOUT_REQ] == RDMA_CM_MRA_EXP;
		signs.storage_retried |= storage && seen->asks > 1;
		signs.first_answer_us = MIN(signs.first_answer_us, request->answer_us);
		if (seen->asks < 2 || request->start_us + seen->first_wait_us > host->crash_us)
			continue;
		signs.first_retry_us = MIN(signs.first_retry_us, request->start_us + seen->first_wait_us);
		signs.retry_without_mra |= !seen->mras[CM_ABOUT_REQ] ||
			(seen->asks > 1 + seen->mras[CM_ABOUT_REQ] + crossed_mra(seen) &&
			 host->crash_us == NEVER_US);
	}
	return signs;
}

/* When a user listener took a request into its backlog: one try before its first MRA, or at its last try. */
static int64_t kept_us(const struct seen_storm *storm, const struct request *request)
{
	const struct connection *seen = request->seen;
	int64_t dropped = (int64_t)seen->asks - 1 - seen->mras[CM_ABOUT_REQ];

	if (dropped <= 0)
		return request->start_us;
	if (!seen->mras[CM_ABOUT_REQ])
		return seen->last_ask_us - storm->origin_us;
	return request->start_us + (seen->seen[CM_MRA].first_us - seen->req.time_us) * dropped / (dropped + 1);
}

static void add_ghosts(const struct seen_storm *storm, const struct request *request, GArray *accepts)
{
	const struct connection *seen = request->seen;

	for (guint i = 0; seen->ghosts && i <= seen->ghosts->len; i++) {
		const struct sightings *reps = i < seen->ghosts->len ?
			&g_array_index(seen->ghosts, struct ghost, i).reps : &seen->seen[CM_REP];
		struct accept accept = { reps->first_us - storm->origin_us, .rank = request->rank };

		if (reps->count && accept.end_us > request->answer_us)
			g_array_append_val(accepts, accept);
	}
}

static GArray *time_accepts(const struct seen_storm *storm, const struct seen_host *host,
			    enum storm_listener kind)
{
	GArray *accepts = g_array_new(false, false, sizeof(struct accept));
	g_autofree int64_t *free_us = g_new0(int64_t, storm->ranks);

	for (guint i = 0; i < host->served->len; i++) {
		const struct request *request = host->served->pdata[i];
		struct accept accept = { request->answer_us, request->start_us, request, .rank = request->rank };

		if (request->answer_us == NEVER_US || request->unheard)
			continue;
		if (kind == STORM_LISTENER_USER)
			accept.start_us = MIN(kept_us(storm, request), accept.end_us);
		g_array_append_val(accepts, accept);
		add_ghosts(storm, request, accepts);
	}
	g_array_sort(accepts, by_int64);
	for (guint i = 0; i < accepts->len; i++) {
		struct accept *accept = &g_array_index(accepts, struct accept, i);
		int64_t *own_us = &free_us[kind == STORM_LISTENER_KERNEL ? 0 : accept->rank];

		accept->at_retry = accept->request && accept->start_us > MAX(accept->request->start_us, *own_us);
		accept->start_us = MAX(accept->start_us, *own_us);
		*own_us = accept->end_us;
	}
	return accepts;
}

static int64_t length_us(const GArray *accepts, guint index)
{
	return g_array_index(accepts, struct accept, index).end_us -
	       g_array_index(accepts, struct accept, index).start_us;
}

static int64_t percentile_us(const GArray *accepts, unsigned int percent)
{
	g_autoptr(GArray) lengths = g_array_new(false, false, sizeof(int64_t));

	for (guint i = 0; i < accepts->len; i++) {
		int64_t us = length_us(accepts, i);

		if (g_array_index(accepts, struct accept, i).request)
			g_array_append_val(lengths, us);
	}
	return percentile_of(lengths, percent);
}

/*
 * How much the accept times differ if the listener is of @kind. The true kind gives the least.
 * The log scale keeps a stall from deciding.
 */
static double unevenness(const struct seen_storm *storm, const struct seen_host *host,
			 enum storm_listener kind)
{
	g_autoptr(GArray) accepts = time_accepts(storm, host, kind);
	double median_us = (double)percentile_us(accepts, 50), sum = 0;

	for (guint i = 0; i < accepts->len; i++)
		if (g_array_index(accepts, struct accept, i).request)
			sum += fabs(log(((double)length_us(accepts, i) + 100) / (median_us + 100)));
	return sum;
}

/* Ranks that accept side by side, at uneven speeds, overtake each other. A single queue keeps the order. */
static bool has_single_queue(const struct seen_storm *storm, const struct seen_host *host)
{
	g_autoptr(GArray) accepts = time_accepts(storm, host, STORM_LISTENER_DEFERRED);
	int64_t last_us = 0;
	unsigned int count = 0;

	for (guint i = 0; i < host->served->len; i++) {
		const struct request *request = host->served->pdata[i];

		if (request->answer_us == NEVER_US)
			continue;
		if (request->answer_us <= last_us)
			return false;
		last_us = request->answer_us;
		count++;
	}
	return count >= LEAST_TURNS * storm->ranks &&
	       (double)percentile_us(accepts, 25) < EVEN * (double)percentile_us(accepts, 50);
}

/* Returns an enum storm_listener, or -1 if the capture fits several. */
static int infer_kind(const struct seen_storm *storm, const struct seen_host *host, struct signs signs)
{
	double as_deferred = unevenness(storm, host, STORM_LISTENER_DEFERRED);
	double as_kernel = unevenness(storm, host, STORM_LISTENER_KERNEL);
	bool retried = signs.first_retry_us != NEVER_US;

	if (signs.user_mra || (signs.usual_mra && host->module == STORM_STOCK))
		return STORM_LISTENER_USER;
	/* A patched host gives any listener's requests the same long MRA. */
	if (signs.any_mra)
		return signs.storage_retried ? STORM_LISTENER_KERNEL : -1;
	/* A user listener sends no MRA if it has answered its whole backlog before the first retry. */
	if (retried && signs.first_answer_us < signs.first_retry_us && !signs.blocked &&
	    unevenness(storm, host, STORM_LISTENER_USER) < as_deferred)
		return STORM_LISTENER_USER;
	if (signs.blocked || as_kernel < as_deferred ||
	    (retried && as_kernel > as_deferred && has_single_queue(storm, host)))
		return STORM_LISTENER_KERNEL;
	if (retried)
		return STORM_LISTENER_DEFERRED;
	return storm->ranks > 1 && as_deferred < as_kernel ? STORM_LISTENER_USER : -1;
}

/* A long accept is a stall only if the host's other ranks were silent too. */
static bool is_stall(const GArray *accepts, guint index, int64_t median_us)
{
	const struct accept *accept = &g_array_index(accepts, struct accept, index);

	if (length_us(accepts, index) < STALL_FACTOR * median_us + LEAST_STALL_US)
		return false;
	while (index--) {
		int64_t at_us = g_array_index(accepts, struct accept, index).end_us;

		if (at_us < accept->end_us - STALL_FACTOR * median_us - LEAST_STALL_US / 2)
			return at_us <= accept->start_us + STALL_FACTOR * median_us;
	}
	return true;
}

static void add_stall(struct seen_host *host, struct stall stall)
{
	if (!host->stalls->len ||
	    g_array_index(host->stalls, struct stall, host->stalls->len - 1).end_us < stall.start_us)
		g_array_append_val(host->stalls, stall);
}

/* A host that has dropped its requests is idle until their next try, and then answers at once. */
static bool waited_for_retry(const struct seen_storm *storm, const struct accept *accept, int64_t median_us)
{
	const struct connection *seen = accept->request->seen;
	int64_t begun_us = accept->end_us - median_us, asked_us = seen->last_ask_us - storm->origin_us;

	return seen->asks > 1 && ABS(begun_us - asked_us) <= TIMER_SLACK_US &&
	       begun_us - accept->start_us < seen->first_wait_us;
}

static void measure_accepts(const struct seen_storm *storm, struct seen_host *host, GArray *accepts)
{
	int64_t median_us = percentile_us(accepts, 50), sum_us = 0;
	double squares = 0;

	for (guint i = 0; i < accepts->len; i++) {
		struct accept *accept = &g_array_index(accepts, struct accept, i);
		int64_t us = length_us(accepts, i);

		if (!accept->request)
			continue;
		if (is_stall(accepts, i, median_us)) {
			host->idle_gaps += waited_for_retry(storm, accept, median_us);
			add_stall(host, (struct stall){ accept->start_us, accept->end_us - median_us });
			accept->start_us = accept->end_us - median_us;
			continue;
		}
		/* The capture shows only roughly when a retry arrived, so prefer the other accepts. */
		if (host->accepts && accept->at_retry)
			continue;
		host->least_us = host->accepts++ ? MIN(host->least_us, us) : us;
		host->most_us = MAX(host->most_us, us);
		sum_us += us;
		squares += (double)us * (double)us;
	}
	host->accept_us = host->accepts ? sum_us / host->accepts : 0;
	if (host->accepts > 1)
		host->deviation_us = sqrt(MAX(squares - (double)sum_us * (double)sum_us / host->accepts, 0) /
					  (host->accepts - 1));
}

/* A request joins its rank's queue (@by is 1), leaves it (-1), or is dropped (0). */
struct change {
	int64_t at_us;
	unsigned int rank;
	int by;
};

static int by_time(const void *a, const void *b)
{
	const struct change *x = a, *y = b;

	return by_int64(a, b) ?: !x->by - !y->by;
}

/* How many requests a rank kept waiting when it dropped one. */
static unsigned int full_queue(const struct seen_storm *storm, const struct seen_host *host,
				  const GArray *accepts)
{
	g_autoptr(GArray) changes = g_array_new(false, false, sizeof(struct change));
	g_autofree int64_t *waiting = g_new0(int64_t, storm->ranks);
	g_autoptr(GArray) lengths = g_array_new(false, false, sizeof(int64_t));

	for (guint i = 0; i < host->served->len; i++) {
		const struct request *request = host->served->pdata[i];
		const struct change change = { kept_us(storm, request), request->rank, 1 };
		const struct change drop = { request->start_us, request->rank, 0 };

		if (change.at_us > drop.at_us)
			g_array_append_val(changes, drop);
		if (request->answer_us != NEVER_US || request->seen->mras[CM_ABOUT_REQ])
			g_array_append_val(changes, change);
	}
	for (guint i = 0; i < accepts->len; i++) {
		const struct accept *accept = &g_array_index(accepts, struct accept, i);
		const struct change change = { accept->start_us, accept->rank, -1 };

		if (accept->request)
			g_array_append_val(changes, change);
	}
	g_array_sort(changes, by_time);
	for (guint i = 0; i < changes->len; i++) {
		const struct change *change = &g_array_index(changes, struct change, i);

		waiting[change->rank] += change->by;
		if (!change->by)
			g_array_append_val(lengths, waiting[change->rank]);
	}
	return MAX(median_of(lengths), 1);
}

/* The CM rejects requests until a listener starts. Returns a time after the last such REJ, or 0. */
static int64_t late_start_us(const struct seen_host *host)
{
	int64_t last_us = -1;

	for (guint i = 0; i < host->served->len; i++) {
		const struct request *request = host->served->pdata[i];

		if (request->outcome != OUTCOME_REJECTED || request->seen->rej_reason != REJ_INVALID_SERVICE_ID)
			return last_us < 0 ? 0 : MAX((last_us + request->start_us) / 2, last_us + 1);
		last_us = request->answer_us;
	}
	return 0;
}

/* A scenario's "reject" is for a whole host, so the answers of @part are counted in @host. */
static void count_answers(struct seen_host *host, struct seen_host *part)
{
	part->listen_us = late_start_us(part);
	for (guint i = 0; i < part->served->len; i++) {
		struct request *request = part->served->pdata[i];
		const struct connection *seen = request->seen;

		request->unheard = request->answer_us < part->listen_us;
		if (request->unheard)
			continue;
		host->answered += request->answer_us != NEVER_US;
		/* The program's own REJ counts also where its client had given up. */
		host->rejected += !seen->rej_by_active &&
				  (request->outcome == OUTCOME_REJECTED || seen->rej_reason == REJ_CONSUMER);
	}
}

/* A host that sends nothing more while requests still come is taken to have crashed. */
static void infer_silence(const struct seen_storm *storm, struct seen_host *host)
{
	host->crash_us = NEVER_US;
	for (guint i = 0; i < host->served->len; i++) {
		const struct request *request = host->served->pdata[i];
		const struct connection *seen = request->seen;

		if (request->answer_us == NEVER_US && seen->asks > 1 && !seen->seen[CM_REJ].count &&
		    seen->last_ask_us - storm->origin_us > host->last_sent_us + LEAST_STALL_US)
			host->crash_us = host->last_sent_us < 0 ? 0 : host->last_sent_us +
					 (seen->mras[CM_ABOUT_REQ] ? TIMER_SLACK_US : 1);
	}
}

/* The least time that a try takes. An adapter's ACK delay can make a short packet lifetime look longer. */
static double least_try_us(const struct cm_packet *req)
{
	int life_exp = req->ack_timeout_exp - 1;

	return 1e3 * iba_req_try_ms(req->timeout_exp, life_exp >= OPENSM_PACKET_LIFE_EXP ? life_exp : 0);
}

/* Only the patched module sends its second retry early. Returns -1 if nothing shows the module. */
static int infer_module(const struct seen_storm *storm, const struct seen_host *host,
			struct signs signs)
{
	unsigned int on_time = 0;

	if (signs.patched_mra)
		return STORM_PATCHED;
	for (guint i = 0; i < host->made->len; i++) {
		const struct connection *seen = ((struct request *)host->made->pdata[i])->seen;

		if (seen->sidr || !seen->second_wait_us || seen->req.retries < IBA_CM_MAX_RETRIES)
			continue;
		if ((double)seen->second_wait_us < EARLY * least_try_us(&seen->req))
			return STORM_PATCHED;
		on_time++;
	}
	return on_time >= LEAST_ON_TIME ||
	       (signs.retry_without_mra && !storm->datagram && !signs.storage) ? STORM_STOCK : -1;
}

/* Late RTUs are the program's doing, unless the host's own accepts may have blocked its CM. */
static void infer_rtu_time(struct seen_host *host)
{
	g_autoptr(GArray) confirms = g_array_new(false, false, sizeof(int64_t));
	bool accepts_at_once = host->most_us < LEAST_RTU_US && !host->stalls->len;

	for (guint i = 0; i < host->made->len; i++) {
		const struct connection *seen = ((struct request *)host->made->pdata[i])->seen;
		int64_t confirm_us = seen->seen[CM_RTU].first_us - seen->seen[CM_REP].first_us;

		if (missed_first_rep(seen))
			confirm_us = 0;
		if (seen->seen[CM_RTU].count && seen->seen[CM_REP].count)
			g_array_append_val(confirms, confirm_us);
	}
	if (median_of(confirms) >= LEAST_RTU_US && (host->listener >= STORM_LISTENER_DEFERRED || accepts_at_once))
		host->rtu_us = median_of(confirms);
}

static void keep_own_accepts(const struct seen_storm *storm, const struct seen_host *part, GArray *accepts)
{
	g_autofree bool *own = g_new0(bool, storm->ranks);
	guint kept = 0;

	for (guint i = 0; i < part->served->len; i++)
		own[((const struct request *)part->served->pdata[i])->rank] = true;
	for (guint i = 0; i < accepts->len; i++)
		if (own[g_array_index(accepts, struct accept, i).rank])
			g_array_index(accepts, struct accept, kept++) = g_array_index(accepts, struct accept, i);
	g_array_set_size(accepts, kept);
}

/* @peers has the requests of @host, and of its other listeners of the same kind. */
static void infer_listener(const struct seen_storm *storm, struct seen_host *host,
			   const struct seen_host *peers)
{
	struct signs signs = read_signs(peers), own = read_signs(host);
	g_autoptr(GArray) accepts = NULL;

	/* Another listener's answers say nothing of this one's backlog. */
	signs.first_answer_us = own.first_answer_us;
	host->listener = infer_kind(storm, peers, signs);
	/* On a patched host, ranks accept side by side whatever their kind. */
	accepts = time_accepts(storm, peers, host->listener < 0 || signs.patched_mra ?
					     STORM_LISTENER_DEFERRED : host->listener);
	keep_own_accepts(storm, host, accepts);
	measure_accepts(storm, host, accepts);
	/* A host that lives and never answers is stalled until after the storm. */
	if (!accepts->len && host->served->len && (signs.any_mra || host->crash_us == NEVER_US))
		add_stall(host, (struct stall){ 0, storm->trace->end_us - storm->origin_us +
						   (int64_t)(storm->time_s * G_USEC_PER_SEC) });
	/* On a patched host a full backlog drops nothing, so its size does not show. */
	if (host->listener == STORM_LISTENER_USER && own.retry_without_mra && !signs.patched_mra) {
		host->backlog = full_queue(storm, host, accepts);
		/* Only an MRA shows that requests reached the CM, and waited there. */
		host->may_be_ring = !signs.any_mra;
	}
}

void infer_host(const struct seen_storm *storm, struct seen_host *host)
{
	count_answers(host, host);
	infer_silence(storm, host);
	host->module = infer_module(storm, host, read_signs(host));
	infer_listener(storm, host, host);
	infer_rtu_time(host);
}

/* Moves each request of a service that shares hosts to that service's part, and forgets the listener. */
static void split_host(struct seen_host *host)
{
	g_autoptr(GHashTable) parts = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) all = g_steal_pointer(&host->served);

	host->served = g_ptr_array_new();
	host->listener = -1;
	host->backlog = 0;
	host->may_be_ring = false;
	host->idle_gaps = 0;
	host->accepts = 0;
	host->accept_us = 0;
	host->deviation_us = 0;
	host->most_us = 0;
	host->answered = 0;
	host->rejected = 0;
	g_array_set_size(host->stalls, 0);
	for (guint i = 0; i < all->len; i++) {
		struct seen_service *service = ((struct request *)all->pdata[i])->service;
		struct seen_host *part = service->port ? g_hash_table_lookup(parts, service) : host;

		if (!part) {
			part = g_memdup2(host, sizeof(*host));
			part->served = g_ptr_array_new();
			part->stalls = g_array_copy(host->stalls);
			g_ptr_array_add(host->parts, part);
			g_ptr_array_add(service->listeners, part);
			g_hash_table_insert(parts, service, part);
		}
		g_ptr_array_add(part->served, all->pdata[i]);
	}
}

/* A listener that sends rdma_cm's MRA is judged alone. The others may block one queue, so they are pooled. */
void infer_parts(const struct seen_storm *storm, struct seen_host *host)
{
	const struct request *first = host->served->len ? host->served->pdata[0] : NULL;
	g_autoptr(GPtrArray) parts = g_ptr_array_new();
	g_autoptr(GPtrArray) others = g_ptr_array_new();
	struct seen_host peers = *host;

	if (!first || !first->service->shares_hosts)
		return;
	split_host(host);
	g_ptr_array_extend(parts, host->parts, NULL, NULL);
	g_ptr_array_add(parts, host);
	for (guint i = 0; i < parts->len; i++) {
		struct seen_host *part = parts->pdata[i];

		count_answers(host, part);
		if (!read_signs(part).usual_mra)
			g_ptr_array_extend(others, part->served, NULL, NULL);
	}
	peers.served = others;
	for (guint i = 0; i < parts->len; i++) {
		struct seen_host *part = parts->pdata[i];

		if (part->served->len)
			infer_listener(storm, part, read_signs(part).usual_mra ? part : &peers);
	}
}
