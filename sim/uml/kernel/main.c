// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The director: takes a storm from cmstorm, runs it, and reports. */
#include <linux/debug_locks.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/swap.h>

#include "uml.h"

/* All reports fit in the socket, which nobody reads while OpenSM routes. */
#define PROGRESS_REPORTS 100
#define PROGRESS_HOSTS 64
#define FULL_MEMORY_SHARE 32

static void *read_array(size_t count, size_t size)
{
	void *array = storm_array(count, size);

	link_read(array, count * size);
	return array;
}

static void read_requests(void)
{
	struct rank *rank;
	u32 i;

	storm.requests = read_array(storm.setup.n_requests, sizeof(*storm.requests));
	storm.states = storm_array(storm.setup.n_requests, sizeof(*storm.states));
	storm.outcomes = storm_array(storm.setup.n_requests, sizeof(*storm.outcomes));
	for (i = 0; i < storm.setup.n_requests; i++) {
		storm.ranks[storm.requests[i].to].listens = true;
		rank = &storm.ranks[storm.requests[i].from];
		if (!rank->end_request)
			rank->first_request = i;
		rank->end_request = i + 1;
		storm.outcomes[i] = STORM_OUTCOME_UNTRIED;
	}
}

static void read_variants(void)
{
	u32 i, size;

	for (i = 0; i < storm.setup.n_variants; i++) {
		char *image;

		link_read(&size, sizeof(size));
		image = read_array(size, 1);
		host_store_variant(i, image, size);
		kvfree(image);
	}
}

static void assemble(void)
{
	const struct storm_setup *setup = &storm.setup;
	u32 report_every = max_t(u32, PROGRESS_HOSTS, setup->n_hosts / PROGRESS_REPORTS);
	struct host *host;

	storm.services = read_array(setup->n_services, sizeof(*storm.services));
	storm.hosts = storm_array(setup->n_hosts, sizeof(*storm.hosts));
	storm.ranks = storm_array((size_t)setup->n_hosts * setup->job.ranks_per_host,
				  sizeof(*storm.ranks));
	for_each_host(host) {
		link_read(&host->port, sizeof(host->port));
		link_read(&host->config, sizeof(host->config));
		host_init(host, host - storm.hosts);
	}
	read_requests();
	storm.events = read_array(setup->n_events, sizeof(*storm.events));
	read_variants();

	wire_start();
	sample_start();
	for_each_host(host) {
		host_boot(host);
		if (++storm.loaded % report_every == 0) {
			link_begin(STORM_PROGRESS, 0);
			link_flush();
		}
	}
	wire_connect();
}

/* Does the next thing that takes no time. Returns false if there is none. */
static bool step(void)
{
	bool rang = false;

	wire_exchange();
	if (wire_deliver() || conn_reap())
		return true;
	while (!wire_crowded() && storm_timer_fire_next())
		rang = true;
	return rang;
}

static void run(void)
{
	const struct rank *end = host_ranks(&storm.hosts[storm.setup.n_hosts - 1]) +
				 storm.setup.job.ranks_per_host;
	struct rank *rank;

	clock_start();
	script_start();
	for (rank = storm.ranks; rank < end; rank++)
		active_start(rank);

	for (;;) {
		while (step())
			clock_settle();
		sample_take();
		if (!timers_left() && !storm.mads_held && !storm.awaiting)
			break;
		clock_sleep();
	}

	for (rank = storm.ranks; rank < end; rank++)
		if (rank->in_flight)
			storm_die("host %u: ib_cm never ended %u requests", rank->host->index,
				  rank->in_flight);
}

/* KASAN and WARN() panic by themselves. These only leave a mark. */
static void check_health(void)
{
	if (test_taint(TAINT_WARN) || (IS_ENABLED(CONFIG_LOCKDEP) && !debug_locks))
		storm_die("the kernel has reported a fault");
}

static void offer_files(bool after)
{
	struct host *host;

	if (storm.setup.inspect)
		for_each_host(host)
			host_offer_files(host, after);
}

static void report(void)
{
	struct host *host;

	for_each_host(host)
		host_read_counters(host);
	check_health();

	link_begin(STORM_DONE, 0);
	link_write(&storm.totals, sizeof(storm.totals));
	link_write(storm.outcomes, storm.setup.n_requests * sizeof(*storm.outcomes));
	for_each_host(host)
		link_write(&host->stats, sizeof(host->stats));
	link_flush();
}

static void dismantle(void)
{
	struct host *host;

	for_each_host(host) {
		host->silent = true;
		host_unload(host);
		host_unplug(host);
	}
	script_stop();
	sample_stop();
	wire_stop();
	kvfree(storm.services);
	kvfree(storm.hosts);
	kvfree(storm.ranks);
	kvfree(storm.requests);
	kvfree(storm.states);
	kvfree(storm.outcomes);
	kvfree(storm.events);
	storm = (struct storm){};
	check_health();
}

static int direct(void *unused)
{
	for (;;) {
		link_begin(STORM_READY, 0);
		link_read(&storm.setup, sizeof(storm.setup));
		if (!storm.setup.n_hosts) {
			if (command_run("finish"))
				storm_die("kmemleak has found a leak");
			continue;
		}
		assemble();
		offer_files(false);
		run();
		offer_files(true);
		report();
		/*
		 * Otherwise cmstorm ends the guest. Wait for that in link_read(): an idle guest's
		 * time races on, and it would call itself stuck before a busy cmstorm has read all.
		 */
		if (storm.setup.dismantle)
			dismantle();
	}
}

/* Nothing here can be reclaimed. The kernel would try for ever, and never call it a failure. */
static unsigned long reclaim_begins(struct shrinker *shrinker, struct shrink_control *control)
{
	if (nr_free_pages() < totalram_pages() / FULL_MEMORY_SHARE)
		storm_die("the guest is out of memory");
	return 0;
}

static int __init cmstorm_init(void)
{
	struct shrinker *shrinker = storm_need(shrinker_alloc(0, "cmstorm"));

	shrinker->count_objects = reclaim_begins;
	shrinker_register(shrinker);
	link_init();
	clock_init();
	return command_init() ?: PTR_ERR_OR_ZERO(kthread_run(direct, NULL, "cmstorm"));
}
module_init(cmstorm_init);

MODULE_DESCRIPTION("Hosts, HCAs and ranks for cmstorm");
MODULE_LICENSE("Dual BSD/GPL");
