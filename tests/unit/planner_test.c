// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* From a scenario's text to its plan: patterns, hosts, draws and the script. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "input/scenario/planner.h"

#define TEST(name) static void name(G_GNUC_UNUSED void **state)
#define MS 1000000LL

static struct plan *plan;
static GPtrArray *notes;
static uint64_t admitted;

static bool admit(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const struct plan *outline,
		  uint64_t requests, G_GNUC_UNUSED GError **error)
{
	admitted = requests;
	return true;
}

static void try_plan(const char *text, uint64_t seed, GError **error)
{
	struct scenario *scenario = scenario_parse(text, "s.ini", error);
	struct topology *topology = scenario ? planner_topology(scenario, error) : NULL;
	const struct planner planner = { scenario, topology, seed, notes, .admit = admit };

	g_ptr_array_set_size(notes, 0);
	g_clear_pointer(&plan, plan_free);
	if (topology)
		plan = planner_plan(&planner, error);
	g_clear_pointer(&topology, topology_free);
	scenario_free(scenario);
}

static void make_plan(const char *text, uint64_t seed)
{
	g_autoptr(GError) error = NULL;

	try_plan(text, seed, &error);
	if (error)
		fail_msg("%s", error->message);
	assert_int_equal(plan->n_requests, admitted);
}

static void plan_job(unsigned int hosts, unsigned int per_host, const char *pattern)
{
	g_autofree char *text =
		g_strdup_printf("[fabric]\nhosts=%u\n[job]\nranks_per_host=%u\npattern=%s", hosts,
				per_host, pattern);

	make_plan(text, 1);
}

static void assert_requests(const char *expected)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (unsigned int i = 0; i < plan->n_requests; i++)
		g_string_append_printf(text, "%s%u>%u", i ? " " : "", plan->requests[i].from,
				       plan->requests[i].to);
	assert_string_equal(text->str, expected);
}

TEST(patterns_pair_the_right_ranks)
{
	plan_job(3, 2, "incast");
	assert_requests("2>0 3>0 4>0 5>0");
	plan_job(2, 2, "mesh");
	assert_requests("2>0 2>1 3>0 3>1");
	plan_job(4, 1, "ring");
	assert_requests("1>0 2>1 3>2 3>0");
	plan_job(2, 1, "ring");
	assert_requests("1>0");
	plan_job(3, 2, "ring");
	assert_requests("2>1 4>3 5>0");
	plan_job(8, 1, "tree");
	assert_requests("1>0 2>0 3>2 4>0 5>4 6>4 7>6");
	plan_job(6, 1, "butterfly");
	assert_requests("1>0 2>0 3>2 3>1 4>0 5>4 5>1");
	plan_job(3, 2, "client-server\nservers=2");
	assert_requests("4>0 4>2 5>0 5>2");
	plan_job(3, 1, "incast\ndial=both");
	assert_requests("0>1 0>2 1>0 2>0");
}

TEST(a_halo_gives_each_rank_six_neighbours)
{
	unsigned int neighbours[60] = {};

	plan_job(60, 1, "halo3d");
	for (unsigned int i = 0; i < plan->n_requests; i++) {
		neighbours[plan->requests[i].from]++;
		neighbours[plan->requests[i].to]++;
	}
	for (unsigned int rank = 0; rank < 60; rank++)
		assert_int_equal(neighbours[rank], 6);
	plan_job(7, 1, "halo3d");
	assert_int_equal(plan->n_requests, 7);
}

TEST(sections_merge_key_by_key)
{
	make_plan("[fabric]\nhosts=4\n[hosts 0-2]\nlanes=2\nbacklog=9\n[hosts 2]\nlanes=3\n"
		  "[hosts]\nlanes=8\noptions=options ib_cm Auto-MRA=off max_timeout=17s\n"
		  "[hosts 1]\nmodule=stock\n[hosts 3]\noptions=\n", 1);
	assert_int_equal(plan->hosts[0].lanes, 2);
	assert_int_equal(plan->hosts[2].lanes, 3);
	assert_int_equal(plan->hosts[2].backlog, 9);
	assert_int_equal(plan->hosts[3].lanes, 8);
	assert_int_equal(plan->hosts[3].backlog, 1024);
	assert_string_equal(plan->hosts[0].options, "auto_mra=N max_timeout=17s");
	assert_string_equal(plan->hosts[1].options, "");
	assert_string_equal(plan->hosts[3].options, "");
	assert_int_equal(notes->len, 1);
	assert_string_equal(notes->pdata[0], "s.ini:10: options are ignored on a stock host");
}

/* A bit for each of 64 hosts that is stock. */
static uint64_t stock_hosts(const char *sections, uint64_t seed)
{
	g_autofree char *text =
		g_strconcat("[fabric]\nhosts=64\n", sections, "\nmodule=stock", NULL);
	uint64_t set = 0;

	make_plan(text, seed);
	for (unsigned int i = 0; i < plan->n_hosts; i++)
		set |= (uint64_t)(plan->hosts[i].module == STORM_STOCK) << i;
	return set;
}

TEST(shares_are_exact_seeded_nested_and_independent)
{
	uint64_t quarter = stock_hosts("[hosts 25%]", 1);

	assert_int_equal(__builtin_popcountll(quarter), 16);
	assert_int_equal(stock_hosts("[hosts all]\nshare=25%", 1), quarter);
	assert_int_equal(stock_hosts("[hosts 50%]", 1) & quarter, quarter);
	assert_int_not_equal(stock_hosts("[hosts 25%]", 2), quarter);
	assert_int_not_equal(stock_hosts("[hosts 25%]\nlanes=2\n[hosts 25%]", 1), quarter);
	assert_int_equal(__builtin_popcountll(stock_hosts("[hosts 0.1%]", 1)), 1);
	assert_int_equal(stock_hosts("[hosts 0%]", 1), 0);
	assert_int_equal(stock_hosts("[hosts 0-7]\nshare=50%", 1) >> 8, 0);
}

/* Of 20,000 accept times, how many in a thousand are at most @ns. */
static unsigned int per_mille_up_to(const char *spread, long long ns)
{
	g_autofree char *text = g_strconcat("[job]\nranks_per_host=20000\n[hosts]\naccept_time=",
					    spread, NULL);
	unsigned int count = 0;

	make_plan(text, 1);
	for (unsigned int i = 0; i < plan->n_requests; i++)
		count += plan->requests[i].accept_ns <= ns;
	return count / 20;
}

TEST(accept_times_follow_their_distribution)
{
	assert_int_equal(per_mille_up_to("10ms..30ms", 10 * MS - 1), 0);
	assert_in_range(per_mille_up_to("10ms..30ms", 15 * MS), 240, 260);
	assert_int_equal(per_mille_up_to("10ms..30ms", 30 * MS), 1000);
	assert_in_range(per_mille_up_to("exponential 5ms", 5 * MS), 620, 644);
	assert_in_range(per_mille_up_to("lognormal 5ms p99 2s", 5 * MS), 488, 512);
	assert_in_range(per_mille_up_to("lognormal 5ms p99 2s", 2000 * MS), 987, 992);
}

TEST(listeners_answer_in_their_shares)
{
	unsigned int counts[STORM_ANSWER_ENOMEM + 1] = {};

	make_plan("[job]\nranks_per_host=10000\n"
		  "[hosts 0]\nreject=10%\nreject_enomem=20%\nrefuse=30%", 1);
	for (unsigned int i = 0; i < plan->n_requests; i++)
		counts[plan->requests[i].answer]++;
	assert_in_range(counts[STORM_ANSWER_REJECT], 850, 1150);
	assert_in_range(counts[STORM_ANSWER_REJECT_ENOMEM], 1850, 2150);
	assert_in_range(counts[STORM_ANSWER_ENOMEM], 2850, 3150);
}

TEST(a_rank_has_one_launch_time)
{
	plan_job(16, 1, "mesh\nskew=2s");
	for (const struct storm_request *request = plan->requests + 1; request < plan->requests + 120;
	     request++) {
		assert_in_range(request->start_ns, 0, 2000 * MS);
		assert_int_equal(request->start_ns == request[-1].start_ns,
				 request->from == request[-1].from);
	}
}

TEST(the_script_is_sorted_and_keeps_the_order_of_one_time)
{
	make_plan("[fabric]\nhosts=3\n[hosts 2]\nmodule=stock\n[script]\nat 1min = crash host 1\n"
		  "at 5s = Stall Hosts 0, 2 for 1.5 s\nat 5s = set hosts 1-2 auto_mra=0 mra_lease\n"
		  "at 2min = unlink switch leaf0\nat 3min = relink switch \"leaf0\" port 2\n", 1);
	assert_int_equal(plan->n_events, 9);
	assert_int_equal(plan->events[1].action, STORM_STALL);
	assert_int_equal(plan->events[1].host, 2);
	assert_int_equal(plan->events[1].duration_ns, 1500 * MS);
	assert_string_equal(plan->events[2].text, "auto_mra=N");
	assert_string_equal(plan->events[3].text, "mra_lease=Y");
	assert_int_equal(plan->events[4].at_ns, 60000 * MS);
	assert_int_equal(plan->events[8].action, STORM_RELINK);
	assert_int_equal(plan->events[8].host, plan->events[6].host);
	assert_string_equal(notes->pdata[0], "s.ini:8: set is ignored on a stock host");
}

TEST(a_reboot_may_reuse_its_ids)
{
	make_plan("[script]\nat 1s = reboot hosts 0 for 5 s\n"
		  "at 2s = reboot hosts 1 for 5 s reusing IDs", 1);
	assert_string_equal(plan->events[0].text, "");
	assert_string_not_equal(plan->events[1].text, "");
	assert_int_equal(plan->events[1].duration_ns, 5000 * MS);
}

#define SERVICE_A "[service a]\nport = 4420-4421\nservers = 0\n"

TEST(a_service_has_a_rank_for_each_port_after_those_of_the_job)
{
	g_autoptr(GString) text = g_string_new(NULL);

	make_plan("[fabric]\nhosts = 3\n[job]\npattern = incast\n" SERVICE_A "clients = 0,2\n"
		  "connections = 2\n[service b]\nport = 987\nservers = 1-2", 1);
	plan_for_each_request(request, plan)
		g_string_append_printf(text, "%u>%u:%u ", request->from / 4, request->to / 4,
				       plan_role(plan, request->to).port);
	assert_int_equal(plan->job.ranks_per_host, 4);
	assert_string_equal(text->str,
			    "0>1:987 0>2:987 1>0:0 2>0:0 2>0:4420 2>0:4421 2>0:4420 2>0:4421 ");
}

TEST(a_service_takes_what_it_lacks_from_the_job_and_the_host)
{
	struct storm_role own, taken;

	make_plan("[job]\nredials = 3\ndeadline = 1s\ntransport = datagram\n"
		  "[hosts 0]\nlistener = user\nbacklog = 7\naccept_time = 1ms\n"
		  SERVICE_A "deadline = none\nlistener = kernel\nbacklog = 9\naccept_time = 0\n"
		  "[service b]\nport = 987\nservers = 0", 1);
	assert_int_equal(plan->n_requests, 3);
	own = plan_role(plan, plan->requests[0].to);
	taken = plan_role(plan, plan->requests[2].to);
	assert_true(own.listener == STORM_LISTENER_KERNEL && own.backlog == 9);
	assert_true(own.job->redials == 3 && !own.job->deadline_ns && !plan->requests[0].accept_ns);
	assert_true(taken.listener == STORM_LISTENER_USER && taken.backlog == 7);
	assert_true(taken.job->deadline_ns == 1000 * MS && plan->requests[2].accept_ns == MS);
	assert_false(taken.job->datagram);
}

#define RANDOM_JOB "[fabric]\nhosts = 9\n[job]\npattern = incast\nskew = 1s\n" \
	"[hosts]\naccept_time = 0..1s\n"

TEST(a_service_changes_no_draw_of_the_job)
{
	struct storm_request alone[8];

	make_plan(RANDOM_JOB, 1);
	memcpy(alone, plan->requests, sizeof(alone));
	make_plan(RANDOM_JOB SERVICE_A, 1);
	for (size_t i = 0; i < G_N_ELEMENTS(alone); i++) {
		assert_int_equal(plan->requests[3 * i].start_ns, alone[i].start_ns);
		assert_int_equal(plan->requests[3 * i].accept_ns, alone[i].accept_ns);
	}
}

TEST(what_is_not_there_is_refused_with_its_line)
{
	static const char *const cases[][2] = {
		{ "\n[hosts 1-2]", "s.ini:2: there is no host 2; the hosts are 0 to 1" },
		{ "[script]\nat 0 = crash hosts 5", "s.ini:2: there is no host 5" },
		{ "[script]\nat 0 = unlink switch 9", "s.ini:2: " },
		{ "[fabric]\nhosts = 50000", "s.ini:2: " },
		{ "[fabric]\ntopology = missing", "s.ini:2: " },
		{ "[job]\npattern = pairs", "s.ini:2: this pattern needs" },
		{ "[job]\npattern = client-server\nservers = 2",
		  "s.ini:3: 2 servers among 2 hosts" },
		{ "[hosts]\nreject = 60%\nrefuse = 41%", "s.ini: on host 0, reject" },
		{ "[job]\npattern = mesh\nranks_per_host = 65536",
		  "s.ini:3: 131072 ranks with 42" },
		{ "[job]\npattern = none", "s.ini:2: with no job and no [service NAME]" },
		{ "\n[service]", "s.ini:2: [service] needs a name" },
		{ "[service a.b]", "s.ini:1: \"a.b\" is no name for a service" },
		{ "[service 987]", "s.ini:1: \"987\" is no name for a service" },
		{ SERVICE_A "[Service A]", "s.ini:4: there is a [service A] already, at s.ini:1" },
		{ "[service a]\nservers = 0", "s.ini:1: [service a] needs the key port" },
		{ "[service a]\nport = 1", "s.ini:1: [service a] needs the key servers" },
		{ "[service a]\nport = 9-8", "s.ini:2: port: " },
		{ "[service a]\nport = 1-257", "s.ini:2: port: give 1 to 256 ports" },
		{ "[service a]\nport = 1\nservers = 4", "s.ini:3: servers: there is no host 4" },
		{ "[service a]\nport = 1\nservers = all", "s.ini:1: [service a] has no client" },
		{ SERVICE_A "clients = 0", "s.ini:1: [service a] has no client" },
		{ SERVICE_A "connections = 0", "s.ini:4: connections: " },
		{ SERVICE_A "lanes = 2", "s.ini:4: the key \"lanes\" belongs in [hosts]" },
		{ SERVICE_A "[service b]\nport = 4421\nservers = 0",
		  "s.ini:5: on host 0, port 4421 is taken by [service a]" },
		{ SERVICE_A "[job]\npattern = incast\nport = 4420",
		  "s.ini:2: on host 0, port 4420 is taken by [job]" },
		{ SERVICE_A "[script]\nat 0 = stall hosts 0 service b for 1s",
		  "s.ini:5: unknown service \"b\"" },
	};

	for (unsigned int i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(GError) error = NULL;

		try_plan(cases[i][0], 1, &error);
		assert_null(plan);
		assert_int_equal(error->code, STORM_EXIT_INPUT);
		if (!g_str_has_prefix(error->message, cases[i][1]))
			fail_msg("expected: %s\nactual:   %s", cases[i][1], error->message);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(patterns_pair_the_right_ranks),
		cmocka_unit_test(a_halo_gives_each_rank_six_neighbours),
		cmocka_unit_test(sections_merge_key_by_key),
		cmocka_unit_test(shares_are_exact_seeded_nested_and_independent),
		cmocka_unit_test(accept_times_follow_their_distribution),
		cmocka_unit_test(listeners_answer_in_their_shares),
		cmocka_unit_test(a_rank_has_one_launch_time),
		cmocka_unit_test(the_script_is_sorted_and_keeps_the_order_of_one_time),
		cmocka_unit_test(a_reboot_may_reuse_its_ids),
		cmocka_unit_test(a_service_has_a_rank_for_each_port_after_those_of_the_job),
		cmocka_unit_test(a_service_takes_what_it_lacks_from_the_job_and_the_host),
		cmocka_unit_test(a_service_changes_no_draw_of_the_job),
		cmocka_unit_test(what_is_not_there_is_refused_with_its_line),
	};

	notes = g_ptr_array_new_with_free_func(g_free);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
