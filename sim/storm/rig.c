// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "storm/rig.h"

#include <poll.h>

#include "sandbox/cores.h"

/* With more, unloading every host takes longer than a new guest's boot. */
#define MOST_HOSTS_TO_KEEP 32
/* A guest that has died can leave its socket open. */
#define WATCH_INTERVAL_MS 100

bool rig_needs_live_fabric(enum fabric_carriage carriage, const struct plan *plan)
{
	return carriage == FABRIC_IBSIM || plan->job.query_paths || plan_moves_cables(plan);
}

static struct guest_options wanted_guest(const struct rig *rig, const struct rig_job *job)
{
	struct guest_options options = {
		.memory = guest_memory_size(job->plan, job->debug),
		.kernel = job->plan->kernel,
		.debug = job->debug,
		.reusable = rig->reuse && !job->debug && job->plan->n_hosts <= MOST_HOSTS_TO_KEEP,
	};

	/* Modules need whole blocks of memory, and earlier storms have broken those up. */
	options.memory *= options.reusable ? 2 : 1;
	return options;
}

static bool has_room(const struct rig *rig, const struct rig_job *job)
{
	const GList *link = rig->running.head;
	uint64_t memory;

	if (!link)
		return true;
	if (rig->running.length >= usable_cores() || plan_moves_cables(job->plan) ||
	    plan_moves_cables(((struct rig_job *)link->data)->plan) ||
	    (rig_needs_live_fabric(rig->carriage, job->plan) && !rig->live))
		return false;
	memory = job->wanted.memory;
	for (; link; link = link->next)
		memory += guest_options(((struct rig_job *)link->data)->guest)->memory;
	return memory <= guest_memory_budget();
}

/* The job's hosts load meanwhile, on another core, if there is ample memory for both. */
static bool route(struct rig *rig, struct rig_job *job, GError **error)
{
	bool live = rig_needs_live_fabric(rig->carriage, job->plan);
	uint64_t both;

	if (rig->fabric && (rig->live || !live))
		return true;
	both = guest_memory_estimate(job->plan, job->debug) + fabric_memory_estimate(rig->topology);
	if (both <= guest_memory_budget() && !guest_load(job->run, error))
		return false;
	fabric_stop(rig->fabric);
	rig->live = live;
	rig->fabric = live ? fabric_start(rig->topology, rig->routing, rig->carriage, error) :
			     fabric_recall(rig->topology, rig->routing, error);
	return rig->fabric;
}

static struct guest *find_guest(struct rig *rig, const struct rig_job *job, GError **error)
{
	const struct guest_options *wanted = &job->wanted;
	struct guest *spare = g_queue_pop_head(&rig->spares);

	if (spare && wanted->reusable && guest_options(spare)->kernel == wanted->kernel &&
	    guest_options(spare)->memory >= wanted->memory)
		return spare;
	guest_stop(spare);
	return guest_start(wanted, error);
}

static void end(struct rig *rig, struct rig_job *job)
{
	g_queue_remove(&rig->running, job);
	if (job->run)
		job->outcome = guest_end(g_steal_pointer(&job->run));
	if (job->outcome)
		job->routing_used = fabric_routing_used(rig->fabric);
	if (job->outcome && guest_options(job->guest)->reusable)
		g_queue_push_head(&rig->spares, g_steal_pointer(&job->guest));
	g_clear_pointer(&job->guest, guest_stop);
	/* The next storm must not find cables out, or the routes that OpenSM made for that. */
	if (plan_moves_cables(job->plan))
		g_clear_pointer(&rig->fabric, fabric_stop);
}

static void begin(struct rig *rig, struct rig_job *job)
{
	g_queue_push_tail(&rig->running, job);
	job->guest = find_guest(rig, job, &job->error);
	if (job->guest)
		job->run = guest_begin(job->guest, rig->topology, job->plan, &job->observer,
				       &job->error);
	if (job->run && route(rig, job, &job->error))
		guest_connect(job->run, rig->fabric);
	else
		end(rig, job);
}

static void serve(struct rig *rig, struct rig_job *job, int timeout_ms)
{
	if (guest_serve(job->run, timeout_ms, &job->error) <= 0)
		end(rig, job);
}

static void serve_all(struct rig *rig)
{
	unsigned int count = rig->running.length;
	g_autofree struct rig_job **jobs = g_new(struct rig_job *, count);
	g_autofree struct pollfd *fds = g_new(struct pollfd, count);
	const GList *link = rig->running.head;
	bool quiet;

	for (unsigned int i = 0; i < count; i++, link = link->next) {
		jobs[i] = link->data;
		fds[i] = (struct pollfd){ .fd = guest_fd(jobs[i]->guest), .events = POLLIN };
	}
	quiet = poll(fds, count, WATCH_INTERVAL_MS) <= 0;
	for (unsigned int i = 0; i < count; i++)
		if (quiet || fds[i].revents)
			serve(rig, jobs[i], 0);
}

void rig_submit(struct rig *rig, struct rig_job *job)
{
	job->wanted = wanted_guest(rig, job);
	g_queue_push_tail(&rig->waiting, job);
}

struct outcome *rig_await(struct rig *rig, struct rig_job *job, GError **error)
{
	while (!job->outcome && !job->error) {
		unsigned int running;

		if (rig->waiting.length && has_room(rig, g_queue_peek_head(&rig->waiting))) {
			begin(rig, g_queue_pop_head(&rig->waiting));
			continue;
		}
		for (running = rig->running.length; rig->running.length == running;) {
			if (running == 1)
				serve(rig, g_queue_peek_head(&rig->running), -1);
			else
				serve_all(rig);
		}
	}
	if (job->error)
		g_propagate_error(error, g_steal_pointer(&job->error));
	return g_steal_pointer(&job->outcome);
}

void rig_cancel(struct rig *rig, struct rig_job *job)
{
	g_queue_remove(&rig->waiting, job);
	if (job->run)
		end(rig, job);
	g_clear_pointer(&job->outcome, outcome_free);
	g_clear_error(&job->error);
}

void rig_stop(struct rig *rig)
{
	while (rig->running.length)
		end(rig, g_queue_peek_head(&rig->running));
	while (rig->spares.length)
		guest_stop(g_queue_pop_head(&rig->spares));
	g_clear_pointer(&rig->fabric, fabric_stop);
}
