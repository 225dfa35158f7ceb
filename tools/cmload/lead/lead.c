// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Only the lead reads the scenario and holds the plan. Each rank gets its own part, in a
 * fixed number of messages, so the job's coordination grows with its ranks and connections.
 */
#include <errno.h>
#include <string.h>

#include "input/sysfs/snapshot.h"
#include "job/address.h"
#include "lead/ranks.h"
#include "lead/run.h"
#include "input/scenario/planner.h"

static struct ranks ranks;

/* Asks every host's first rank. */
static bool ask_hosts(enum load_message type, GError **error)
{
	for (unsigned int i = 0; i < ranks.hosts; i++)
		ranks_ask(&ranks, ranks_host(&ranks, i), type, NULL, 0);
	return ranks_gather(&ranks, error);
}

static bool ask_ranks(enum load_message type, GError **error)
{
	for (unsigned int i = 0; i < ranks.count; i++)
		ranks_ask(&ranks, ranks.members[i], type, NULL, 0);
	return ranks_gather(&ranks, error);
}

/* Replaces each of @hosts, which may be NULL, with its state now. */
static bool inspect(struct cm_host **hosts, GError **error)
{
	bool good = ask_hosts(LOAD_INSPECT, error);

	for (unsigned int i = 0; good && i < ranks.hosts; i++) {
		const struct member *first = ranks_host(&ranks, i);

		cm_host_free(hosts[i]);
		hosts[i] = snapshot_parse(first->hostname, 1, first->answer, error);
		good = hosts[i];
	}
	return good;
}

static bool plan_run(struct real_run *run, const struct lead_args *args, GError **error)
{
	struct real_job *job = &run->job;

	job->ranks_per_host = ranks.ranks_per_host;
	job->topology = topology_fat_tree(ranks.hosts, error);
	job->hosts = g_new0(struct cm_host *, ranks.hosts);
	if (!job->topology || !inspect(job->hosts, error))
		return false;
	for (unsigned int i = 0; i < ranks.hosts; i++)
		topology_rename_host(job->topology, i, ranks_host(&ranks, i)->hostname);
	run->plan = fit_plan(args->scenario, job, args->seed, args->notes, error);
	if (run->plan)
		planner_print_notes(args->notes);
	return run->plan;
}

/* Returns where each rank listens, or NULL. */
static union load_address *give_orders(const struct plan *plan, bool own_qps, GError **error)
{
	g_autofree bool *listens = g_new0(bool, ranks.count);
	union load_address *addresses;

	for (unsigned int i = 0; i < plan->n_requests; i++)
		listens[plan->requests[i].to] = true;
	for (unsigned int i = 0; i < ranks.count; i++) {
		const struct storm_host *host = &plan->hosts[i / ranks.ranks_per_host];
		const struct storm_role role = plan_role(plan, i);
		struct load_orders orders = {
			.job = *role.job,
			.path_timeout_ns = plan->sa.timeout_ns,
			.rtu_ns = host->rtu_ns,
			.listen_ns = role.listen_ns,
			.port = role.port,
			.service = role.service,
			.backlog = listens[i] ? role.backlog : 0,
			.own_qps = own_qps,
		};

		orders.job.ranks_per_host = plan->job.ranks_per_host;
		ranks_ask(&ranks, ranks.members[i], LOAD_ORDERS, &orders, sizeof(orders));
	}
	if (!ranks_gather(&ranks, error))
		return NULL;
	addresses = g_new(union load_address, ranks.count);
	for (unsigned int i = 0; i < ranks.count; i++)
		addresses[i] = *(const union load_address *)ranks.members[i]->answer;
	return addresses;
}

static bool give_script(const struct plan *plan, GError **error)
{
	g_autoptr(GPtrArray) hosts = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);

	while (hosts->len < ranks.hosts)
		g_ptr_array_add(hosts, g_array_new(false, false, sizeof(*plan->events)));
	for (unsigned int i = 0; i < plan->n_events; i++)
		g_array_append_val(hosts->pdata[plan->events[i].host], plan->events[i]);
	for (unsigned int i = 0; i < ranks.count; i++) {
		const GArray *events = hosts->pdata[i / ranks.ranks_per_host];

		ranks_ask(&ranks, ranks.members[i], LOAD_SCRIPT, events->data,
			  events->len * sizeof(*plan->events));
	}
	return ranks_gather(&ranks, error);
}

static bool give_requests(const struct plan *plan, const union load_address *addresses, GError **error)
{
	g_autoptr(GArray) own = g_array_new(false, false, sizeof(struct load_request));

	for (unsigned int rank = 0, i = 0; rank < ranks.count; rank++) {
		g_array_set_size(own, 0);
		for (; i < plan->n_requests && plan->requests[i].from == rank; i++) {
			struct load_request request = { plan->requests[i], i,
							addresses[plan->requests[i].to] };

			g_array_append_val(own, request);
		}
		ranks_ask(&ranks, ranks.members[rank], LOAD_REQUESTS, own->data,
			  own->len * sizeof(struct load_request));
	}
	return ranks_gather(&ranks, error);
}

static bool prepare(struct real_run *run, bool own_qps, GError **error)
{
	g_autofree union load_address *addresses = NULL;

	if (!ask_hosts(LOAD_PROBE, error))
		return false;
	run->paces = g_new(struct load_pace, ranks.hosts);
	for (unsigned int i = 0; i < ranks.hosts; i++)
		run->paces[i] = *(const struct load_pace *)ranks_host(&ranks, i)->answer;
	addresses = give_orders(run->plan, own_qps, error);
	return addresses && give_script(run->plan, error) &&
	       give_requests(run->plan, addresses, error) && inspect(run->job.hosts, error);
}

static bool storm(struct real_run *run, GError **error)
{
	int64_t began_ns = link_now_ns();
	char *outcomes;

	if (!ask_ranks(LOAD_GO, error))
		return false;
	merge_begin(run);
	outcomes = (char *)run->raw->outcomes;
	for (unsigned int i = 0; i < ranks.count; i++)
		if (ranks.members[i]->size)
			outcomes = mempcpy(outcomes, ranks.members[i]->answer, ranks.members[i]->size);

	if (!ask_ranks(LOAD_STOP, error))
		return false;
	run->raw->end_ns = link_now_ns() - began_ns;
	for (unsigned int i = 0; i < ranks.count; i++)
		merge_facts(run, ranks.members[i]->answer,
			    ranks.members[i]->size / sizeof(struct load_fact));

	run->after = g_new0(struct cm_host *, ranks.hosts);
	if (!inspect(run->after, error))
		return false;
	merge_counters(run);
	return true;
}

/* The run is not freed, since the process ends with it. */
static void *lead(void *data)
{
	const struct lead_args *args = data;
	struct real_run run = {};
	GError *error = NULL;
	int status = STORM_EXIT_OK;

	ranks.until_ns = link_now_ns() + args->limit_us * 1000;
	if (ranks_assemble(&ranks, &error) && plan_run(&run, args, &error) &&
	    prepare(&run, !args->no_qp, &error) && storm(&run, &error))
		status = report_run(&run, args->scenario, args->json);
	if (!error && (fflush(stdout) || ferror(stdout)))
		error_broken(&error, "cannot write the output: %s", g_strerror(errno));
	ranks_dismiss(&ranks, error ? error_report("cmload", error) : status);
	return NULL;
}

bool lead_open(unsigned int count, const char *interface, struct load_invitation *invitation,
	       GError **error)
{
	return address_choose(interface, &invitation->lead, error) &&
	       ranks_open(&ranks, count, invitation, error);
}

void lead_start(struct lead_args *args)
{
	g_thread_unref(g_thread_new("lead", lead, args));
}
