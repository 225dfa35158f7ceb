/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The search for the cheapest settings that fix a storm, and what they cost. */
#ifndef CMSTORM_TUNING_H
#define CMSTORM_TUNING_H

#include "advice/fix.h"
#include "advice/storm/loss.h"
#include "base/numbers.h"
#include "engine/storm/runner.h"
#include "engine/storm/storm.h"
#include "report/html.h"

/* @values has 0 for each knob that is left alone. All 0 is stock. */
struct tune_setting {
	bool module;
	unsigned int values[FIXES];
};

enum tune_answer {
	TUNE_STOCK,	/* nothing needs to be fixed */
	TUNE_DEFAULTS,	/* the module as it comes is a fix */
	TUNE_SETTINGS,	/* the module with settings is */
	TUNE_NO_MODULE,	/* only settings of the stock kernel are worth having */
	TUNE_NO_MARGIN,	/* a setting holds, but none in the slower storm */
	TUNE_HOPELESS,
	TUNE_TOO_SLOW,	/* a setting holds, but none meets the goal */
	TUNE_OUT_OF_REACH,	/* the accepts alone miss the goal; nothing was tried */
};

enum tune_peer {
	TUNE_PEER_DEAD,		/* before the first request */
	TUNE_PEER_DIES,		/* after its first chance to send an MRA */
	TUNE_PEER_HANGS,	/* its CM lives, and its listener never answers */
	TUNE_STORAGE,		/* the longest of those three waits, for a failover service */
	TUNE_STORAGE_STOCK_CLIENT,
	TUNE_PEERS
};

/* The job, and then each service. */
#define TUNE_PARTS (1 + STORM_MAX_SERVICES)

/* A listener, and what its accepts add up to. */
struct tune_load {
	unsigned int rank;
	unsigned int requests;
	double accepts_ns;
};

/**
 * struct tune_attempt - a setting, and how the storm fared under it
 * @setting: the setting
 * @lost: in the first run that lost any; 0 if the setting holds
 * @only_slowed: that run was the slower storm
 * @time_s: if it holds, the mean over the seeds
 * @busy_s: likewise, the time for which anything waited
 * @part_s: likewise, when the job and each service had their last answer, if there are several
 * @longest_s: the longest time under any seed
 * @result: of the run that lost connections, unless that was a slowed one; else of the first seed
 * @loss: the main cause of the lost connections
 * @cost_s: once measured, how long a client waits for each kind of peer
 */
struct tune_attempt {
	struct tune_setting setting;
	double lost;
	bool only_slowed;
	double time_s;
	double busy_s;
	double part_s[TUNE_PARTS];
	double longest_s;
	struct result *result;
	struct loss loss;
	double cost_s[TUNE_PEERS];
};

/**
 * struct tuning - a search, and what it found
 * @scenario: the storm
 * @options: how to run it
 * @margin: how many times slower the hosts may be than the scenario says
 * @clients_only: only the clients can be changed
 * @no_module: none gets the module
 * @failover_limit_s: the longest that storage may take to fail over, or 0
 * @goal_s: the longest that the storm may take, or 0
 * @storm: the scenario's, which is not run
 * @runner: where the trials run
 * @probe_runner: where the costs are measured
 * @changeable: for each host, whether it gets the module and its settings
 * @n_changeable: how many do
 * @seeds: how many seeds each setting has to hold under
 * @listener: the rank that stands for the storm's programs, where their costs are measured
 * @has_program: not all of its listeners are failover services
 * @storage: unsigned int; the busiest rank of each failover service, the busiest of all first
 * @most_requests: the most that one host gets
 * @load: the listener whose accepts take longest
 * @several: the storm has several parts (the job and services), which can hold each other up
 * @least_timeout: of the response timeouts that its clients ask for
 * @most_timeout: likewise
 * @least_retries: and of their retries
 * @backlog: a backlog with room for all requests; 0 if no backlog is too small
 * @own_backlog: the least backlog that is too small, if the program chose it; or 0
 * @ring: the least ring that can overflow, or 0
 * @services: the scenario's own failover_services, as an option; or NULL
 * @quick_teardown: where disconnections time out on stock, the storm under QUICK_TEARDOWN
 * @attempts: struct tune_attempt; the first is stock
 * @fixes: the attempts that fix the storm, the cheapest first
 * @over_limit: the cheapest attempt that fixes the storm but breaks @failover_limit_s; or NULL
 * @answer: what was found
 * @fastest: the fastest attempt that loses nothing, or NULL. A fix may not be much slower.
 * @chosen: the attempt that the answer is about; NULL for TUNE_OUT_OF_REACH
 * @error: the first failure, after which nothing more runs
 */
struct tuning {
	const struct scenario *scenario;
	struct storm_options options;
	double margin;
	bool clients_only;
	bool no_module;
	double failover_limit_s;
	double goal_s;

	struct storm *storm;
	struct runner *runner;
	struct runner *probe_runner;
	bool *changeable;
	unsigned int n_changeable;
	unsigned int seeds;
	unsigned int listener;
	bool has_program;
	GArray *storage;
	unsigned int most_requests;
	struct tune_load load;
	bool several;
	unsigned int least_timeout;
	unsigned int most_timeout;
	unsigned int least_retries;
	unsigned int backlog;
	unsigned int own_backlog;
	unsigned int ring;

	char *services;
	struct storm *quick_teardown;
	GPtrArray *attempts;
	GPtrArray *fixes;
	const struct tune_attempt *over_limit;
	enum tune_answer answer;
	const struct tune_attempt *fastest;
	const struct tune_attempt *chosen;
	GError *error;
};

static inline struct tune_attempt *tune_stock(const struct tuning *tuning)
{
	return tuning->attempts->pdata[0];
}

/* Whether a fix raises a backlog that the program has chosen, which no sysctl can do. */
static inline bool tune_needs_program(const struct tuning *tuning, const struct tune_setting *setting)
{
	return tuning->own_backlog && setting->values[FIX_BACKLOG];
}

/* survey.c: fills in the members from @storm to @services. False, with @error set, on bad input. */
bool tune_survey(struct tuning *tuning, GError **error);
void tune_clear(struct tuning *tuning);

/* "NAME=VALUE NAME=VALUE" for the module's knobs that are not 0, for g_free(). */
char *tune_options(const struct tuning *tuning, const struct tune_setting *setting);

/* Whether a setting of the stock kernel changes a host. */
bool tune_changes(const struct tuning *tuning, const struct tune_setting *setting, unsigned int host);

/* The storm under a setting and the nth seed, not yet run; NULL once anything has failed. */
struct storm *tune_prepare(struct tuning *tuning, const struct tune_setting *setting,
			   unsigned int nth_seed);

/* Tries a setting under every seed, with the margin and without. The tuning owns the result. */
struct tune_attempt *tune_attempt(struct tuning *tuning, struct tune_setting setting);

/* goal.c */
struct tune_load tune_heaviest_load(const struct plan *plan);

/* The most requests, or else the longest mean accept, with which @load's accepts end by the goal. */
unsigned int tune_most_connections(const struct tuning *tuning);
double tune_longest_accept_s(const struct tuning *tuning);

/* cost.c */

/* The response timeout that the hosts' storage asks for. */
unsigned int tune_storage_timeout(const struct tuning *tuning);

/* The longest that storage takes to fail over under an attempt whose cost is known. */
double tune_failover_s(const struct tuning *tuning, const struct tune_attempt *attempt);

/* Fills in an attempt's @cost_s. */
void tune_measure_cost(struct tuning *tuning, struct tune_attempt *attempt);

/* search.c: fills in the members from @attempts on. False, with @error set, if it could not. */
bool tune_search(struct tuning *tuning, GError **error);

/* The first part that takes much longer under @attempt than under @other, or -1. */
int tune_slow_part(const struct tune_attempt *attempt, const struct tune_attempt *other);

/* words.c. Each returns text for g_free(). */
char *tune_summary(const struct tuning *tuning);
char *tune_say_fix(const struct tuning *tuning, const struct tune_attempt *fix);
char *tune_say_cost(const struct tuning *tuning, const struct tune_attempt *fix);
char *tune_say_hosts(const struct tuning *tuning, const struct tune_attempt *fix);

/* A fix's lines, as a new array of struct fix_line. */
GArray *tune_lines(const struct tuning *tuning, const struct tune_attempt *fix);

/* output.c */
void tune_print(const struct tuning *tuning, bool as_json);
bool tune_report(struct tuning *tuning, struct page *page, GError **error);

#endif /* CMSTORM_TUNING_H */
