/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A scenario with its topology and seed applied: nothing is left to choose. */
#ifndef CMSTORM_PLAN_H
#define CMSTORM_PLAN_H

#include <glib.h>
#include <stdbool.h>

#include <cmstorm/protocol.h>

/**
 * struct plan_noise - what the fabric does to CM MADs, seeded
 * @loss_ppm: share that is lost
 * @duplicate_ppm: share that arrives twice
 * @delay_ppm: share that arrives late, and so out of order
 * @max_delay_ns: a late one's delay is uniform up to this
 * @timer_spread_ns: the hosts' retries are out of step by up to this
 */
struct plan_noise {
	unsigned int loss_ppm;
	unsigned int duplicate_ppm;
	unsigned int delay_ppm;
	long long max_delay_ns;
	long long timer_spread_ns;
};

/**
 * struct plan_sa - the subnet administrator's pace, where ranks query it. It serves one at a time.
 * @service_ns: its time for one path record
 * @timeout_ns: how long a rank waits for one
 * @packet_life: takes the place of that in each record, unless it is 0
 */
struct plan_sa {
	long long service_ns;
	long long timeout_ns;
	unsigned int packet_life;
};

enum plan_kernel {
	PLAN_KERNEL_USUAL,
	PLAN_KERNEL_LATEST,
};

/* By enum plan_kernel, ending in NULL. */
extern const char *const plan_kernel_names[];

/* By enum storm_module, ending in NULL. */
extern const char *const plan_module_names[];

/**
 * struct plan_variant - a file from "make variant". All of it lasts as long as the process.
 * @path: the file
 * @name: its last part, fit to print
 * @sha256: of @bytes, in hexadecimal
 * @bytes: all of it
 */
struct plan_variant {
	const char *path;
	const char *name;
	const char *sha256;
	GBytes *bytes;
};

/**
 * struct plan - one storm
 * @kernel: that every host runs
 * @job: what holds for every rank of the job
 * @noise: faults of single MADs
 * @sa: the cost of path records
 * @services: in the order of their sections
 * @hosts: the topology's first @n_hosts hosts
 * @requests: grouped by the client's rank, in rising order
 * @events: the script
 * @variants: the files that hosts have as their module
 * @n_variants: how many of those
 * @n_services: length of @services
 * @n_hosts: length of @hosts
 * @n_requests: length of @requests
 * @n_events: length of @events
 */
struct plan {
	enum plan_kernel kernel;
	struct storm_job job;
	struct plan_noise noise;
	struct plan_sa sa;
	struct storm_service *services;
	struct storm_host *hosts;
	struct storm_request *requests;
	struct storm_event *events;
	struct plan_variant variants[STORM_MAX_VARIANTS];
	unsigned int n_variants;
	unsigned int n_services;
	unsigned int n_hosts;
	unsigned int n_requests;
	unsigned int n_events;
};

#define plan_for_each_request(request, plan) \
	for (const struct storm_request *request = (plan)->requests; \
	     request < (plan)->requests + (plan)->n_requests; request++)

/* @plan may be NULL. */
void plan_free(struct plan *plan);

/* What a rank does. Ask this, not @plan's job or the rank's host: a service overrules both. */
static inline struct storm_role plan_role(const struct plan *plan, unsigned int rank)
{
	return storm_rank_role(&plan->job, plan->services, plan->n_services,
			       &plan->hosts[rank / plan->job.ranks_per_host], rank);
}

/* How many of a host's ranks are the job's own. */
static inline unsigned int plan_job_ranks(const struct plan *plan)
{
	return plan->n_services ? plan->services->first_rank : plan->job.ranks_per_host;
}

/* Whether the fabric loses MADs by chance: anywhere, or those of some host. */
bool plan_loses_mads(const struct plan *plan);

/* The time that the busiest listener needs for its accepts alone. */
long long plan_accept_limit_ns(const struct plan *plan);

/* "patched", "stock", or the name of the host's variant. */
const char *plan_module_name(const struct plan *plan, unsigned int host);

/* Makes a host patched, with @options; or stock if that is NULL. */
void plan_set_module(struct storm_host *host, const char *options);

/* Does so for every host, and drops the script's changes of parameters. */
void plan_set_modules(struct plan *plan, const char *options);

/* Whether its script pulls a cable or plugs one in. */
bool plan_moves_cables(const struct plan *plan);

/* Whether a request's service is one of failover_services, by the options that @host starts with. */
bool plan_fails_over(const struct plan *plan, unsigned int host, const struct storm_request *request);

#endif /* CMSTORM_PLAN_H */
