// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A simulated host, as cmstat would see it. */
#include <stdlib.h>

#include "base/text.h"
#include "base/value.h"
#include "engine/guest/run.h"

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

static struct cm_host *make_host(const struct guest_run *run, const struct storm_host_state *state,
				 const struct files *files)
{
	const struct plan *plan = run->plan;
	g_autofree char *device = g_strdup_printf("hca%u", state->host);
	g_autofree char *boot_id = g_strdup_printf(GUEST_BOOT_ID "%u-%u", state->host, state->boots);
	g_autofree char *release = g_strchomp(g_strdup(files->release.text));
	g_autofree char *guid = topology_host_guid(run->topology, state->host);
	struct cm_host *host = cm_host_new();
	struct cm_port *port = cm_host_add_port(host, device, 1);

	host->release = intern(release);
	host->boot_id = intern(boot_id);
	host->time_s = state->after ? run->header.now_ns / NS_PER_S : 0;
	port->lid = fabric_host_lid(run->fabric, state->host);
	port->lmc = 0;
	port->guid = intern(guid);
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

bool serve_files(struct guest_run *run, GError **error)
{
	struct storm_host_state state;
	struct files files = {};
	struct cm_host *host;
	uint32_t count;
	size_t size;

	if (!machine_read(run->guest, &state, sizeof(state), error))
		return false;
	size = state.reachable ? sizeof(files) : 0;
	count = size / sizeof(struct storm_file);
	name_files(&files, state.host);
	if (!machine_write(run->guest, &count, sizeof(count), error) ||
	    !machine_write(run->guest, &files, size, error) || !machine_read(run->guest, &files, size, error))
		return false;
	host = state.reachable ? make_host(run, &state, &files) : NULL;
	run->observer->host(run->observer->data, state.host, state.after, host);
	cm_host_free(host);
	return true;
}
