// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Longer waits hide dead peers. How long for is measured, as no formula covers every MRA. */
#include <rdma/iba_time.h>

#include "base/value.h"
#include "model/result.h"
#include "model/timeouts.h"
#include "tune/tuning.h"

#define NVME_PORT 4420
#define CRASH_TIMES 3

/* A client and its server. @options are for those that are patched. */
struct probe {
	struct storm_job job;
	unsigned int packet_life;
	unsigned int listener;
	bool server_patched;
	bool client_patched;
	const char *options;
	unsigned int timeout_exp;
};

/* The script ends with this. */
static void crash_at(struct plan *plan, unsigned int host, long long at_ns)
{
	plan->events = g_renew(struct storm_event, plan->events, plan->n_events + 1);
	while (plan->n_events && plan->events[plan->n_events - 1].at_ns > at_ns)
		plan->n_events--;
	plan->events[plan->n_events++] = (struct storm_event){
		.at_ns = at_ns, .action = STORM_CRASH, .host = host,
	};
}

/* Host 1 connects to host 0, whose accept outlasts 16 tries of the longest timeout. */
static struct storm *prepare_probe(struct tuning *tuning, const struct probe *probe,
				   enum tune_peer peer)
{
	long long try_ms = iba_req_try_ms(probe->timeout_exp ?: probe->job.response_timeout,
					  probe->packet_life ?: OPENSM_PACKET_LIFE_EXP);
	const struct storm_options options = { .seed = tuning->options.seed };
	struct storm *storm = tuning->error ? NULL : storm_of_text("", &options, &tuning->error);
	struct plan *plan = storm ? storm->plan : NULL;

	if (!plan)
		return NULL;
	plan->job.response_timeout = probe->job.response_timeout;
	plan->job.retries = probe->job.retries;
	plan->job.ports = probe->job.ports;
	plan->sa.packet_life = probe->packet_life;
	plan->dials[0].accept_ns = NS_PER_S * 60 * 5000;
	plan->hosts[0].listener = probe->listener;
	plan_set_module(&plan->hosts[0], probe->server_patched ? probe->options : NULL);
	plan_set_module(&plan->hosts[1], probe->client_patched ? probe->options : NULL);
	/* After the first retry, which may draw an MRA, and which may come a try late. */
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

/* The first of the busiest host's ports that is a failover service, or 0. */
static unsigned int storage_port(const struct tuning *tuning)
{
	const struct plan *plan = tuning->storm->plan;

	for (const struct storm_dial *dial = plan->dials; dial < plan->dials + plan->n_dials; dial++)
		if (dial->to / plan->job.ranks_per_host == tuning->busiest &&
		    plan_fails_over(plan, tuning->busiest, dial))
			return storm_rank_port(&plan->job, dial->to);
	return 0;
}

/* rdma_cm asks the same for every program of a host. */
unsigned int tune_storage_timeout(const struct tuning *tuning)
{
	unsigned int own = tuning->storm->plan->job.response_timeout;

	return storage_port(tuning) ? own : MAX(own, RDMA_CM_TIMEOUT_EXP);
}

double tune_failover_s(const struct tuning *tuning, const struct tune_attempt *attempt)
{
	bool all_patched = attempt->setting.module && tuning->n_changeable == tuning->storm->plan->n_hosts;
	const double *cost_s = attempt->cost_s;

	return all_patched ? cost_s[TUNE_STORAGE] :
			     MAX(cost_s[TUNE_STORAGE], cost_s[TUNE_STORAGE_STOCK_CLIENT]);
}

static struct storm *prepare_crash(struct tuning *tuning, const struct tune_setting *setting,
				   double at_s, bool stock_clients)
{
	struct storm *storm = tune_prepare(tuning, setting, 0);
	struct plan *plan = storm ? storm->plan : NULL;

	if (!plan)
		return NULL;
	for (unsigned int i = 0; stock_clients && i < plan->n_hosts; i++)
		if (i != tuning->busiest)
			plan_set_module(&plan->hosts[i], NULL);
	plan->job.redials = 0;
	crash_at(plan, tuning->busiest, (long long)(at_s * 1e9));
	return storm;
}

/* Behind a queue, a storage server asks for more time. So it dies in the storm itself. */
static double wait_in_storm_s(struct tuning *tuning, const struct tune_attempt *attempt,
			      bool stock_clients)
{
	double at_s[CRASH_TIMES], longest_s = 0;
	struct storm *storms[CRASH_TIMES];

	for (int i = 0; i < CRASH_TIMES; i++) {
		at_s[i] = attempt->result->time_s * (i + 1) / (CRASH_TIMES + 1);
		storms[i] = prepare_crash(tuning, &attempt->setting, at_s[i], stock_clients);
	}
	if (!tuning->error)
		runner_run(tuning->runner, storms, CRASH_TIMES, NULL, &tuning->error);
	for (int i = 0; i < CRASH_TIMES; i++) {
		if (!tuning->error)
			longest_s = MAX(longest_s, storms[i]->result->time_s - at_s[i]);
		storm_free(storms[i]);
	}
	return longest_s;
}

/* Storage is the storm's own service, or else NVMe beside it, which accepts in the kernel. */
static void cost_storage(struct tuning *tuning, struct tune_attempt *attempt, struct probe probe)
{
	const unsigned int *values = attempt->setting.values;
	double *cost_s = attempt->cost_s, waits_s[TUNE_PEERS];
	unsigned int port = storage_port(tuning);

	probe.job.ports = (struct storm_ports){ 1, { port ?: NVME_PORT } };
	probe.job.response_timeout = tune_storage_timeout(tuning);
	if (!port) {
		probe.job.retries = IBA_CM_MAX_RETRIES;
		probe.listener = STORM_LISTENER_KERNEL;
	}
	probe.server_patched = attempt->setting.module;
	probe.timeout_exp = values[FIX_FAILOVER_TIMEOUT] ?: values[FIX_RESPONSE_TIMEOUT];
	cost_s[TUNE_STORAGE] = measure_waits(tuning, &probe, waits_s);
	probe.client_patched = false;
	probe.timeout_exp = 0;
	cost_s[TUNE_STORAGE_STOCK_CLIENT] = measure_waits(tuning, &probe, waits_s);

	for (enum tune_peer peer = TUNE_STORAGE; port && peer < TUNE_PEERS; peer++) {
		double its_s = wait_in_storm_s(tuning, attempt, peer == TUNE_STORAGE_STOCK_CLIENT);

		cost_s[peer] = MAX(cost_s[peer], its_s);
	}
}

void tune_measure_cost(struct tuning *tuning, struct tune_attempt *attempt)
{
	g_autofree char *options = tune_options(tuning, &attempt->setting);
	const struct plan *plan = tuning->storm->plan;
	const struct probe probe = {
		.job = plan->job,
		.packet_life = plan->sa.packet_life,
		.listener = plan->hosts[tuning->busiest].listener,
		.server_patched = attempt->setting.module && tuning->changeable[tuning->busiest],
		.client_patched = attempt->setting.module,
		.options = options,
		.timeout_exp = attempt->setting.values[FIX_RESPONSE_TIMEOUT],
	};

	if (attempt->cost_s[TUNE_PEER_DEAD])
		return;
	measure_waits(tuning, &probe, attempt->cost_s);
	cost_storage(tuning, attempt, probe);
}
