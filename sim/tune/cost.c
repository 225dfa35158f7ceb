// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A fix makes clients slower to notice a bad peer. No formula covers every MRA, so this measures it. */
#include <rdma/iba_time.h>

#include "base/value.h"
#include "model/result.h"
#include "model/timeouts.h"
#include "tune/tuning.h"

#define NVME_PORT 4420
#define CRASH_TIMES 3

/* A hung accept lasts this many of the longest tries, which is far more than any client waits. */
#define HUNG_TRIES 64

/* A client and its server. @options, @timeout_exp and @mra_exp are for the patched ones, or 0. */
struct probe {
	struct storm_job job;
	unsigned int packet_life;
	unsigned int listener;
	bool server_patched;
	bool client_patched;
	const char *options;
	unsigned int timeout_exp;
	unsigned int mra_exp;
};

/* Ends the script with a crash, and drops its later events. */
static void crash_at(struct plan *plan, unsigned int host, long long at_ns)
{
	plan->events = g_renew(struct storm_event, plan->events, plan->n_events + 1);
	while (plan->n_events && plan->events[plan->n_events - 1].at_ns > at_ns)
		plan->n_events--;
	plan->events[plan->n_events++] = (struct storm_event){
		.at_ns = at_ns, .action = STORM_CRASH, .host = host,
	};
}

/* Host 1 connects to host 0, whose accept hangs. */
static struct storm *prepare_probe(struct tuning *tuning, const struct probe *probe,
				   enum tune_peer peer)
{
	long long try_ms = iba_req_try_ms(probe->timeout_exp ?: probe->job.response_timeout,
					  probe->packet_life ?: OPENSM_PACKET_LIFE_EXP);
	long long mra_ms = iba_time_to_ms(MAX((int)probe->mra_exp, RDMA_CM_MRA_EXP));
	const struct storm_options options = { .seed = tuning->options.seed };
	struct storm *storm = tuning->error ? NULL : storm_of_text("", &options, &tuning->error);
	struct plan *plan = storm ? storm->plan : NULL;

	if (!plan)
		return NULL;
	plan->job.response_timeout = probe->job.response_timeout;
	plan->job.retries = probe->job.retries;
	plan->job.deadline_ns = probe->job.deadline_ns;
	plan->job.ports = probe->job.ports;
	plan->sa.packet_life = probe->packet_life;
	plan->requests[0].accept_ns = HUNG_TRIES * (try_ms + mra_ms) * 1000000;
	plan->hosts[0].listener = probe->listener;
	plan_set_module(&plan->hosts[0], probe->server_patched ? probe->options : NULL);
	plan_set_module(&plan->hosts[1], probe->client_patched ? probe->options : NULL);
	/* A dying server first gets one retry, which may draw an MRA. That retry can be a try late. */
	if (peer != TUNE_PEER_HANGS)
		crash_at(plan, 0, peer == TUNE_PEER_DIES ? (2 * try_ms + try_ms / 2) * 1000000 : 0);
	return storm;
}

/* Fills in the waits up to TUNE_PEER_HANGS, and returns the longest. */
static double measure_waits(struct tuning *tuning, const struct probe *probe, double *waits_s)
{
	struct storm *storms[TUNE_PEER_HANGS + 1];
	double longest_s = 0;

	for (enum tune_peer peer = 0; peer <= TUNE_PEER_HANGS; peer++)
		storms[peer] = prepare_probe(tuning, probe, peer);
	if (!tuning->error)
		runner_run(tuning->probe_runner, storms, G_N_ELEMENTS(storms), NULL, &tuning->error);
	for (enum tune_peer peer = 0; peer <= TUNE_PEER_HANGS; peer++) {
		waits_s[peer] = tuning->error ? 0 : storms[peer]->result->time_s;
		longest_s = MAX(longest_s, waits_s[peer]);
		storm_free(storms[peer]);
	}
	return longest_s;
}

static unsigned int storage_rank(const struct tuning *tuning, guint index)
{
	return g_array_index(tuning->storage, unsigned int, index);
}

/* rdma_cm asks the same for every program of a host. */
unsigned int tune_storage_timeout(const struct tuning *tuning)
{
	unsigned int most = tuning->storage->len ? 0 : MAX(tuning->most_timeout, RDMA_CM_TIMEOUT_EXP);

	for (guint i = 0; i < tuning->storage->len; i++)
		most = MAX(most, plan_role(tuning->storm->plan, storage_rank(tuning, i)).job->response_timeout);
	return most;
}

double tune_failover_s(const struct tuning *tuning, const struct tune_attempt *attempt)
{
	bool all_patched = attempt->setting.module && tuning->n_changeable == tuning->storm->plan->n_hosts;
	const double *cost_s = attempt->cost_s;

	return all_patched ? cost_s[TUNE_STORAGE] :
			     MAX(cost_s[TUNE_STORAGE], cost_s[TUNE_STORAGE_STOCK_CLIENT]);
}

static struct storm *prepare_crash(struct tuning *tuning, const struct tune_setting *setting,
				   unsigned int server, double at_s, bool stock_clients)
{
	struct storm *storm = tune_prepare(tuning, setting, 0);
	struct plan *plan = storm ? storm->plan : NULL;

	if (!plan)
		return NULL;
	for (unsigned int i = 0; stock_clients && i < plan->n_hosts; i++)
		if (i != server)
			plan_set_module(&plan->hosts[i], NULL);
	plan->job.redials = 0;
	for (unsigned int i = 0; i < plan->n_services; i++)
		plan->services[i].job.redials = 0;
	crash_at(plan, server, (long long)(at_s * 1e9));
	return storm;
}

/* When the last storage client of @server had its answer or gave up. @asked says which ports are storage. */
static double storage_end_s(const struct storm *storm, const struct plan *asked, unsigned int server)
{
	const struct plan *plan = storm->plan;
	long long end_ns = 0;

	for (unsigned int i = 0; i < plan->n_requests; i++)
		if (plan->requests[i].to / plan->job.ranks_per_host == server &&
		    plan_fails_over(asked, server, &plan->requests[i]))
			end_ns = MAX(end_ns, storm->raw->outcomes[i].answered_ns);
	return (double)end_ns / NS_PER_S;
}

/* A storage server with a queue asks for more time, so also crash the busiest one during the storm. */
static double wait_in_storm_s(struct tuning *tuning, const struct tune_attempt *attempt,
			      bool stock_clients)
{
	unsigned int server = storage_rank(tuning, 0) / tuning->storm->plan->job.ranks_per_host;
	double at_s[CRASH_TIMES], longest_s = 0;
	struct storm *storms[CRASH_TIMES];

	for (int i = 0; i < CRASH_TIMES; i++) {
		at_s[i] = attempt->result->time_s * (i + 1) / (CRASH_TIMES + 1);
		storms[i] = prepare_crash(tuning, &attempt->setting, server, at_s[i], stock_clients);
	}
	if (!tuning->error)
		runner_run(tuning->runner, storms, CRASH_TIMES, NULL, &tuning->error);
	for (int i = 0; i < CRASH_TIMES; i++) {
		if (!tuning->error)
			longest_s = MAX(longest_s,
					storage_end_s(storms[i], tuning->storm->plan, server) - at_s[i]);
		storm_free(storms[i]);
	}
	return longest_s;
}

static void act_as(struct probe *probe, struct storm_role role)
{
	probe->job = *role.job;
	probe->job.ports = (struct storm_ports){ !!role.port, { role.port } };
	probe->listener = role.listener;
}

/* Raises the costs for storage to those of one service. */
static void cost_service(struct tuning *tuning, struct tune_attempt *attempt, struct probe probe)
{
	const unsigned int *values = attempt->setting.values;
	double waits_s[TUNE_PEERS], its_s;

	probe.server_patched = attempt->setting.module;
	probe.timeout_exp = values[FIX_FAILOVER_TIMEOUT] ?: values[FIX_RESPONSE_TIMEOUT];
	for (enum tune_peer peer = TUNE_STORAGE; peer < TUNE_PEERS; peer++) {
		its_s = measure_waits(tuning, &probe, waits_s);
		attempt->cost_s[peer] = MAX(attempt->cost_s[peer], its_s);
		probe.client_patched = false;
		probe.timeout_exp = 0;
	}
}

/* Storage is the storm's own services, or else NVMe beside it, which accepts in the kernel. */
static void cost_storage(struct tuning *tuning, struct tune_attempt *attempt, struct probe probe)
{
	const struct storm_job nvme = {
		.response_timeout = tune_storage_timeout(tuning), .retries = IBA_CM_MAX_RETRIES,
	};

	if (!tuning->storage->len) {
		act_as(&probe, (struct storm_role){ &nvme, .port = NVME_PORT,
		       .listener = STORM_LISTENER_KERNEL });
		cost_service(tuning, attempt, probe);
		return;
	}
	for (guint i = 0; i < tuning->storage->len; i++) {
		act_as(&probe, plan_role(tuning->storm->plan, storage_rank(tuning, i)));
		cost_service(tuning, attempt, probe);
	}
	for (enum tune_peer peer = TUNE_STORAGE; peer < TUNE_PEERS; peer++) {
		double its_s = wait_in_storm_s(tuning, attempt, peer == TUNE_STORAGE_STOCK_CLIENT);

		attempt->cost_s[peer] = MAX(attempt->cost_s[peer], its_s);
	}
}

void tune_measure_cost(struct tuning *tuning, struct tune_attempt *attempt)
{
	g_autofree char *options = tune_options(tuning, &attempt->setting);
	const struct plan *plan = tuning->storm->plan;
	struct probe probe = {
		.packet_life = plan->sa.packet_life,
		.server_patched = attempt->setting.module &&
				  tuning->changeable[tuning->listener / plan->job.ranks_per_host],
		.client_patched = attempt->setting.module,
		.options = options,
		.timeout_exp = attempt->setting.values[FIX_RESPONSE_TIMEOUT],
		.mra_exp = attempt->setting.values[FIX_MRA_TIMEOUT],
	};

	if (attempt->cost_s[TUNE_PEER_DEAD])
		return;
	act_as(&probe, plan_role(plan, tuning->listener));
	/* The hosts' other programs may have no deadline. */
	probe.job.deadline_ns = 0;
	/* The module also changes the waits of programs that a storm of storage alone does not show. */
	if (!tuning->has_program) {
		probe.job.ports = (struct storm_ports){};
		probe.listener = STORM_LISTENER_KERNEL;
	}
	measure_waits(tuning, &probe, attempt->cost_s);
	cost_storage(tuning, attempt, probe);
}
