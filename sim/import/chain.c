// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Finds the requests that were sent only because an earlier one had ended. A fix moves those, or
 * does away with them, so the scenario must not keep their captured times.
 */
#include "import/seen_storm.h"
#include "input/scenario/keys.h"

/* So many of the failures must be followed in the same way. */
#define LEAST_REDIALLED 0.9
#define LEAST_PAUSES 3

#define MOST_CHAINS 1024

/* Ranks that get their answers within this time of each other may go on in any order. */
#define SAME_INSTANT_US 500

guint request_hash_ends(const void *key)
{
	const struct request *request = key;

	return (request->from->number * 65599 + request->to->number) * 31 + request->rank;
}

gboolean request_same_ends(const void *a, const void *b)
{
	const struct request *x = a, *y = b;

	return x->from == y->from && x->to == y->to && x->rank == y->rank;
}

static int64_t pause_slack_us(const struct request *failed, int64_t pause_us)
{
	return request_slack_us(failed) + pause_us / WHEEL_PARTS;
}

static void unlink_attempts(const GPtrArray *requests)
{
	for (guint i = 0; i < requests->len; i++) {
		((struct request *)requests->pdata[i])->again = NULL;
		((struct request *)requests->pdata[i])->attempt = 0;
	}
}

/*
 * Gives each failure its client's next request to its listener that is at least @least_us later.
 * Returns the median pause.
 */
static int64_t link_attempts(const GPtrArray *requests, int64_t least_us)
{
	g_autoptr(GArray) pauses = g_array_new(false, false, sizeof(int64_t));
	g_autoptr(GHashTable) failures =
		g_hash_table_new_full(request_hash_ends, request_same_ends, NULL, (GDestroyNotify)g_queue_free);

	unlink_attempts(requests);
	for (guint i = 0; i < requests->len; i++) {
		struct request *request = requests->pdata[i];
		GQueue *queue = g_hash_table_lookup(failures, request);
		struct request *failed = queue ? g_queue_peek_head(queue) : NULL;
		int64_t pause_us = failed ? request->start_us - failed->end_us : 0;

		request->after_failure = failed && pause_us >= least_us - pause_slack_us(failed, least_us);
		if (request->after_failure) {
			g_queue_pop_head(queue);
			failed->again = request;
			request->attempt = failed->attempt + 1;
			if (pause_us <= request_slack_us(failed))
				pause_us = 0;
			g_array_append_val(pauses, pause_us);
		}
		if (!request_failed(request))
			continue;
		if (!queue) {
			queue = g_queue_new();
			g_hash_table_insert(failures, request, queue);
		}
		g_queue_push_tail(queue, request);
	}
	return median_of(pauses);
}

/* Clients that try again do so after every failure, after one pause, and up to one number of times. */
void chain_attempts(const struct seen_storm *storm, struct seen_service *service)
{
	struct request **requests = (struct request **)service->requests->pdata;
	int64_t last_us = storm->trace->end_us - storm->origin_us, pause_us;
	unsigned int count = service->requests->len, most = 0, due = 0, kept = 0;

	/* During a pause, the client's other connections may go on. */
	pause_us = link_attempts(service->requests, 0);
	if (pause_us)
		link_attempts(service->requests, pause_us);
	for (unsigned int i = 0; i < count; i++)
		most = MAX(most, requests[i]->attempt);
	for (unsigned int i = 0; i < count; i++) {
		const struct request *request = requests[i];
		int64_t due_us = request->end_us + pause_us;

		due += request->again || (request_failed(request) && request->attempt < most &&
					  due_us < last_us);
		/* Requests of one instant may as well be several connections. */
		if (request->again && request->again->start_us > request->start_us)
			kept += ABS(request->again->start_us - due_us) <= pause_slack_us(request, pause_us);
	}
	if (kept >= LEAST_REDIALLED * due && (!pause_us || kept >= LEAST_PAUSES) && most <= MAX_REDIALS) {
		service->redials = most;
		service->pause_us = pause_us;
	} else {
		unlink_attempts(service->requests);
	}
}

/* When a request's client could go on. A client whose CM was blocked saw the REP only at its RTU. */
struct release {
	int64_t at_us;
	const struct request *request;
};

static int by_release(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
	return by_int64(a, b);
}

static const struct release *release_at(GSequenceIter *iter)
{
	return g_sequence_iter_is_end(iter) ? NULL : g_sequence_get(iter);
}

static void add_release(const struct seen_storm *storm, GSequence *releases, const struct request *request)
{
	const struct request *last = request_last_attempt(request);
	const struct sightings *rtu = &last->seen->seen[CM_RTU];
	struct release release = {
		rtu->count && !last->from->rtu_us ? rtu->first_us - storm->origin_us : last->end_us, request,
	};

	/* In a burst, a request can fall on another's prompt answer by chance. */
	if (request->after || release.at_us - request->start_us >= LEAST_RTU_US)
		g_sequence_insert_sorted(releases, g_memdup2(&release, sizeof(release)), by_release, NULL);
}

/* Finds the release just before @start_us, or else the one just after. NULL if neither is near. */
static const struct release *find_release(GSequence *releases, int64_t start_us)
{
	GSequenceIter *next = g_sequence_search(releases, &start_us, by_release, NULL);
	GSequenceIter *near[] = { g_sequence_iter_prev(next), next };

	for (size_t i = 0; i < G_N_ELEMENTS(near); i++) {
		const struct release *release = release_at(near[i]);

		if (release &&
		    ABS(release->at_us - start_us) <= request_slack_us(request_last_attempt(release->request)))
			return release;
	}
	return NULL;
}

/* How many listeners lie between those of two requests. The count wraps round after the last one. */
static unsigned int listeners_between(const struct seen_storm *storm, const struct request *first,
				      const struct request *second)
{
	return (second->to->number - first->to->number) * storm->ranks + second->rank - first->rank - 1;
}

/*
 * Takes out the release that @request waited for, and returns its request, or NULL. Time cannot tell
 * releases of one instant apart. Programs go through their peers in order, so the listener decides.
 */
static const struct request *take_release(const struct seen_storm *storm, GSequence *releases,
					  const struct request *request)
{
	const struct release *near = find_release(releases, request->start_us);
	int64_t from_us = near ? near->at_us - SAME_INSTANT_US : 0;
	const struct request *after = NULL;
	GSequenceIter *iter, *best = NULL;

	if (!near)
		return NULL;
	iter = g_sequence_search(releases, &from_us, by_release, NULL);
	for (int i = 0; i < MOST_CHAINS && release_at(iter) && release_at(iter)->at_us <= near->at_us; i++) {
		const struct request *other = release_at(iter)->request;

		if (!after || listeners_between(storm, other, request) <= listeners_between(storm, after, request)) {
			after = other;
			best = iter;
		}
		iter = g_sequence_iter_next(iter);
	}
	g_sequence_remove(best);
	return after;
}

/* Adds to @balance the requests that follow another, less those that could have and do not. */
static unsigned int link_chains(const struct seen_storm *storm, const struct seen_host *host, int *balance)
{
	g_autoptr(GSequence) releases = g_sequence_new(g_free);
	unsigned int chains = 0;

	for (guint i = 0; i < host->made->len; i++) {
		struct request *request = host->made->pdata[i];

		if (request->attempt || request->service != storm->job)
			continue;
		request->after = take_release(storm, releases, request);
		request->chain = request->after ? request->after->chain : chains++;
		if (request->after)
			++*balance;
		else if (!g_sequence_iter_is_begin(g_sequence_search(releases, &request->start_us,
								     by_release, NULL)))
			--*balance;
		add_release(storm, releases, request);
	}
	return chains;
}

void chain_requests(struct seen_storm *storm)
{
	unsigned int most = 0;
	int balance = 0;

	for_each_host(host, storm) {
		unsigned int chains = link_chains(storm, host, &balance);

		most = MAX(most, chains);
	}
	for_each_request(request, storm) {
		if (balance <= 0 || most > MOST_CHAINS) {
			request->after = NULL;
			request->chain = 0;
		}
		request->ready_us = request->after ? request->after->ready_us : request->start_us;
	}
}
