// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Longer waits hide dead peers. How long for is measured, as no formula covers every MRA. */
#include <rdma/iba_time.h>

#include "cm/timeouts.h"
#include "result/result.h"
#include "tune/tune.h"

#define NVME_PORT 4420
#define CRASH_TIMES 3

/* Host 1 dials host 0, whose accept outlasts 16 tries of the longest timeout that there is. */
static const char probe_template[] =
	"[job]\n"
	"response_timeout = %u\n"
	"retries = %u\n"
	"[hosts 0]\n"
	"listener = %s\n"
	"accept_time = 5000min\n"
	"module = %s\n"
	"options = %s\n"
	"[hosts 1]\n"
	"module = %s\n"
	"options = %s\n";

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

static char *probe_text(const struct probe *probe, enum tune_peer peer)
{
	static const char *const listeners[] = {
		[STORM_LISTENER_KERNEL] = "kernel",
		[STORM_LISTENER_DEFERRED] = "deferred",
		[STORM_LISTENER_USER] = "user",
	};
	unsigned int try_ms = iba_req_try_ms(probe->timeout_exp ?: probe->job.response_timeout,
					     probe->packet_life ?: OPENSM_PACKET_LIFE_EXP);
	GString *text = g_string_new(NULL);

	g_string_printf(text, probe_template, probe->job.response_timeout, probe->job.retries,
			listeners[probe->listener], probe->server_patched ? "patched" : "stock",
			probe->server_patched ? probe->options : "",
			probe->client_patched ? "patched" : "stock",
			probe->client_patched ? probe->options : "");
	if (probe->job.port)
		g_string_append_printf(text, "[job]\nport = %u\n", probe->job.port);
	if (probe->packet_life)
		g_string_append_printf(text, "[fabric]\npacket_life = %u\n", probe->packet_life);
	/* After the first retry, which may draw an MRA, and which may come a try late. */
	if (peer != TUNE_PEER_HANGS)
		g_string_append_printf(text, "[script]\nat %ums = crash hosts 0\n",
				       peer == TUNE_PEER_DIES ? 2 * try_ms + try_ms / 2 : 0);
	return g_string_free(text, false);
}

static double wait_s(struct tuning *tuning, const struct probe *probe, enum tune_peer peer)
{
	g_autofree char *text = probe_text(probe, peer);
	struct scenario *scenario =
		tuning->error ? NULL : scenario_parse(text, "the dead peer's scenario", &tuning->error);
	struct storm_options options = tuning->options;
	struct storm *storm = scenario ? storm_prepare(scenario, &options, &tuning->error) : NULL;
	double time_s = 0;

	if (storm && !tuning->probe) {
		tuning->probe = storm;
		tuning->probe_rig = storm_rig(storm);
	}
	options.rig = &tuning->probe_rig;
	if (storm && storm_execute(storm, &options, &tuning->error))
		time_s = result_number(storm->result, "time_s");
	if (storm != tuning->probe)
		storm_free(storm);
	scenario_free(scenario);
	return time_s;
}

static double longest_wait_s(struct tuning *tuning, const struct probe *probe)
{
	double longest_s = 0;

	for (enum tune_peer peer = 0; peer <= TUNE_PEER_HANGS; peer++) {
		double its_s = wait_s(tuning, probe, peer);

		longest_s = MAX(longest_s, its_s);
	}
	return longest_s;
}

static bool is_storage(const struct tuning *tuning)
{
	const struct plan *plan = tuning->storm->plan;

	for (unsigned int i = 0; i < plan->n_dials; i++)
		if (plan->dials[i].to / plan->job.ranks_per_host == tuning->busiest)
			return plan_fails_over(plan, tuning->busiest, &plan->dials[i]);
	return false;
}

static struct storm *submit_crash(struct tuning *tuning, const struct tune_setting *setting,
				  double at_s, bool stock_clients)
{
	struct storm *storm = tune_prepare(tuning, setting, 0);
	struct plan *plan = storm ? storm->plan : NULL;

	if (!plan)
		return NULL;
	for (unsigned int i = 0; stock_clients && i < plan->n_hosts; i++) {
		if (i != tuning->busiest) {
			plan->hosts[i].module = STORM_STOCK;
			*plan->hosts[i].options = '\0';
		}
	}
	plan->job.redials = 0;
	plan->events = g_renew(struct storm_event, plan->events, plan->n_events + 1);
	while (plan->n_events && (double)plan->events[plan->n_events - 1].at_ns > at_s * 1e9)
		plan->n_events--;
	plan->events[plan->n_events++] = (struct storm_event){
		.at_ns = (long long)(at_s * 1e9), .action = STORM_CRASH, .host = tuning->busiest,
	};
	tune_submit(tuning, storm, NULL);
	return storm;
}

/* Behind a queue, a storage server asks for more time. So it dies in the storm itself. */
static double wait_in_storm_s(struct tuning *tuning, const struct tune_attempt *attempt,
			      bool stock_clients)
{
	double at_s[CRASH_TIMES], longest_s = 0;
	struct storm *storms[CRASH_TIMES];

	for (int i = 0; i < CRASH_TIMES; i++) {
		at_s[i] = result_number(attempt->result, "time_s") * (i + 1) / (CRASH_TIMES + 1);
		storms[i] = submit_crash(tuning, &attempt->setting, at_s[i], stock_clients);
	}
	for (int i = 0; i < CRASH_TIMES; i++) {
		if (tune_await(tuning, storms[i]))
			longest_s = MAX(longest_s, result_number(storms[i]->result, "time_s") - at_s[i]);
		storm_free(storms[i]);
	}
	return longest_s;
}

/* Storage uses rdma_cm's timeouts, and accepts in the kernel. */
static void price_storage(struct tuning *tuning, struct tune_attempt *attempt, struct probe probe)
{
	const unsigned int *values = attempt->setting.values;
	double *price_s = attempt->price_s;

	probe.job = (struct storm_job){
		.response_timeout = RDMA_CM_TIMEOUT_EXP, .retries = IBA_CM_MAX_RETRIES,
		.port = NVME_PORT,
	};
	probe.listener = STORM_LISTENER_KERNEL;
	probe.server_patched = attempt->setting.module;
	probe.timeout_exp = values[TUNE_FAILOVER_TIMEOUT] ?: values[TUNE_RESPONSE_TIMEOUT];
	price_s[TUNE_STORAGE] = longest_wait_s(tuning, &probe);
	probe.client_patched = false;
	probe.timeout_exp = 0;
	price_s[TUNE_STORAGE_STOCK_CLIENT] = longest_wait_s(tuning, &probe);

	for (enum tune_peer peer = TUNE_STORAGE; is_storage(tuning) && peer < TUNE_PEERS; peer++) {
		double its_s = wait_in_storm_s(tuning, attempt, peer == TUNE_STORAGE_STOCK_CLIENT);

		price_s[peer] = MAX(price_s[peer], its_s);
	}
}

void tune_price(struct tuning *tuning, struct tune_attempt *attempt)
{
	g_autofree char *options = tune_options(&attempt->setting);
	const struct plan *plan = tuning->storm->plan;
	const struct probe probe = {
		.job = plan->job,
		.packet_life = plan->sa.packet_life,
		.listener = plan->hosts[tuning->busiest].listener,
		.server_patched = attempt->setting.module && tuning->changeable[tuning->busiest],
		.client_patched = attempt->setting.module,
		.options = options,
		.timeout_exp = attempt->setting.values[TUNE_RESPONSE_TIMEOUT],
	};

	if (attempt->price_s[TUNE_PEER_DEAD])
		return;
	for (enum tune_peer peer = 0; peer <= TUNE_PEER_HANGS; peer++)
		attempt->price_s[peer] = wait_s(tuning, &probe, peer);
	price_storage(tuning, attempt, probe);
}
