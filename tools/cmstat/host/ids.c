// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Puts together what rdma_cm, the queue pairs and the patched module say of each ID. */
#include <string.h>

#include "base/numbers.h"
#include "host/ids.h"

/* A snapshot of stock asks for the queue pairs of only so many connections: the newest. */
#define SURVEY_QUERIES 4096

/* Listeners that differ only in their device follow each other, and the oldest request comes first. */
static int in_order(const void *a, const void *b)
{
	const struct cm_id *one = *(struct cm_id *const *)a, *other = *(struct cm_id *const *)b;

	return COMPARE(one->state, other->state) ?: COMPARE(other->age_ms, one->age_ms) ?:
	       COMPARE(one->port, other->port) ?:
	       COMPARE(one->service_id, other->service_id) ?:
	       g_strcmp0(one->address, other->address) ?:
	       COMPARE(one->process.pid, other->process.pid) ?: g_strcmp0(one->device, other->device);
}

static bool is_listening(const struct cm_id *id, const void *data G_GNUC_UNUSED)
{
	return id->state == ID_LISTENING;
}

static void add_count(int64_t *sum, int64_t count)
{
	if (count != TREE_ABSENT)
		*sum = MAX(*sum, 0) + count;
}

/* rdma_cm has an ID on each device for a listener on any address. */
static void merge_listeners(GPtrArray *listeners)
{
	struct cm_id *first = NULL;

	g_ptr_array_sort(listeners, in_order);
	for (guint i = 0; i < listeners->len; i++) {
		struct cm_id *id = listeners->pdata[i];

		if (!first || id->service_id != first->service_id || id->process.pid != first->process.pid ||
		    g_strcmp0(id->address, first->address)) {
			first = id;
			continue;
		}
		first->device = NULL;
		add_count(&first->unanswered, id->unanswered);
		add_count(&first->queued, id->queued);
		add_count(&first->parked, id->parked);
		add_count(&first->running, id->running);
		id->state = ID_IDLE;
	}
	cm_ids_keep(listeners, is_listening, NULL);
}

/* Several listeners can share a port, each on an address of its own. Returns NULL if in doubt. */
static struct cm_id *listener_of(const GPtrArray *listeners, const struct cm_id *request)
{
	struct cm_id *found = NULL;
	unsigned int count = 0;

	for (guint i = 0; i < listeners->len; i++) {
		struct cm_id *listener = listeners->pdata[i];

		if (listener->service_id != request->service_id || strcmp(listener->device, request->device) != 0)
			continue;
		if (!g_strcmp0(listener->address, request->address))
			return listener;
		found = listener;
		count++;
	}
	return count == 1 ? found : NULL;
}

static void count_unanswered(struct cm_host *host)
{
	for (guint i = 0; i < host->listeners->len; i++)
		((struct cm_id *)host->listeners->pdata[i])->unanswered = 0;
	for (guint i = 0; i < host->connections->len; i++) {
		struct cm_id *id = host->connections->pdata[i];
		struct cm_id *listener = id->state == ID_UNANSWERED ? listener_of(host->listeners, id) : NULL;

		if (!listener)
			continue;
		listener->unanswered++;
		if (id->number == TREE_ABSENT) {
			id->process = listener->process;
			id->address = listener->address;
		}
	}
}

/**
 * ids_read - list the live host's listeners and connections
 * @host: gets them, in place of any that it has
 * @all: also tell the established from the closed, whatever that takes
 * @error: why they cannot be listed
 *
 * Return: true if they can.
 */
bool ids_read(struct cm_host *host, bool all, GError **error)
{
	g_autoptr(GHashTable) indexes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	unsigned int most_queries;

	g_ptr_array_set_size(host->listeners, 0);
	g_ptr_array_set_size(host->connections, 0);
	if (!resources_read(host, indexes, error))
		return false;
	host->exact_ids = view_read(host);
	most_queries = all ? G_MAXUINT : host->exact_ids ? 0 : SURVEY_QUERIES;
	for (guint i = host->connections->len; i--;) {
		struct cm_id *id = host->connections->pdata[i];

		if (id->state == ID_UNKNOWN && id->qpn && most_queries) {
			id->state = resources_qp_state(indexes, id);
			most_queries--;
		}
		/* It has failed, and its program has kept it. */
		if (host->exact_ids && !id->cm_state && id->state != ID_RESOLVING && cm_id_is_unfinished(id))
			id->state = ID_CLOSED;
	}
	count_unanswered(host);
	merge_listeners(host->listeners);
	g_ptr_array_sort(host->connections, in_order);
	return true;
}

static bool may_be_stuck(const struct cm_id *id, const void *data G_GNUC_UNUSED)
{
	if (id->cm_state)
		return id->age_ms >= STUCK_MS || (id->age_ms == TREE_ABSENT && id->tries > 1);
	return id->state == ID_CONNECTING || id->state == ID_UNANSWERED;
}

static bool was_there(const struct cm_id *id, const void *earlier)
{
	return may_be_stuck(id, NULL) && cm_ids_have(earlier, id);
}

static bool is_of_note(const struct cm_id *listener, const void *data G_GNUC_UNUSED)
{
	return listener->process.kernel || listener->unanswered;
}

/* Keeps the first @most in each state, so that many of one kind hide no other. */
static void keep_first(GPtrArray *ids, unsigned int most)
{
	unsigned int left[ID_STATES] = {};

	for (guint i = 0; i < ids->len; i++)
		left[((struct cm_id *)ids->pdata[i])->state]++;
	for (guint i = ids->len; i--;)
		if (left[((struct cm_id *)ids->pdata[i])->state]-- > most)
			g_ptr_array_remove_index(ids, i);
}

/* Stock gives no age, so it takes a second look. */
static void look_again(struct cm_host *host)
{
	g_autoptr(GPtrArray) earlier = host->connections;

	keep_first(earlier, SURVEY_QUERIES);
	host->connections = cm_ids_new();
	g_usleep(STUCK_MS * G_TIME_SPAN_MILLISECOND);
	ids_read(host, false, NULL);
	cm_ids_keep(host->connections, was_there, earlier);
	for (guint i = 0; i < host->connections->len; i++)
		((struct cm_id *)host->connections->pdata[i])->age_ms = STUCK_MS;
}

/**
 * ids_read_stuck - list what a snapshot keeps of the live host's IDs
 * @host: gets the stuck connections, their listeners, and the listeners in the kernel
 */
void ids_read_stuck(struct cm_host *host)
{
	ids_read(host, false, NULL);
	cm_ids_keep(host->connections, may_be_stuck, NULL);
	if (!host->exact_ids && host->connections->len)
		look_again(host);
	cm_ids_keep(host->listeners, is_of_note, NULL);
	keep_first(host->listeners, SNAPSHOT_MOST_IDS);
	keep_first(host->connections, SNAPSHOT_MOST_IDS);
}
