// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* cmstorm's side of protocol.h: hands the guest a storm, and serves it until that is over. */
#include <inttypes.h>

#include "base/value.h"
#include "guest/bridge.h"
#include "guest/inspect.h"
#include "guest/machine.h"
#include "topology/cabling.h"

/* Each host has lock classes of its own, and lockdep's table of them is fixed. */
#define DEBUG_MAX_HOSTS 128

enum stage {
	STAGE_BOOT,
	STAGE_STORM,
	STAGE_DISMANTLE,
	STAGE_OVER,
};

struct guest_run {
	struct guest *guest;
	const struct topology *topology;
	const struct plan *plan;
	struct fabric *fabric;
	const struct guest_observer *observer;
	struct outcome *outcome;
	struct bridge *bridge;
	struct storm_header header;
	enum stage stage;
	bool direct;
};

static bool out_of_turn(const struct storm_header *header, GError **error)
{
	g_set_error(error, STORM_ERROR, STORM_EXIT_BROKEN,
		    "the guest sent message %u, of %u, out of turn; is it of another build?",
		    header->type, header->count);
	return false;
}

/* A reusable guest says this only after it has taken the last storm apart. */
static bool await_ready(struct guest *guest, GError **error)
{
	struct storm_header header;

	if (guest->ready)
		return true;
	if (!machine_read(guest, &header, sizeof(header), error))
		return false;
	guest->ready = header.type == STORM_READY;
	return guest->ready || out_of_turn(&header, error);
}

static bool send_setup(struct guest *guest, const struct storm_setup *setup, GError **error)
{
	if (!await_ready(guest, error))
		return false;
	guest->ready = false;
	return machine_write(guest, setup, sizeof(*setup), error);
}

static bool dismantles(const struct guest *guest)
{
	return guest->options.reusable || guest->options.debug;
}

static bool send_plan(struct guest_run *run, GError **error)
{
	const struct plan *plan = run->plan;
	struct storm_setup setup = {
		.job = plan->job,
		.n_hosts = plan->n_hosts,
		.n_dials = plan->n_dials,
		.n_events = plan->n_events,
		.dismantle = dismantles(run->guest),
		.inspect = !!run->observer->host,
	};
	g_autoptr(GByteArray) hosts = g_byte_array_new();
	unsigned int i;

	for (i = 0; i < plan->n_hosts; i++) {
		const struct node *host = topology_host(run->topology, i);
		const struct storm_port port = {
			host->guid, host_port(host)->guid, bridge_retry_delay_ns(plan, i),
		};

		g_byte_array_append(hosts, (const guint8 *)&port, sizeof(port));
		g_byte_array_append(hosts, (const guint8 *)&plan->hosts[i], sizeof(*plan->hosts));
	}
	run->stage = STAGE_STORM;
	return send_setup(run->guest, &setup, error) &&
	       machine_write(run->guest, hosts->data, hosts->len, error) &&
	       machine_write(run->guest, plan->dials, plan->n_dials * sizeof(*plan->dials),
			     error) &&
	       machine_write(run->guest, plan->events, plan->n_events * sizeof(*plan->events),
			     error);
}

static bool send_fabric(struct guest_run *run, GError **error)
{
	g_autofree __u16 *lids = g_new(__u16, run->plan->n_hosts);
	struct storm_fabric fabric = {};

	for (unsigned int i = 0; i < run->plan->n_hosts; i++)
		lids[i] = fabric_host_port(run->fabric, i)->lid;
	if (!bridge_cached_path(run->bridge, &fabric.path, error) ||
	    !bridge_choose_direct(run->bridge, &run->direct, error))
		return false;
	fabric.direct = run->direct;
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
	if (!arrivals || run->direct)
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
	g_ptr_array_add(run->outcome->log, g_strdup_printf("host %u: %s", log.host, text));
	return true;
}

static bool take_sample(struct guest_run *run, GError **error)
{
	struct storm_sample sample;

	if (!machine_read(run->guest, &sample, sizeof(sample), error))
		return false;
	g_array_append_val(run->outcome->samples, sample);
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
		const struct fabric_port *found = fabric_host_port(run->fabric, state.host);
		struct cm_port *port = host->ports->pdata[0];

		host->time_s = state.after ? run->header.now_ns / NS_PER_S : 0;
		port->lid = found->lid;
		port->lmc = 0;
		port->guid = g_strdup_printf("0x%016" PRIx64, found->port_guid);
	}
	run->observer->host(run->observer->data, state.host, state.after, host);
	cm_host_free(host);
	return true;
}

static bool take_results(struct guest_run *run, GError **error)
{
	struct outcome *outcome = run->outcome;
	const struct plan *plan = run->plan;
	struct storm_totals totals;

	outcome->fates = g_new(struct storm_fate, plan->n_dials);
	outcome->hosts = g_new(struct storm_host_stats, plan->n_hosts);
	if (!machine_read(run->guest, &totals, sizeof(totals), error) ||
	    !machine_read(run->guest, outcome->fates, plan->n_dials * sizeof(*outcome->fates),
			  error) ||
	    !machine_read(run->guest, outcome->hosts, plan->n_hosts * sizeof(*outcome->hosts),
			  error))
		return false;
	outcome->dropped += totals.dropped;
	outcome->end_ns = run->header.now_ns;
	run->stage = dismantles(run->guest) ? STAGE_DISMANTLE : STAGE_OVER;
	return true;
}

/* The next storm finds the fabric as this one did. */
static bool restore_cables(const struct guest_run *run, GError **error)
{
	g_autoptr(GArray) cables = g_array_new(FALSE, FALSE, sizeof(unsigned int));
	unsigned int i;

	for (i = 0; i < run->plan->n_events; i++)
		if (run->plan->events[i].action == STORM_UNLINK)
			g_array_append_val(cables, run->plan->events[i].host);
	return !cables->len ||
	       fabric_set_cables(run->fabric, (unsigned int *)cables->data, cables->len, true, error);
}

static bool take_ready(struct guest_run *run, GError **error)
{
	run->guest->ready = true;
	if (run->stage == STAGE_BOOT)
		return send_plan(run, error);
	if (run->guest->options.reusable ? !restore_cables(run, error) :
					   !guest_finish(run->guest, error))
		return false;
	run->stage = STAGE_OVER;
	return true;
}

static bool serve(struct guest_run *run, GError **error)
{
	if (run->header.count > STORM_BATCH ||
	    (run->header.type == STORM_READY) == (run->stage == STAGE_STORM))
		return out_of_turn(&run->header, error);
	switch (run->header.type) {
	case STORM_READY:
		return take_ready(run, error);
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

static void report_progress(const struct guest_run *run)
{
	const struct guest_observer *observer = run->observer;
	const struct storm_header *header = &run->header;
	bool loading = header->type == STORM_PROGRESS || header->type == STORM_LOADED;

	/* The storm's clock starts once every host is up. */
	if (observer->progress && header->type != STORM_READY && header->type != STORM_LOG &&
	    header->type != STORM_FILES)
		observer->progress(observer->data, header->loaded, header->answered,
				   loading ? 0 : header->now_ns);
}

int guest_serve(struct guest_run *run, int timeout_ms, GError **error)
{
	if (machine_poll(run->guest, timeout_ms, error) < 0)
		return -1;
	while (run->stage != STAGE_OVER && machine_has_unread(run->guest)) {
		if (!machine_read(run->guest, &run->header, sizeof(run->header), error) ||
		    !serve(run, error))
			return -1;
		report_progress(run);
	}
	return run->stage != STAGE_OVER;
}

struct guest_run *guest_begin(struct guest *guest, const struct topology *topology,
			      const struct plan *plan, const struct guest_observer *observer,
			      GError **error)
{
	static const struct guest_observer nobody;
	struct guest_run *run;

	if (guest->options.debug && plan->n_hosts > DEBUG_MAX_HOSTS) {
		g_set_error(error, STORM_ERROR, STORM_EXIT_INPUT,
			    "the debug guest takes at most %d hosts, not %u", DEBUG_MAX_HOSTS,
			    plan->n_hosts);
		return NULL;
	}
	run = g_new(struct guest_run, 1);
	*run = (struct guest_run){ guest, topology, plan, .observer = observer ?: &nobody };
	run->outcome = g_new0(struct outcome, 1);
	run->outcome->samples = g_array_new(FALSE, FALSE, sizeof(struct storm_sample));
	run->outcome->log = g_ptr_array_new_with_free_func(g_free);
	if (!guest->ready || send_plan(run, error))
		return run;
	guest_end(run);
	return NULL;
}

bool guest_load(struct guest_run *run, GError **error)
{
	return run->stage != STAGE_BOOT || (await_ready(run->guest, error) && send_plan(run, error));
}

void guest_connect(struct guest_run *run, struct fabric *fabric)
{
	run->fabric = fabric;
	run->bridge = bridge_new(fabric, run->plan, run->observer, run->outcome);
}

struct outcome *guest_end(struct guest_run *run)
{
	struct outcome *outcome = run->outcome;

	if (run->stage != STAGE_OVER)
		g_clear_pointer(&outcome, outcome_free);
	g_clear_pointer(&run->bridge, bridge_free);
	g_free(run);
	return outcome;
}

struct outcome *guest_run(struct guest *guest, struct fabric *fabric, const struct plan *plan,
			  const struct guest_observer *observer, GError **error)
{
	struct guest_run *run = guest_begin(guest, fabric_topology(fabric), plan, observer, error);

	if (!run)
		return NULL;
	guest_connect(run, fabric);
	while (guest_serve(run, -1, error) > 0)
		;
	return guest_end(run);
}

bool guest_finish(struct guest *guest, GError **error)
{
	const struct storm_setup no_storm = { 0 };

	return !guest->options.debug ||
	       (send_setup(guest, &no_storm, error) && await_ready(guest, error));
}
