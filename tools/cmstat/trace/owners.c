// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A request reaches its listener in a worker of the kernel, and a retry leaves in one. So these
 * take their processes from rdma_cm's list, which also has the names of the kernel's consumers.
 */
#include "base/text.h"
#include "host/ids.h"
#include "trace/owners.h"

#define CACHE_LIFE_US G_USEC_PER_SEC

/* The names of processes and the addresses in the list are interned, and so never freed. */
#define MOST_NAMES 262144

/**
 * struct owners - the processes, each as a struct process
 * @threads: of the threads that have been seen since @threads_us
 * @threads_us: when that was last emptied
 * @listeners: by "ADDRESS:PORT"
 * @listed: those that rdma_cm's list had at @listed_us, which is ahead of the events
 * @listed_us: when that was last read
 * @earlier: of the connections that it had at the start, by both their ends
 */
struct owners {
	GHashTable *threads;
	int64_t threads_us;
	GHashTable *listeners;
	GHashTable *listed;
	int64_t listed_us;
	GHashTable *earlier;
};

static void add(GHashTable *table, char *key, const struct process *process)
{
	struct process *copy = g_new(struct process, 1);

	*copy = *process;
	g_hash_table_insert(table, key, copy);
}

static char *key_of(const struct endpoint *end)
{
	char text[CM_ADDRESS_TEXT];

	return endpoint_text(cm_address_text(&end->address, text), end->port);
}

static char *key_of_connection(int64_t port, char *peer)
{
	char *key = g_strdup_printf("%" G_GINT64_FORMAT " %s", port, peer);

	g_free(peer);
	return key;
}

static void read_list(struct owners *owners, bool first)
{
	g_autoptr(GHashTable) indexes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct cm_host *host = cm_host_new();

	owners->listed_us = g_get_real_time();
	g_hash_table_remove_all(owners->listed);
	resources_read(host, indexes, NULL);
	for (guint i = 0; i < host->listeners->len; i++) {
		const struct cm_id *id = host->listeners->pdata[i];

		add(owners->listed, endpoint_text(id->address, id->port), &id->process);
		if (first)
			add(owners->listeners, endpoint_text(id->address, id->port), &id->process);
	}
	for (guint i = 0; first && i < host->connections->len; i++) {
		const struct cm_id *id = host->connections->pdata[i];

		add(owners->earlier, key_of_connection(id->port, endpoint_text(id->peer, id->peer_port)),
		    &id->process);
	}
	cm_host_free(host);
}

/**
 * owners_new - find the processes of what there is now
 *
 * Return: the state, for owners_free().
 */
struct owners *owners_new(void)
{
	struct owners *owners = g_new0(struct owners, 1);

	owners->threads = processes_new();
	owners->listeners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	owners->listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	owners->earlier = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	read_list(owners, true);
	intern_limit(MOST_NAMES);
	return owners;
}

/**
 * owners_free - release the state
 * @owners: the state
 */
void owners_free(struct owners *owners)
{
	g_hash_table_unref(owners->threads);
	g_hash_table_unref(owners->listeners);
	g_hash_table_unref(owners->listed);
	g_hash_table_unref(owners->earlier);
	g_free(owners);
}

/**
 * owners_of_thread - the process in which an event happened
 * @owners: the state
 * @event: the event
 *
 * Return: the process, until the next call.
 */
const struct process *owners_of_thread(struct owners *owners, const struct event *event)
{
	if (event->time_us - owners->threads_us > CACHE_LIFE_US) {
		g_hash_table_remove_all(owners->threads);
		owners->threads_us = event->time_us;
	}
	return processes_find(owners->threads, event->thread, event->comm);
}

/**
 * owners_find - the process of a request's listener, or of a connection that is older than the trace
 * @owners: the state
 * @ends: the connection's
 * @passive: the former
 *
 * Return: the process, until the next call of any function here; or NULL.
 */
const struct process *owners_find(const struct owners *owners, const struct ends *ends, bool passive)
{
	const struct endpoint places[] = {
		ends->local,
		{ { .kind = ends->local.address.kind }, ends->local.port },
		{ { .kind = ADDRESS_IPV6 }, ends->local.port },
	};
	g_autofree char *connection = passive ? NULL : key_of_connection(ends->local.port, key_of(&ends->remote));
	const struct process *found = passive ? NULL : g_hash_table_lookup(owners->earlier, connection);

	for (size_t i = 0; passive && !found && i < G_N_ELEMENTS(places); i++) {
		g_autofree char *key = key_of(&places[i]);

		found = g_hash_table_lookup(owners->listeners, key);
	}
	return found;
}

/**
 * owners_listen - take in a new listener
 * @owners: the state
 * @local: where it listens
 * @event: its EVENT_LISTEN. A process can also start a listener in the kernel, as through configfs.
 */
void owners_listen(struct owners *owners, const struct endpoint *local, const struct event *event)
{
	char *key = key_of(local);
	const struct process *listed;

	if (event->time_us > owners->listed_us)
		read_list(owners, false);
	listed = g_hash_table_lookup(owners->listed, key);
	add(owners->listeners, key, listed && listed->kernel ? listed : owners_of_thread(owners, event));
}

/**
 * owners_close - forget a listener
 * @owners: the state
 * @local: where an ID with no peer was bound, which has been destroyed
 */
void owners_close(struct owners *owners, const struct endpoint *local)
{
	g_autofree char *key = key_of(local);

	g_hash_table_remove(owners->listeners, key);
}
