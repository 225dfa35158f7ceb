// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* cmstorm run: one storm, its result, and whether [expect] held. */
#include "base/error.h"
#include "base/json.h"
#include "base/output.h"
#include "cmd/cmd.h"
#include "engine/storm/runner.h"
#include "input/scenario/expect.h"
#include "render/summary.h"
#include "report/capture.h"
#include "report/html.h"
#include "report/snapshots.h"

struct run {
	struct storm_args args;
	bool tap;
	const char *pcap_path;
	const char *page_path;
	const char *snapshots_path;
	struct capture *capture;
	struct snapshots *snapshots;
	struct page *page;
	struct storm *storm;
};

static void on_mad(void *data, const struct mad_record *record)
{
	const struct run *run = data;

	capture_add(run->capture, record);
}

static void on_host(void *data, unsigned int index, bool after, struct cm_host *host)
{
	const struct run *run = data;

	snapshots_add(run->snapshots, index, after, host);
}

/* Output files are opened only once the input is known to be good, and before the long part. */
static bool simulate(struct run *run, GError **error)
{
	const struct storm_options *options = &run->args.options;

	run->storm = storm_prepare(run->args.scenario, options, error);
	if (!run->storm)
		return false;
	storm_print_notes(run->storm);
	if (!scenario_spares(run->args.scenario, run->pcap_path, error))
		return false;
	if (output_is_same(run->pcap_path, run->page_path))
		return error_refuse(error, "--pcap and --report are both %s", run->pcap_path);
	if (run->page_path) {
		run->page =
			page_new(run->page_path, "run", run->args.scenario, options->seed, error);
		run->storm->options.log_mads = true;
		if (!run->page)
			return false;
	}
	if (run->pcap_path) {
		run->capture = capture_open(run->pcap_path, error);
		if (!run->capture)
			return false;
	}
	if (run->snapshots_path) {
		run->snapshots = snapshots_open(run->snapshots_path, run->storm, false, error);
		if (!run->snapshots)
			return false;
	}
	run->storm->options.observer = (struct guest_observer){
		.mad = run->capture ? on_mad : NULL,
		.host = run->snapshots ? on_host : NULL,
		.data = run,
	};
	return runner_run(NULL, &run->storm, 1, NULL, error);
}

static int report(const struct run *run)
{
	const struct storm *storm = run->storm;
	json_auto_t *json = expect_result_json(run->args.scenario, storm->result);

	if (run->args.json)
		json_print(stdout, json, false);
	else
		summary_print(stdout, storm->plan, storm->topology, storm->raw, storm->result);
	return expect_report(run->args.scenario, storm->result, run->args.json);
}

static int run_one(struct run *run, GError **error)
{
	int status = simulate(run, error) ? report(run) : STORM_EXIT_OK;

	capture_close(run->capture, !*error, error);
	snapshots_close(run->snapshots, !*error, *error ? NULL : error);
	if (run->page && !*error) {
		page_storm(run->page, run->storm);
		page_save(run->page, error);
	}

	storm_free(run->storm);
	page_free(run->page);
	return status;
}

int cmd_run(int argc, char **argv, GError **error)
{
	static const char summary[] =
		"       cmstorm run SCENARIO... --tap [OPTION]...\n"
		"Run a connection storm, and check its result against [expect].";
	struct run run = {};
	const struct option_entry entries[] = {
		{ "pcap", OPTION_TEXT, &run.pcap_path, "FILE",
		  .help = "write every CM message to a capture for Wireshark" },
		{ "snapshots", OPTION_TEXT, &run.snapshots_path, "DIR",
		  .help = "write each host's counters, for cmstat fleet" },
		CMD_REPORT_OPTION(&run.page_path),
		{ "tap", OPTION_FLAG, &run.tap, .help = "run each scenario as a test, and print TAP" },
		{}
	};
	g_autoptr(GPtrArray) scenarios =
		cmd_parse_many(argc, argv, summary, entries, &run.tap, &run.args, error);

	if (!scenarios)
		return STORM_EXIT_INPUT;
	run.args.scenario = scenarios->pdata[0];
	if (!run.tap)
		return run_one(&run, error);
	if (!run.args.json && !run.pcap_path && !run.page_path && !run.snapshots_path)
		return cmd_run_tap(scenarios, &run.args.options, error);
	error_refuse(error, "--tap does not go with --json, --pcap, --report or --snapshots");
	return STORM_EXIT_INPUT;
}
