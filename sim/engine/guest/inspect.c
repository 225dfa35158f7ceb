// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdlib.h>

#include "base/text.h"
#include "engine/guest/inspect.h"
#include "engine/guest/machine.h"

#define PORT_FILE "/sys/class/infiniband/hca%u/ports/1/%s/%s"

/* The guest fills each in. All of them fit in the socket's buffer. */
struct files {
	struct storm_file release;
	struct storm_file count[CM_GROUPS][CM_MESSAGES];
	struct storm_file pending[PENDING_COUNTERS];
	struct storm_file parameter[CM_PARAMS];
};

#define name_file(file, ...) g_snprintf((file).text, sizeof((file).text), __VA_ARGS__)

static void name_files(struct files *files, unsigned int host)
{
	name_file(files->release, "/proc/sys/kernel/osrelease");
	for (int group = 0; group < CM_GROUPS; group++)
		for (int i = 0; i < CM_MESSAGES; i++)
			name_file(files->count[group][i], PORT_FILE, host, cm_groups[group].directory,
				  cm_message_names[i]);
	for (int i = 0; i < PENDING_COUNTERS; i++)
		name_file(files->pending[i], PORT_FILE, host, "cm_pending", pending_counters[i].name);
	for (int i = 0; i < CM_PARAMS; i++)
		name_file(files->parameter[i], "/sys/module/ib_cm_%05u/parameters/%s", host,
			  cm_params[i].name);
}

static void take_counters(struct cm_port *port, const struct files *files)
{
	port->has_counters = *files->count[0][0].text;
	port->has_pending = *files->pending[0].text;
	for (int group = 0; group < CM_GROUPS; group++)
		for (int i = 0; i < CM_MESSAGES; i++)
			port->count[group][i] = strtoull(files->count[group][i].text, NULL, 10);
	for (int i = 0; i < PENDING_COUNTERS; i++)
		port->pending[i] = strtoull(files->pending[i].text, NULL, 10);
	cm_port_count_once(port);
}

static struct cm_host *make_host(const struct plan *plan, const struct storm_host_state *state,
				 const struct files *files)
{
	g_autofree char *device = g_strdup_printf("hca%u", state->host);
	g_autofree char *boot_id = g_strdup_printf(GUEST_BOOT_ID "%u-%u", state->host, state->boots);
	g_autofree char *release = g_strchomp(g_strdup(files->release.text));
	struct cm_host *host = cm_host_new();
	struct cm_port *port = cm_host_add_port(host, device, 1);

	host->release = intern(release);
	host->boot_id = intern(boot_id);
	port->packet_life_exp = (int)plan->sa.packet_life;
	take_counters(port, files);
	if (port->has_counters)
		host->module = port->has_pending ? MODULE_PATCHED : MODULE_STOCK;
	for (int id = 0; host->module == MODULE_PATCHED && id < CM_PARAMS; id++)
		cm_host_set_parameter(host, id, files->parameter[id].text);

	/* The guest has no rdma_cm and no real ring, so these are the scenario's. */
	host->consumer_timeout_exp = (int)plan_role(plan, 0).job->response_timeout;
	host->max_backlog = plan->hosts[state->host].backlog;
	host->setup.recv_queue_size = plan->hosts[state->host].ring_size;
	host->setup.known = true;
	host->setup.live = true;
	host->setup.has_core = true;
	return host;
}

bool inspect_host(struct guest *guest, const struct plan *plan,
		  const struct storm_host_state *state, struct cm_host **host, GError **error)
{
	struct files files = {};
	size_t size = state->reachable ? sizeof(files) : 0;
	uint32_t count = size / sizeof(struct storm_file);

	name_files(&files, state->host);
	if (!machine_write(guest, &count, sizeof(count), error) ||
	    !machine_write(guest, &files, size, error) || !machine_read(guest, &files, size, error))
		return false;
	if (state->reachable)
		*host = make_host(plan, state, &files);
	return true;
}
