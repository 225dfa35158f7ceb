// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Takes a guest through a storm: from its boot, or its last storm, until it is ready again. */
#include "base/value.h"
#include "engine/guest/modules.h"
#include "engine/guest/run.h"
#include "engine/progress/progress.h"
#include "engine/sandbox/cores.h"
#include "topology/cabling.h"

/* Each host has lock classes of its own, and lockdep's table of them is fixed. */
#define DEBUG_MAX_HOSTS 128

/* A variant may loop for ever. Its guest is given up after so much CPU time with no message. */
#define SILENT_CPU_S 30
#define SILENCE_CHECK_MS 1000

/* A reusable guest sends STORM_READY only after it has unloaded the last storm's hosts. */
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

static bool send_variants(const struct guest_run *run, GError **error)
{
	for (unsigned int i = 0; i < run->plan->n_variants; i++) {
		g_autoptr(GBytes) image =
			guest_variant_image(&run->guest->options, &run->plan->variants[i], error);
		uint32_t size = image ? g_bytes_get_size(image) : 0;

		if (!image || !machine_write(run->guest, &size, sizeof(size), error) ||
		    !machine_write(run->guest, g_bytes_get_data(image, NULL), size, error))
			return false;
	}
	return true;
}

/*
 * A kernel rounds a timer up to a grid that began when its host booted, so real hosts that send
 * together do not retry together. The guest's hosts share one grid, so each one's retries are
 * late by a phase of its own. Only the differences matter: host 1, the first client, has none.
 * Steps of the golden ratio spread any number of hosts evenly.
 */
static long long retry_delay_ns(const struct plan *plan, unsigned int host)
{
	uint32_t turn = (MAX(host, 1) - 1) * 0x9e3779b9U;

	return (long long)((double)plan->noise.timer_spread_ns / 0x1p32 * turn);
}

static bool send_plan(struct guest_run *run, GError **error)
{
	const struct plan *plan = run->plan;
	struct storm_setup setup = {
		.job = plan->job,
		.n_services = plan->n_services,
		.n_hosts = plan->n_hosts,
		.n_requests = plan->n_requests,
		.n_events = plan->n_events,
		.n_variants = plan->n_variants,
		.dismantle = dismantles(run->guest),
		.inspect = !!run->observer->host,
	};
	g_autoptr(GByteArray) hosts = g_byte_array_new();
	unsigned int i;

	for (i = 0; i < plan->n_hosts; i++) {
		const struct node *host = topology_host(run->topology, i);
		const struct storm_port port = {
			host->guid, host_port(host)->guid, retry_delay_ns(plan, i),
		};

		g_byte_array_append(hosts, (const guint8 *)&port, sizeof(port));
		g_byte_array_append(hosts, (const guint8 *)&plan->hosts[i], sizeof(*plan->hosts));
	}
	core_bind(run->guest->pid, run->guest->core);
	run->stage = STAGE_STORM;
	return send_setup(run->guest, &setup, error) &&
	       machine_write(run->guest, plan->services, plan->n_services * sizeof(*plan->services),
			     error) &&
	       machine_write(run->guest, hosts->data, hosts->len, error) &&
	       machine_write(run->guest, plan->requests, plan->n_requests * sizeof(*plan->requests),
			     error) &&
	       machine_write(run->guest, plan->events, plan->n_events * sizeof(*plan->events),
			     error) &&
	       send_variants(run, error);
}

static bool take_ready(struct guest_run *run, GError **error)
{
	run->guest->ready = true;
	if (run->stage == STAGE_BOOT)
		return send_plan(run, error);
	if (!run->guest->options.reusable && !guest_finish(run->guest, error))
		return false;
	run->stage = STAGE_OVER;
	return true;
}

static bool serve(struct guest_run *run, GError **error)
{
	if (run->stage != STAGE_STORM)
		return run->header.type == STORM_READY ? take_ready(run, error) :
							 out_of_turn(&run->header, error);
	if (!serve_message(run, error))
		return false;
	if (run->header.type == STORM_DONE)
		run->stage = dismantles(run->guest) ? STAGE_DISMANTLE : STAGE_OVER;
	return true;
}

static void report_progress(const struct guest_run *run)
{
	const struct guest_observer *observer = run->observer;
	const struct storm_header *header = &run->header;
	/* The storm's clock starts once every host is up. */
	long long now_ns = header->type == STORM_PROGRESS || header->type == STORM_LOADED ?
			   0 : header->now_ns;

	if (header->type == STORM_READY || header->type == STORM_LOG || header->type == STORM_FILES)
		return;
	if (observer->progress)
		observer->progress(observer->data, header->loaded, now_ns);
	if (observer->shown && header->loaded < run->plan->n_hosts)
		progress_show(header->loaded, run->plan->n_hosts, "hosts loaded");
	else if (observer->shown)
		progress_show(header->answered, run->plan->n_requests, "answered after %.0f s",
			      (double)now_ns / NS_PER_S);
}

static bool is_alive(struct guest_run *run, GError **error)
{
	long long cpu_ns = machine_has_unread(run->guest) ? 0 : sandbox_cpu_ns(run->guest->box);

	if (!cpu_ns || !run->silent_from_ns)
		run->silent_from_ns = cpu_ns;
	return cpu_ns - run->silent_from_ns < SILENT_CPU_S * NS_PER_S ||
	       error_broken(error, "the guest has computed for %d s without a word; does %s loop?",
			    SILENT_CPU_S, run->plan->variants->name);
}

int guest_serve(struct guest_run *run, struct fabric *fabric, int timeout_ms, GError **error)
{
	bool watched = run->plan->n_variants;

	run->fabric = fabric;
	if (machine_poll(run->guest, watched && timeout_ms < 0 ? SILENCE_CHECK_MS : timeout_ms,
			 error) < 0 || (watched && !is_alive(run, error)))
		return -1;
	while (run->stage != STAGE_OVER && machine_has_unread(run->guest)) {
		if (!machine_read(run->guest, &run->header, sizeof(run->header), error) ||
		    !serve(run, error))
			return -1;
		report_progress(run);
	}
	return run->stage != STAGE_OVER;
}

static guint id_hash(gconstpointer key)
{
	return (guint)(GPOINTER_TO_SIZE(key) * 0x9e3779b97f4a7c15ULL >> 32);
}

struct guest_run *guest_begin(struct guest *guest, const struct topology *topology,
			      const struct plan *plan, const struct guest_observer *observer,
			      GError **error)
{
	const struct guest_modules *modules = guest_modules(&guest->options, error);
	struct guest_run *run;

	if (!modules)
		return NULL;
	if (guest->options.debug && plan->n_hosts > DEBUG_MAX_HOSTS) {
		error_refuse(error, "the debug guest takes at most %d hosts, not %u", DEBUG_MAX_HOSTS,
			     plan->n_hosts);
		return NULL;
	}
	run = g_new(struct guest_run, 1);
	*run = (struct guest_run){ guest, topology, plan, .observer = observer };
	run->sent = g_new0(uint64_t, plan->n_hosts);
	run->requests = g_hash_table_new(id_hash, NULL);
	run->raw = g_new0(struct raw_result, 1);
	run->raw->sha256 = modules->sha256;
	run->raw->samples = g_array_new(FALSE, FALSE, sizeof(struct storm_sample));
	run->raw->log = g_ptr_array_new_with_free_func(g_free);
	if (!guest->ready || send_plan(run, error))
		return run;
	guest_end(run);
	return NULL;
}

bool guest_load(struct guest_run *run, GError **error)
{
	return run->stage != STAGE_BOOT || (await_ready(run->guest, error) && send_plan(run, error));
}

struct raw_result *guest_end(struct guest_run *run)
{
	struct raw_result *raw = run->raw;

	if (run->stage != STAGE_OVER)
		g_clear_pointer(&raw, raw_result_free);
	g_hash_table_unref(run->requests);
	g_free(run->sent);
	g_free(run);
	return raw;
}

bool guest_finish(struct guest *guest, GError **error)
{
	const struct storm_setup no_storm = { 0 };

	return !guest->options.debug ||
	       (send_setup(guest, &no_storm, error) && await_ready(guest, error));
}
