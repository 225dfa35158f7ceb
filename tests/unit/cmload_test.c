// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* cmload's lead, with more hosts than the guests can be. The ranks are sockets of this test. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/wait.h>

#include <cmocka.h>

#include "base/hostlist.h"
#include "lead/ranks.h"
#include "lead/run.h"
#include "advice/storm/loss.h"
#include "input/scenario/planner.h"
#include "rank/parts.h"

#define TEST(name) static void name(G_GNUC_UNUSED void **state)
#define MAX_RANKS 120

static struct load_invitation invitation;
static struct link links[MAX_RANKS + 1];
static struct ranks ranks;

static void assert_has(const char *text, const char *part)
{
	if (!strstr(text, part))
		fail_msg("\"%s\" is not in \"%s\"", part, text);
}

static void say_hello(struct link *link, uint64_t token, unsigned int rank, unsigned int host)
{
	struct load_hello hello = { .token = token, .rank = rank };

	g_snprintf(hello.hostname, sizeof(hello.hostname), "cn%03u", host);
	link_open(link, socket(AF_INET, SOCK_STREAM, 0));
	assert_int_equal(connect(link->fd, &invitation.lead.any, sizeof(invitation.lead)), 0);
	link_send(link, LOAD_HELLO, &hello, sizeof(hello));
}

static void open_lead(unsigned int count)
{
	invitation.lead.v4 = (struct sockaddr_in){ .sin_family = AF_INET,
						   .sin_addr.s_addr = g_htonl(INADDR_LOOPBACK) };
	assert_true(ranks_open(&ranks, count, &invitation, NULL));
	ranks.until_ns = G_MAXINT64;
}

/* The launcher deals the ranks to the hosts in turn. A stranger comes first, as rank 0. */
static bool assemble(unsigned int count, unsigned int hosts, GError **error)
{
	open_lead(count);
	say_hello(&links[MAX_RANKS], invitation.token + 1, 0, 999);
	for (unsigned int rank = 0; rank < count; rank++)
		say_hello(&links[rank], invitation.token, rank, rank % hosts);
	return ranks_assemble(&ranks, error);
}

TEST(ranks_are_numbered_host_by_host_and_a_stranger_is_dropped)
{
	assert_true(assemble(120, 40, NULL));
	assert_int_equal(ranks.hosts, 40);
	assert_int_equal(ranks.ranks_per_host, 3);
	assert_string_equal(ranks_host(&ranks, 0)->hostname, "cn000");
	for (unsigned int i = 0; i < 120; i++)
		assert_int_equal(ranks.members[i]->rank, i / 3 + i % 3 * 40);
}

TEST(one_host_or_uneven_hosts_are_refused)
{
	GError *error = NULL;

	assert_false(assemble(3, 1, &error));
	assert_has(error->message, "needs two hosts");
	g_clear_error(&error);
	assert_false(assemble(5, 2, &error));
	assert_has(error->message, "cn000 has 3 of the ranks, and cn001 has 2");
	assert_int_equal(error->code, STORM_EXIT_INPUT);
}

TEST(a_death_a_failure_and_the_time_limit_end_the_wait)
{
	GError *error = NULL;

	assert_true(assemble(4, 4, NULL));
	for (unsigned int i = 1; i < 4; i++)
		ranks_ask(&ranks, ranks.members[i], LOAD_GO, NULL, 0);
	ranks.until_ns = 0;
	assert_false(ranks_gather(&ranks, &error));
	assert_has(error->message, "3 of the ranks are not done, on cn[001-003]");
	g_clear_error(&error);

	ranks.until_ns = G_MAXINT64;
	link_send(&links[2], LOAD_FAILED, "no QP", sizeof("no QP"));
	assert_false(ranks_gather(&ranks, &error));
	assert_string_equal(error->message, "rank 2 on cn002: no QP");
	g_clear_error(&error);

	link_close(&links[0]);
	assert_false(ranks_gather(&ranks, &error));
	assert_has(error->message, "rank 0 on cn000 has died");
	assert_int_equal(error->code, STORM_EXIT_BROKEN);
}

static void *say_hello_late(G_GNUC_UNUSED void *data)
{
	g_usleep(G_USEC_PER_SEC / 4);
	say_hello(&links[0], invitation.token, 0, 0);
	return NULL;
}

/* Rank 1 is a real one, on the loopback address, where there is no RDMA port. */
TEST(a_rank_without_a_port_ends_the_job_only_when_all_ranks_can_be_told)
{
	g_autoptr(GError) error = NULL;
	GThread *late;
	pid_t child;
	int status;

	open_lead(2);
	fflush(NULL);
	child = fork();
	if (!child)
		rank_run(&invitation, 1);
	late = g_thread_new("late", say_hello_late, NULL);
	if (ranks_assemble(&ranks, &error)) {
		ranks_ask(&ranks, ranks.members[1], LOAD_INSPECT, NULL, 0);
		ranks_gather(&ranks, &error);
	}
	ranks_dismiss(&ranks, STORM_EXIT_BROKEN);
	g_thread_join(late);
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(WEXITSTATUS(status), STORM_EXIT_BROKEN);
	assert_has(error->message, "is on no active InfiniBand or RoCE port");
	assert_int_equal(link_receive(&links[0], sizeof(status)), LINK_MESSAGE);
	assert_int_equal(links[0].header.type, LOAD_BYE);
}

static struct cm_host *new_host(int timeout_exp)
{
	struct cm_host *host = cm_host_new();

	cm_host_add_port(host, "mlx5_0", 1)->has_counters = true;
	host->module = MODULE_STOCK;
	host->max_backlog = 128;
	host->consumer_timeout_exp = timeout_exp;
	return host;
}

static uint64_t *count_of(struct cm_host *host, enum cm_group group, enum cm_message message)
{
	return &((struct cm_port *)host->ports->pdata[0])->count[group][message];
}

static bool plan_for(struct real_run *run, const char *text, unsigned int hosts, char **notes,
		     GError **error)
{
	struct scenario *scenario = scenario_parse(text, "s.ini", NULL);
	GPtrArray *list = g_ptr_array_new();

	*run = (struct real_run){
		.job = { topology_fat_tree(hosts, NULL), g_new(struct cm_host *, hosts), 1 },
		.paces = g_new0(struct load_pace, hosts),
	};
	for (unsigned int i = 0; i < hosts; i++)
		run->job.hosts[i] = new_host(i == 2 ? 22 : 20);
	assert_true(fit_scenario(scenario, list, NULL));
	run->plan = fit_plan(scenario, &run->job, 1, list, error);
	g_ptr_array_add(list, NULL);
	*notes = g_strjoinv("\n", (char **)list->pdata);
	if (run->plan)
		merge_begin(run);
	return run->plan;
}

TEST(each_key_that_the_hosts_overrule_is_named)
{
	GError *error = NULL;
	struct real_run run;
	char *notes;

	assert_true(plan_for(&run, "[fabric]\nhosts = 99\ntopology = none.txt\n[hosts]\n"
			     "accept_time = 1s\nmodule = patched\n[expect]\nqueues.peak = 1\n", 3,
			     &notes, NULL));
	assert_has(notes, "s.ini:2: hosts is 3");
	assert_has(notes, "s.ini:3: topology is for the simulator");
	assert_has(notes, "s.ini:6: module is for the simulator");
	assert_has(notes, "s.ini:8: queues.peak is not checked");
	assert_has(notes, "only with listener = user");
	assert_has(notes, "max_backlog is under the scenario's backlog on node0");
	assert_int_equal(run.plan->hosts[0].module, STORM_STOCK);

	assert_true(plan_for(&run, "[job]\nresponse_timeout = 20\n[hosts]\nbacklog = 8\n", 2, &notes,
			     NULL));
	assert_string_equal(notes, "");
	assert_false(plan_for(&run, "[job]\nresponse_timeout = 20\n", 3, &notes, &error));
	assert_has(error->message, "s.ini:2: response_timeout is 20, but node2 uses 22");
}

#define NVME "[service nvme]\nport = 4420\nservers = 0\n"

TEST(a_service_runs_if_real_ranks_can_play_it)
{
	static const char *const refused[][2] = {
		{ NVME "[service b]\nport = 1-2\nservers = 0", "3 ports, and has 1. Use srun --ntasks-per-node 3" },
		{ NVME "[job]\nranks_per_host = 4", "job's ranks, and has 1. Use srun --ntasks-per-node 5" },
		{ NVME "response_timeout = 22", "s.ini:4: response_timeout is 22, but node0 uses 20" },
		{ NVME "listener = kernel\naccept_time = 1ms", "s.ini:4: only the simulator can make nvme slow" },
		{ NVME "listener = kernel\n[script]\nat 0 = stall hosts 0 service nvme for 1s",
		  "s.ini:4: only the simulator can make nvme slow" },
	};
	struct real_run run;
	char *notes;

	assert_true(plan_for(&run, NVME "listener = kernel\nbacklog = 8", 3, &notes, NULL));
	assert_string_equal(notes, "");
	assert_int_equal(run.plan->job.ranks_per_host, 1);
	assert_int_equal(run.plan->n_requests, 2);
	assert_int_equal(plan_role(run.plan, 0).listener, STORM_LISTENER_USER);
	for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
		g_autoptr(GError) error = NULL;

		assert_false(plan_for(&run, refused[i][0], 2, &notes, &error));
		assert_has(error->message, refused[i][1]);
	}
}

TEST(a_connection_is_up_only_if_its_listener_saw_the_last_attempt_come_up)
{
	struct load_fact facts[] = {
		{ 0, { 0, 1 }, FACT_TAKEN }, { 0, { 1, 1 }, FACT_UP }, { 0, { 0, 1 }, FACT_UP },
		{ 0, { 1, 1 }, FACT_TAKEN }, { 0, { 0, 1 }, FACT_TAKEN }, { 0, { 1, 2 }, FACT_TAKEN },
	};
	struct storm_outcome *outcomes;
	struct real_run run;
	char *notes;

	plan_for(&run, "", 3, &notes, NULL);
	outcomes = run.raw->outcomes;
	outcomes[0] = (struct storm_outcome){ .status = STORM_HALF_OPEN, .attempts = 1 };
	outcomes[1] = (struct storm_outcome){ .status = STORM_HALF_OPEN, .attempts = 2 };
	merge_facts(&run, facts, G_N_ELEMENTS(facts));
	assert_int_equal(outcomes[0].status, STORM_ESTABLISHED);
	assert_int_equal(outcomes[0].ghosts, 1);
	assert_int_equal(outcomes[1].status, STORM_HALF_OPEN);
	assert_int_equal(outcomes[1].ghosts, 0);
}

TEST(requests_that_came_as_new_again_and_again_show_a_full_backlog)
{
	struct cm_host *after[] = { new_host(20), new_host(20) };
	struct real_run run;
	char *notes;

	plan_for(&run, "", 2, &notes, NULL);
	run.raw->outcomes[0] = (struct storm_outcome){ .cause = STORM_CAUSE_REQ_TIMEOUT, .attempts = 1 };
	*count_of(run.job.hosts[1], CM_SENT, CM_REQ) = 1000;
	*count_of(after[1], CM_SENT, CM_REQ) = 1016;
	*count_of(after[0], CM_RECEIVED, CM_REQ) = 16;
	run.after = after;
	merge_counters(&run);
	assert_int_equal(run.raw->mads[CM_REQ], 16);
	assert_int_equal(loss_main(run.plan, run.job.topology, run.raw).cause, CAUSE_BACKLOG);
}

TEST(the_measured_lines_are_a_scenario_in_which_a_slow_host_stands_out)
{
	struct scenario *scenario;
	struct real_run run;
	char *notes;

	plan_for(&run, "", 5, &notes, NULL);
	for (unsigned int host = 0; host < 5; host++) {
		run.paces[host] = (struct load_pace){ 200000, host == 3 ? 900 : 50000 + host };
		for (int64_t ns = 1000; ns <= 100000; ns += 1000)
			g_array_append_vals(run.accept_ns[host], &(int64_t){ host == 1 ? 10 * ns : ns }, 1);
	}
	scenario = scenario_parse(measured_lines(&run), "measured", NULL);
	assert_string_equal(scenario_text(scenario),
			    "[fabric]\nsa_service_time = 40us\n\n"
			    "[hosts all]\naccept_time = lognormal 50us p99 99us\nmad_rate = 50001\n\n"
			    "[hosts 1]\naccept_time = lognormal 500us p99 990us\n\n"
			    "[hosts 3]\nmad_rate = 900\n");
}

TEST(host_lists_fold_as_in_slurm)
{
	static const char *const cases[][2] = {
		{ "cn003 gpu07 cn001 cn002 cn002 cn010", "cn[001-003,010],gpu07" },
		{ "n10 n9 n8 login", "login,n[8-10]" },
		{ "n09 n10 n1", "n[09,1,10]" },
		{ "r1n1 r1n2 r2n1 a a1", "a,a1,r1n[1-2],r2n1" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(GPtrArray) names = g_ptr_array_new();

		for (char **name = g_strsplit(cases[i][0], " ", -1); *name; name++)
			g_ptr_array_add(names, *name);
		assert_string_equal(hostlist_fold(names), cases[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ranks_are_numbered_host_by_host_and_a_stranger_is_dropped),
		cmocka_unit_test(one_host_or_uneven_hosts_are_refused),
		cmocka_unit_test(a_death_a_failure_and_the_time_limit_end_the_wait),
		cmocka_unit_test(a_rank_without_a_port_ends_the_job_only_when_all_ranks_can_be_told),
		cmocka_unit_test(each_key_that_the_hosts_overrule_is_named),
		cmocka_unit_test(a_service_runs_if_real_ranks_can_play_it),
		cmocka_unit_test(a_connection_is_up_only_if_its_listener_saw_the_last_attempt_come_up),
		cmocka_unit_test(requests_that_came_as_new_again_and_again_show_a_full_backlog),
		cmocka_unit_test(the_measured_lines_are_a_scenario_in_which_a_slow_host_stands_out),
		cmocka_unit_test(host_lists_fold_as_in_slurm),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
