// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What a search can know before its first run: which hosts it may change, and what could help. */
#include "tune/tuning.h"

/* The seeds of a random storm make about this many connections in all. */
#define SEED_BUDGET 16384
#define LEAST_SEEDS 3
#define MOST_SEEDS 40
/* With no more connections than this, one seed's jitter can decide whether a setting holds. */
#define FEW_REQUESTS 256

/* A scenario with no patched host is the cluster of today, and any of its hosts can be changed. */
static void choose_hosts(struct tuning *tuning, const struct plan *plan)
{
	g_autofree bool *requests = g_new0(bool, plan->n_hosts);
	bool any_patched = false, any_options = false;

	for (unsigned int i = 0; i < plan->n_requests; i++)
		requests[plan->requests[i].from / plan->job.ranks_per_host] = true;
	for (unsigned int i = 0; i < plan->n_hosts; i++) {
		const char *services = g_strrstr(plan->hosts[i].options, "failover_services=");

		any_patched |= plan->hosts[i].module == STORM_PATCHED;
		any_options |= *plan->hosts[i].options;
		if (services && !tuning->services)
			tuning->services = g_strndup(services, strcspn(services, " "));
	}
	if (any_options)
		fprintf(stderr,
			"note: tune sets the scenario's own module options aside, except failover_services\n");

	tuning->changeable = g_new(bool, plan->n_hosts);
	for (unsigned int i = 0; i < plan->n_hosts; i++) {
		if (tuning->clients_only)
			tuning->changeable[i] = requests[i];
		else
			tuning->changeable[i] = !any_patched ||
						plan->hosts[i].module == STORM_PATCHED;
		tuning->n_changeable += tuning->changeable[i];
	}
}

static void lower_to(unsigned int *least, unsigned int value)
{
	*least = *least ? MIN(*least, value) : value;
}

static int by_requests(const void *a, const void *b, void *by_rank)
{
	unsigned int x = ((unsigned int *)by_rank)[*(const unsigned int *)a];
	unsigned int y = ((unsigned int *)by_rank)[*(const unsigned int *)b];

	return (x < y) - (x > y);
}

/* The module lengthens the wait for a program far more than for storage, so a program comes first. */
static void choose_listeners(struct tuning *tuning, const struct plan *plan, GArray *ranks,
			     unsigned int *by_rank)
{
	bool has_storage[TUNE_PARTS] = {};

	g_array_sort_with_data(ranks, by_requests, by_rank);
	tuning->listener = g_array_index(ranks, unsigned int, 0);
	tuning->storage = g_array_new(false, false, sizeof(unsigned int));
	for (guint i = 0; i < ranks->len; i++) {
		const struct storm_request request = { .to = g_array_index(ranks, unsigned int, i) };
		unsigned int part = plan_role(plan, request.to).service;

		if (!plan_fails_over(plan, request.to / plan->job.ranks_per_host, &request)) {
			tuning->listener = tuning->has_program ? tuning->listener : request.to;
			tuning->has_program = true;
		} else if (!has_storage[part]) {
			g_array_append_val(tuning->storage, request.to);
			has_storage[part] = true;
		}
	}
}

static void weigh_listeners(struct tuning *tuning, const struct plan *plan)
{
	unsigned int per_host = plan->job.ranks_per_host;
	g_autofree unsigned int *by_rank = g_new0(unsigned int, (size_t)plan->n_hosts * per_host);
	g_autofree unsigned int *by_host = g_new0(unsigned int, plan->n_hosts);
	g_autoptr(GArray) ranks = g_array_new(false, false, sizeof(unsigned int));

	tuning->least_retries = G_MAXUINT;
	for (unsigned int i = 0; i < plan->n_requests; i++) {
		unsigned int rank = plan->requests[i].to, host = rank / per_host;
		struct storm_role role = plan_role(plan, rank);

		if (!by_rank[rank])
			g_array_append_val(ranks, rank);
		by_host[host]++;
		tuning->most_requests = MAX(tuning->most_requests, by_host[host]);
		tuning->several |= role.service != plan_role(plan, plan->requests[0].to).service;
		lower_to(&tuning->least_timeout, role.job->response_timeout);
		tuning->most_timeout = MAX(tuning->most_timeout, role.job->response_timeout);
		tuning->least_retries = MIN(tuning->least_retries, role.job->retries);
		if (++by_rank[rank] <= role.backlog || role.listener != STORM_LISTENER_USER ||
		    (tuning->clients_only && !tuning->changeable[host]))
			continue;
		tuning->backlog = MAX(tuning->backlog, power_of_two_for(by_rank[rank]));
		if (role.backlog < DEFAULT_BACKLOG)
			lower_to(&tuning->own_backlog, role.backlog);
	}
	choose_listeners(tuning, plan, ranks, by_rank);
	for (unsigned int i = 0; i < plan->n_hosts; i++)
		if (plan->hosts[i].mad_rate && (!tuning->clients_only || tuning->changeable[i]))
			lower_to(&tuning->ring, plan->hosts[i].ring_size);
}

static bool differ(const void *a, const void *b, size_t size)
{
	return size && memcmp(a, b, size) != 0;
}

/* A storm is random if its faults are, or if another seed gives another plan. */
static bool is_random(const struct tuning *tuning, const struct plan *plan)
{
	bool random = plan_loses_mads(plan) || plan->noise.delay_ppm || plan->noise.duplicate_ppm;
	unsigned int others = plan->n_requests <= FEW_REQUESTS ? MOST_SEEDS : LEAST_SEEDS;
	struct storm_options options = tuning->options;

	/* Which MAD finds a ring full depends on the hosts' timers. */
	for (unsigned int i = 0; i < plan->n_hosts; i++)
		random |= plan->hosts[i].alloc_failure_ppm || plan->hosts[i].mad_rate;
	while (!random && others--) {
		struct storm *other;

		options.seed++;
		other = storm_prepare(tuning->scenario, &options, NULL);
		random = !other || other->plan->n_events != plan->n_events ||
			 differ(plan->requests, other->plan->requests,
				plan->n_requests * sizeof(*plan->requests)) ||
			 differ(plan->hosts, other->plan->hosts, plan->n_hosts * sizeof(*plan->hosts)) ||
			 differ(plan->events, other->plan->events,
				plan->n_events * sizeof(*plan->events));
		storm_free(other);
	}
	return random;
}

bool tune_survey(struct tuning *tuning, GError **error)
{
	const struct plan *plan;

	tuning->storm = storm_prepare(tuning->scenario, &tuning->options, error);
	if (!tuning->storm)
		return false;
	plan = tuning->storm->plan;
	if (plan->n_variants)
		return error_refuse(error, "tune knows only stock and patched, and not %s", plan->variants->name);
	storm_print_notes(tuning->storm);
	tuning->runner = runner_new(tuning->storm);
	tuning->probe_runner = runner_of_fat_tree(2);
	choose_hosts(tuning, plan);
	weigh_listeners(tuning, plan);
	tuning->load = tune_heaviest_load(plan);
	if (is_random(tuning, plan))
		tuning->seeds = CLAMP(SEED_BUDGET / plan->n_requests, LEAST_SEEDS, MOST_SEEDS);
	else
		tuning->seeds = plan->n_requests <= FEW_REQUESTS ? LEAST_SEEDS : 1;
	return true;
}

void tune_clear(struct tuning *tuning)
{
	runner_free(tuning->probe_runner);
	runner_free(tuning->runner);
	storm_free(tuning->storm);
	storm_free(tuning->quick_teardown);
	g_free(tuning->services);
	g_free(tuning->changeable);
	g_clear_pointer(&tuning->storage, g_array_unref);
	g_clear_pointer(&tuning->fixes, g_ptr_array_unref);
	g_clear_pointer(&tuning->attempts, g_ptr_array_unref);
}
