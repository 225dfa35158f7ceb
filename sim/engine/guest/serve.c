// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>

#include "base/text.h"
#include "base/value.h"
#include "engine/guest/inspect.h"
#include "engine/guest/machine.h"
#include "engine/guest/serve.h"
#include "engine/sandbox/cores.h"
#include "topology/cabling.h"

bool out_of_turn(const struct storm_header *header, GError **error)
{
	g_set_error(error, STORM_ERROR, STORM_EXIT_BROKEN,
		    "the guest sent message %u, of %u, out of turn; is it of another build?",
		    header->type, header->count);
	return false;
}

static bool send_fabric(struct guest_run *run, GError **error)
{
	g_autofree __u16 *lids = g_new(__u16, run->plan->n_hosts);
	struct storm_fabric fabric = {};

	for (unsigned int i = 0; i < run->plan->n_hosts; i++)
		lids[i] = fabric_host_lid(run->fabric, i);
	if (!bridge_cached_path(run->bridge, &fabric.path, error) ||
	    !bridge_choose_direct(run->bridge, error))
		return false;
	fabric.direct = bridge_is_direct(run->bridge);
	core_bind(run->guest->pid, ANY_CORE);
	return machine_write(run->guest, &fabric, sizeof(fabric), error) &&
	       machine_write(run->guest, lids, run->plan->n_hosts * sizeof(*lids), error);
}

static bool serve_mads(struct guest_run *run, GError **error)
{
	struct storm_packet packets[STORM_BATCH];
	const struct bridge_arrivals *arrivals;

	if (!machine_read(run->guest, packets, run->header.count * sizeof(*packets), error))
		return false;
	arrivals = bridge_carry(run->bridge, packets, run->header.count, run->header.now_ns, error);
	if (!arrivals || bridge_is_direct(run->bridge))
		return arrivals;
	return machine_write(run->guest, (const char *)arrivals + sizeof(arrivals->pad),
			     sizeof(arrivals->count) + arrivals->count * sizeof(*packets), error);
}

static bool serve_path(struct guest_run *run, GError **error)
{
	struct storm_path_query query;
	struct storm_path path;

	return machine_read(run->guest, &query, sizeof(query), error) &&
	       bridge_query_path(run->bridge, &query, run->header.now_ns, &path, error) &&
	       machine_write(run->guest, &path, sizeof(path), error);
}

static bool serve_cables(struct guest_run *run, GError **error)
{
	unsigned int cables[STORM_BATCH], i;
	struct storm_event event = { 0 };

	for (i = 0; i < run->header.count; i++) {
		if (!machine_read(run->guest, &event, sizeof(event), error))
			return false;
		cables[i] = event.host;
	}
	return fabric_set_cables(run->fabric, cables, i, event.action == STORM_RELINK, error) &&
	       machine_write(run->guest, &run->header.count, sizeof(run->header.count), error);
}

static bool take_log(struct guest_run *run, GError **error)
{
	g_autofree char *text = NULL;
	struct storm_log log;

	if (!machine_read(run->guest, &log, sizeof(log), error))
		return false;
	text = g_utf8_make_valid(log.text, (gssize)strnlen(log.text, sizeof(log.text)));
	g_ptr_array_add(run->raw->log, g_strdup_printf("host %u: %s", log.host, text));
	return true;
}

static bool take_sample(struct guest_run *run, GError **error)
{
	struct storm_sample sample;

	if (!machine_read(run->guest, &sample, sizeof(sample), error))
		return false;
	g_array_append_val(run->raw->samples, sample);
	return true;
}

static bool take_files(struct guest_run *run, GError **error)
{
	struct storm_host_state state;
	struct cm_host *host = NULL;

	if (!machine_read(run->guest, &state, sizeof(state), error) ||
	    !inspect_host(run->guest, run->plan, &state, &host, error))
		return false;
	if (host) {
		const struct node *node = topology_host(run->topology, state.host);
		struct cm_port *port = host->ports->pdata[0];
		g_autofree char *guid = g_strdup_printf("0x%016" PRIx64, host_port(node)->guid);

		host->time_s = state.after ? run->header.now_ns / NS_PER_S : 0;
		port->lid = fabric_host_lid(run->fabric, state.host);
		port->lmc = 0;
		port->guid = intern(guid);
	}
	run->observer->host(run->observer->data, state.host, state.after, host);
	cm_host_free(host);
	return true;
}

static bool take_results(struct guest_run *run, GError **error)
{
	struct raw_result *raw = run->raw;
	const struct plan *plan = run->plan;
	struct storm_totals totals;

	raw->outcomes = g_new(struct storm_outcome, plan->n_requests);
	raw->hosts = g_new(struct storm_host_stats, plan->n_hosts);
	if (!machine_read(run->guest, &totals, sizeof(totals), error) ||
	    !machine_read(run->guest, raw->outcomes, plan->n_requests * sizeof(*raw->outcomes),
			  error) ||
	    !machine_read(run->guest, raw->hosts, plan->n_hosts * sizeof(*raw->hosts),
			  error))
		return false;
	raw->dropped += totals.dropped;
	raw->end_ns = run->header.now_ns;
	return true;
}

bool serve_message(struct guest_run *run, GError **error)
{
	if (run->header.count > STORM_BATCH)
		return out_of_turn(&run->header, error);
	switch (run->header.type) {
	case STORM_PROGRESS:
		return true;
	case STORM_LOADED:
		return send_fabric(run, error);
	case STORM_MADS:
		return serve_mads(run, error);
	case STORM_PATH:
		return serve_path(run, error);
	case STORM_CABLES:
		return serve_cables(run, error);
	case STORM_LOG:
		return take_log(run, error);
	case STORM_SAMPLE:
		return take_sample(run, error);
	case STORM_FILES:
		return take_files(run, error);
	case STORM_DONE:
		return take_results(run, error);
	default:
		return out_of_turn(&run->header, error);
	}
}
