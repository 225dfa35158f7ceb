// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>
#include <string.h>

#include "model/ids.h"

const char *const cm_id_state_names[ID_STATES] = {
	"listening", "resolving", "connecting", "unanswered", "accepted", "unconfirmed", "closing",
	"established", "closed", "idle", "unknown",
};

/**
 * process_text - name a process
 * @process: the process
 *
 * Return: such as "a.out[812] rank 3" or "[nvmet_rdma]", for g_free().
 */
char *process_text(const struct process *process)
{
	GString *text = g_string_new(NULL);

	if (process->kernel)
		g_string_printf(text, "[%s]", process->comm ?: "kernel");
	else
		g_string_assign(text, process->comm ?: "?");
	if (process->pid != TREE_ABSENT)
		g_string_append_printf(text, "[%" PRId64 "]", process->pid);
	if (process->rank != TREE_ABSENT)
		g_string_append_printf(text, " rank %" PRId64, process->rank);
	return g_string_free(text, false);
}

/**
 * endpoint_text - write an address and a port
 * @address: or NULL
 * @port: or TREE_ABSENT
 *
 * Return: such as "192.0.2.1:4420" or "[fe80::1]:4420", for g_free().
 */
char *endpoint_text(const char *address, int64_t port)
{
	address = address ?: "?";
	if (port == TREE_ABSENT)
		return g_strdup(address);
	return g_strdup_printf(strchr(address, ':') ? "[%s]:%" PRId64 : "%s:%" PRId64, address, port);
}

/**
 * cm_ids_new - make a list of IDs
 *
 * Return: an empty array that owns its struct cm_id.
 */
GPtrArray *cm_ids_new(void)
{
	return g_ptr_array_new_with_free_func(g_free);
}

/**
 * cm_ids_add - append an ID
 * @ids: the list
 * @state: all that is known of it
 *
 * Return: the ID.
 */
struct cm_id *cm_ids_add(GPtrArray *ids, enum cm_id_state state)
{
	struct cm_id *id = g_new(struct cm_id, 1);

	*id = (struct cm_id){
		state, PROCESS_UNKNOWN, .device_port = TREE_ABSENT, .number = TREE_ABSENT,
		.port = TREE_ABSENT, .peer_port = TREE_ABSENT, .unanswered = TREE_ABSENT,
		.age_ms = TREE_ABSENT, .tries = TREE_ABSENT, .mras = TREE_ABSENT, .queued = TREE_ABSENT,
		.parked = TREE_ABSENT, .running = TREE_ABSENT,
	};
	g_ptr_array_add(ids, id);
	return id;
}

/**
 * cm_ids_keep - filter a list
 * @ids: the list, which keeps its order
 * @wanted: whether an ID stays
 * @data: for @wanted
 */
void cm_ids_keep(GPtrArray *ids, bool (*wanted)(const struct cm_id *id, const void *data),
		 const void *data)
{
	guint kept = 0;

	for (guint i = 0; i < ids->len; i++) {
		struct cm_id *id = g_steal_pointer(&ids->pdata[i]);

		if (wanted(id, data))
			ids->pdata[kept++] = id;
		else
			g_free(id);
	}
	g_ptr_array_set_size(ids, (int)kept);
}

/**
 * cm_ids_have - whether a list from another moment has an ID, in the same state
 * @ids: that list
 * @id: the ID
 *
 * Return: true if so.
 */
bool cm_ids_have(const GPtrArray *ids, const struct cm_id *id)
{
	for (guint i = 0; i < ids->len; i++) {
		const struct cm_id *other = ids->pdata[i];

		if (other->number == id->number && other->state == id->state &&
		    other->peer_port == id->peer_port && !g_strcmp0(other->device, id->device))
			return true;
	}
	return false;
}
