// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A result's figures, from an outcome made by hand; and [expect] against them. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef expect_check /* cmocka has a macro of that name */

#include "base/value.h"
#include "input/scenario/expect.h"
#include "model/result_fields.h"

#define TEST(name) static void name(void **state)
#define REQUESTS 104

/* Connection i is requested at 1 s and takes i + 1 s; then come four that are lost. */
static void fill(struct storm_request *requests, struct storm_outcome *outcomes)
{
	for (unsigned int i = 0; i < REQUESTS; i++) {
		long long end_ns = (i + 2) * NS_PER_S;

		requests[i] = (struct storm_request){ .accept_ns = NS_PER_S / 2, .from = 4, .to = i % 2 };
		outcomes[i] = (struct storm_outcome){ .begun_ns = NS_PER_S, .answered_ns = end_ns,
						.up_ns = end_ns, .closed_ns = STORM_NEVER,
						.attempts = 1, .status = STORM_ESTABLISHED };
	}
	outcomes[100].status = STORM_HALF_OPEN;
	outcomes[100].ghosts = 3;
	outcomes[101].status = STORM_REJECTED;
	outcomes[101].rej_reason = 10;
	outcomes[101].attempts = 3;
	outcomes[102].status = STORM_FAILED;
	outcomes[102].cause = STORM_CAUSE_PATH;
	outcomes[103].status = STORM_FAILED;
	outcomes[103].cause = STORM_CAUSE_REQ_TIMEOUT;
	outcomes[103].rej_reason = 5000;
	requests[103].to = 2;
	outcomes[0].closed_ns = 201 * NS_PER_S;
	outcomes[1].closed_ns = 230 * NS_PER_S;
	outcomes[1].dreq_timed_out = true;
}

static int make_result(void **state)
{
	struct storm_host hosts[3] = { { .lanes = 1 }, { .lanes = 1 }, { .lanes = 1 } };
	struct storm_event event = { .at_ns = 200 * NS_PER_S, .action = STORM_DISCONNECT };
	struct storm_host_stats stats[3] = {
		{ .peak_queue = 7, .counters = { [PENDING_PEAK] = 5, [PENDING_MRA_SENT] = 5 } },
		{ .peak_queue = 9, .counters = { [PENDING_PEAK] = 6, [PENDING_MRA_SENT] = 6 } },
	};
	struct storm_request requests[REQUESTS];
	struct storm_outcome outcomes[REQUESTS];
	const struct plan plan = { .job.ranks_per_host = 2,
				   .hosts = hosts,
				   .n_hosts = 3,
				   .requests = requests,
				   .n_requests = REQUESTS,
				   .events = &event,
				   .n_events = 1 };
	const struct raw_result raw = { .outcomes = outcomes, .hosts = stats,
					 .mads = { 1, 2, 4, 8, 16, 32, 64, 128, 256 } };
	struct topology *topology = topology_fat_tree(3, NULL);

	fill(requests, outcomes);
	*state = result_new(&plan, &raw, topology, FABRIC_TABLES, "minhop");
	topology_free(topology);
	return 0;
}

static int free_result(void **state)
{
	result_free(*state);
	return 0;
}

TEST(figures_are_right)
{
	static const struct {
		const char *path;
		double value;
	} figures[] = {
		{ "connections.established", 100 }, { "connections.failed", 2 },
		{ "connections.half_open", 1 }, { "connections.rejected", 1 },
		{ "connections.ghost", 3 }, { "connections.redials", 2 }, { "time_s", 105 },
		{ "mads.drep", 64 }, { "mads.total", 127 }, { "sidr.rep", 256 },
		{ "connect_time_s.min", 1 }, { "connect_time_s.p50", 50 },
		{ "connect_time_s.p99", 99 }, { "connect_time_s.max", 100 },
		{ "accept_limit_s", 26 }, { "failures.path", 1 }, { "failures.req_timeout", 1 },
		{ "rej_reasons.stale_connection", 1 }, { "rej_reasons.other", 1 },
		{ "teardown.closed", 1 }, { "teardown.timed_out", 1 }, { "teardown.time_s", 30 },
		{ "queues.peak", 9 }, { "cm_pending.peak", 6 }, { "cm_pending.mra_sent", 11 },
		{ "worst_hosts.0.host", 0 }, { "worst_hosts.0.lost", 2 },
		{ "worst_hosts.1.peak_queue", 9 },
	};
	const struct result *result = *state;

	for (unsigned int i = 0; i < G_N_ELEMENTS(figures); i++) {
		double value = result_figure(result, result_field_find(figures[i].path, NULL));

		if (value != figures[i].value)
			fail_msg("%s is %g", figures[i].path, value);
	}
	assert_true(isnan(result->all_connected_s));
	assert_int_equal(result->n_worst_hosts, 2);
}

TEST(json_gives_every_field_back)
{
	json_auto_t *json = result_json(*state);
	struct result *read = result_from_json(json);

	for_each_result_field(field) {
		json_auto_t *written = result_field_json(*state, field);
		json_auto_t *again = result_field_json(read, field);

		if (!json_equal(written, again))
			fail_msg("%s has changed", field->path);
	}
	assert_int_equal(read->n_worst_hosts, 2);
	result_free(read);
}

/* How many of the lines fail, or -1 if they are refused. */
static int failures(const struct result *result, const char *lines)
{
	g_autofree char *text = g_strconcat("[expect]\n", lines, NULL);
	struct scenario *scenario = scenario_parse(text, "s.ini", NULL);
	int failed = expect_validate(scenario, NULL) ? (int)expect_check(scenario, result, NULL) :
						       -1;

	scenario_free(scenario);
	return failed;
}

TEST(expectations_hold_up_to_their_ends)
{
	assert_int_equal(failures(*state, "time_s=105\ntime_s=<= 105\ntime_s=>=105\n"
				  "time_s=105..106\ntime_s=104.5 .. 105\ntime_s=< 105.1"), 0);
	assert_int_equal(failures(*state, "time_s=104\ntime_s=< 105\ntime_s=> 105\n"
				  "time_s=0..104.9\ntime_s=never"), 5);
	assert_int_equal(failures(*state, "all_connected_s=never\nfabric.carriage=tables"), 0);
	assert_int_equal(failures(*state, "all_connected_s=>= 0\nfabric.carriage=ibsim\n"
				  "worst_hosts.4.lost=0"), 3);
}

TEST(bad_expectations_are_refused)
{
	static const char *const bad[] = {
		"mads=1", "mads.rq=1", "worst_hosts.5.lost=1", "time_s=120s", "time_s=2..1",
		"time_s=1..", "time_s=<> 1", "time_s==> 1", "time_s=nan", "mads.req=1,000",
	};

	for (unsigned int i = 0; i < G_N_ELEMENTS(bad); i++)
		if (failures(*state, bad[i]) != -1)
			fail_msg("took %s", bad[i]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(figures_are_right),
		cmocka_unit_test(json_gives_every_field_back),
		cmocka_unit_test(expectations_hold_up_to_their_ends),
		cmocka_unit_test(bad_expectations_are_refused),
	};

	return cmocka_run_group_tests(tests, make_result, free_result);
}
