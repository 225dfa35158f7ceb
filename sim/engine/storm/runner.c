// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <poll.h>
#include <unistd.h>

#include "engine/guest/machine.h"
#include "engine/progress/progress.h"
#include "engine/sandbox/cores.h"
#include "engine/sandbox/memory.h"
#include "engine/storm/runner.h"

/* With more, unloading every host takes longer than a new guest's boot. */
#define MOST_HOSTS_TO_KEEP 32
#define LEAST_KEPT_MEMORY (256 * MIB)

/* A guest that has died can leave its socket open. */
#define WATCH_INTERVAL_MS 100

struct runner {
	const struct topology *topology;
	const char *routing;
	enum fabric_carriage carriage;
	bool reuse;			/* small guests are kept */
	struct topology *generated;	/* @topology, if it is the runner's own */
	struct fabric *fabric;		/* once it is up */
	bool live;			/* the fabric has its ibsim and OpenSM */
	GQueue running;			/* struct job */
	GQueue spares;			/* struct guest */
};

/* A storm of a batch. It has @guest and @run while it runs. */
struct job {
	struct storm *storm;
	struct guest_options wanted;
	struct guest *guest;
	struct guest_run *run;
	GError *error;
};

static struct guest_options wanted_guest(const struct runner *runner, const struct storm *storm)
{
	struct guest_options options = {
		.memory = guest_memory_size(storm->plan, storm->options.debug_guest),
		.kernel = storm->plan->kernel,
		.debug = storm->options.debug_guest,
		.reusable = runner->reuse && storm->plan->n_hosts <= MOST_HOSTS_TO_KEEP,
	};

	/* Modules need whole blocks of memory, and earlier storms have broken those up. */
	if (options.reusable)
		options.memory = MAX(2 * options.memory, LEAST_KEPT_MEMORY);
	return options;
}

static bool has_room(const struct runner *runner, const struct job *job)
{
	const GList *link = runner->running.head;
	uint64_t memory = job->wanted.memory;

	if (!link)
		return true;
	if (runner->running.length >= usable_cores() || plan_moves_cables(job->storm->plan) ||
	    plan_moves_cables(((struct job *)link->data)->storm->plan) ||
	    (storm_needs_live_fabric(job->storm, runner->carriage) && !runner->live))
		return false;
	for (; link; link = link->next)
		memory += ((struct job *)link->data)->guest->options.memory;
	return memory <= guest_memory_budget();
}

/* The job's hosts load meanwhile, on another core, if there is ample memory for both. */
static bool route(struct runner *runner, struct job *job, GError **error)
{
	bool live = storm_needs_live_fabric(job->storm, runner->carriage);
	uint64_t both;

	if (runner->fabric && (runner->live || !live))
		return true;
	both = guest_memory_estimate(job->storm->plan, job->wanted.debug) +
	       fabric_memory_estimate(runner->topology);
	if (both <= guest_memory_budget() && !guest_load(job->run, error))
		return false;
	fabric_stop(runner->fabric);
	runner->live = live;
	runner->fabric = live ?
		fabric_start(runner->topology, runner->routing, runner->carriage, error) :
		fabric_recall(runner->topology, runner->routing, error);
	return runner->fabric;
}

static struct guest *find_guest(struct runner *runner, const struct guest_options *wanted,
				GError **error)
{
	struct guest *spare = g_queue_pop_head(&runner->spares);
	const struct guest_options *its = spare ? &spare->options : NULL;
	bool sound;

	if (its && wanted->reusable && its->kernel == wanted->kernel && its->debug == wanted->debug &&
	    its->memory >= wanted->memory)
		return spare;
	sound = !spare || guest_finish(spare, error);
	guest_stop(spare);
	return sound ? guest_start(wanted, error) : NULL;
}

static void end(struct runner *runner, struct job *job)
{
	struct storm *storm = job->storm;

	g_queue_remove(&runner->running, job);
	if (job->run)
		storm->raw = guest_end(g_steal_pointer(&job->run));
	if (storm->raw)
		storm->result = result_new(storm->plan, storm->raw, runner->topology,
					   runner->carriage, fabric_routing_used(runner->fabric));
	if (storm->raw && job->guest && job->guest->options.reusable)
		g_queue_push_head(&runner->spares, g_steal_pointer(&job->guest));
	g_clear_pointer(&job->guest, guest_stop);
	/* The next storm must not find cables out, or the routes that OpenSM made for that. */
	if (plan_moves_cables(storm->plan))
		g_clear_pointer(&runner->fabric, fabric_stop);
}

static bool open_mad_log(struct storm *storm, GError **error)
{
	g_autofree char *path = NULL;
	int fd = g_file_open_tmp("cmstorm-mads-XXXXXX", &path, error);

	if (fd < 0)
		return false;
	unlink(path);
	g_clear_pointer(&storm->options.observer.log, fclose);
	storm->options.observer.log = fdopen(fd, "w+");
	return true;
}

static void begin(struct runner *runner, struct job *job)
{
	struct storm *storm = job->storm;

	g_queue_push_tail(&runner->running, job);
	job->guest = find_guest(runner, &job->wanted, &job->error);
	if (job->guest && (!storm->options.log_mads || open_mad_log(storm, &job->error)))
		job->run = guest_begin(job->guest, runner->topology, storm->plan,
				       &storm->options.observer, &job->error);
	if (!job->run || !route(runner, job, &job->error))
		end(runner, job);
}

static void serve(struct runner *runner, struct job *job, int timeout_ms)
{
	if (guest_serve(job->run, runner->fabric, timeout_ms, &job->error) <= 0)
		end(runner, job);
}

static void serve_all(struct runner *runner)
{
	unsigned int count = runner->running.length;
	g_autofree struct job **jobs = g_new(struct job *, count);
	g_autofree struct pollfd *fds = g_new(struct pollfd, count);
	const GList *link = runner->running.head;
	bool quiet;

	for (unsigned int i = 0; i < count; i++, link = link->next) {
		jobs[i] = link->data;
		fds[i] = (struct pollfd){ .fd = jobs[i]->guest->fd, .events = POLLIN };
	}
	quiet = poll(fds, count, WATCH_INTERVAL_MS) <= 0;
	for (unsigned int i = 0; i < count; i++)
		if (quiet || fds[i].revents)
			serve(runner, jobs[i], 0);
}

/* Runs until @job has ended, and meanwhile begins those of @waiting for which there is room. */
static void await(struct runner *runner, struct job *job, GQueue *waiting)
{
	job->storm->options.observer.shown = true;
	progress_start(job->storm->options.progress);
	while (!job->storm->result && !job->error) {
		unsigned int running = runner->running.length;

		if (waiting->length && has_room(runner, g_queue_peek_head(waiting)))
			begin(runner, g_queue_pop_head(waiting));
		else if (running == 1)
			while (job->run)
				serve(runner, job, -1);
		else
			while (runner->running.length == running)
				serve_all(runner);
	}
	progress_end();
}

static struct runner *runner_like(const struct storm *storm, enum fabric_carriage carriage, bool reuse)
{
	struct runner *runner = g_new(struct runner, 1);

	*runner = (struct runner){ storm->topology, storm->routing, carriage, .reuse = reuse };
	return runner;
}

struct runner *runner_new(const struct storm *like)
{
	/* A debug guest that is kept looks for leaks only at its end. */
	return runner_like(like, FABRIC_TABLES, !like->options.debug_guest);
}

struct runner *runner_of_fat_tree(unsigned int hosts)
{
	const struct storm like = {
		.topology = topology_fat_tree(hosts, NULL), .routing = fabric_routing_engines[0],
	};
	struct runner *runner = runner_new(&like);

	runner->generated = like.topology;
	return runner;
}

bool runner_run(struct runner *runner, struct storm *const *storms, unsigned int count,
		bool (*enough)(const struct storm *storm), GError **error)
{
	struct runner *own = runner ? NULL : runner_like(*storms, (*storms)->carriage, false);
	g_autofree struct job *jobs = g_new0(struct job, count);
	GQueue waiting = G_QUEUE_INIT;
	bool ran = true;

	runner = runner ?: own;
	for (unsigned int i = 0; i < count; i++) {
		if (!storms[i])
			continue;
		g_clear_pointer(&storms[i]->raw, raw_result_free);
		g_clear_pointer(&storms[i]->result, result_free);
		jobs[i] = (struct job){ storms[i], .wanted = wanted_guest(runner, storms[i]) };
		g_queue_push_tail(&waiting, &jobs[i]);
	}
	for (unsigned int i = 0; ran && i < count; i++) {
		if (!storms[i])
			continue;
		await(runner, &jobs[i], &waiting);
		ran = !jobs[i].error;
		if (!ran)
			g_propagate_error(error, g_steal_pointer(&jobs[i].error));
		else if (enough && enough(storms[i]))
			break;
	}
	while (runner->running.length)
		end(runner, g_queue_peek_head(&runner->running));
	for (unsigned int i = 0; i < count; i++)
		g_clear_error(&jobs[i].error);
	g_queue_clear(&waiting);
	runner_free(own);
	return ran;
}

bool runner_retire_guests(struct runner *runner, GError **error)
{
	bool sound = true;

	while (runner->spares.length) {
		struct guest *guest = g_queue_pop_head(&runner->spares);

		sound = sound && guest_finish(guest, error);
		guest_stop(guest);
	}
	return sound;
}

void runner_free(struct runner *runner)
{
	if (!runner)
		return;
	g_queue_clear_full(&runner->spares, (GDestroyNotify)guest_stop);
	fabric_stop(runner->fabric);
	g_clear_pointer(&runner->generated, topology_free);
	g_free(runner);
}

struct storm *storm_run(const struct scenario *scenario, const struct storm_options *options,
			GError **error)
{
	struct storm *storm = storm_prepare(scenario, options, error);

	if (storm && !runner_run(NULL, &storm, 1, NULL, error))
		g_clear_pointer(&storm, storm_free);
	return storm;
}
