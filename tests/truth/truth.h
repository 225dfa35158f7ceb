/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Holds what cmstat says of random storms against what the simulator knows of them. */
#ifndef TESTS_TRUTH_H
#define TESTS_TRUTH_H

#include "engine/storm/storm.h"

#define MOST_HOSTS 256
/* Up to so many, all hosts are on one switch. */
#define SMALL_HOSTS 16

/**
 * struct trial - one random storm
 * @seed: of its scenario and of its run
 * @text: the scenario
 * @faulty: the hosts that it gives a fault
 * @unseen: those whose snapshot, from before or after, is spoilt
 * @stray: the hosts had other traffic before the storm, and some have after it
 * @storm: the storm, once it has run
 * @repeats: for each request, how many of its REQs, REPs and DREQs were repeated
 * @hidden: for each request, whether the fabric lost one of its MADs
 * @active_ids: for each request, the communication ID of its last attempt
 * @attempts: for each request, the number of the last attempt that sent a REQ
 * @lids: the hosts'
 */
struct trial {
	unsigned int seed;
	char *text;
	bool faulty[MOST_HOSTS];
	bool unseen[MOST_HOSTS];
	bool stray;
	struct storm *storm;
	unsigned int *repeats;
	bool *hidden;
	uint32_t *active_ids;
	uint32_t *attempts;
	uint16_t lids[MOST_HOSTS];
};

/* The figures of the report. The names in main.c explain them. */
enum score {
	SCORE_LOSSY,
	SCORE_HEALTHY,
	SCORE_UNCOUNTED,
	SCORE_CULPRIT_RIGHT,
	SCORE_CULPRIT_WRONG,
	SCORE_CULPRIT_SEEN,
	SCORE_CULPRIT_MISSED,
	SCORE_ADVICE,
	SCORE_ADVICE_SAVES,
	SCORE_ADVICE_UNLUCKY,
	SCORE_ADVICE_HUNG,
	SCORE_ADVICE_CRAWLING,
	SCORE_CAPTURED,
	SCORE_OFF_THE_WIRE,
	SCORE_FAILURES,
	SCORES
};

extern unsigned int scores[SCORES];
extern char *work_directory;

/* Counts a miss of a target, and prints it with the storm's seed. */
void miss(const struct trial *trial, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* What "cmstat COMMAND FILE --json" prints, with one more argument or NULL. */
json_t *ask_cmstat(const char *command, const char *file, const char *more);

/* The storm, planned anew. It can be changed before trial_run(). */
struct storm *trial_prepare(const struct trial *trial);
void trial_run(struct storm *const *storms, unsigned int n_storms);

static inline unsigned int host_of_rank(const struct plan *plan, unsigned int rank)
{
	return rank / plan->job.ranks_per_host;
}

void draw_scenario(struct trial *trial);
void add_stray_traffic(const struct trial *trial, unsigned int index, bool after,
		       struct cm_host *host);
void spoil_snapshots(struct trial *trial, const char *directory);
unsigned int count_lost(const struct storm *storm);
void judge_fleet(const struct trial *trial, const json_t *verdict);
void judge_advice(const struct trial *trial, const json_t *verdict);
void judge_capture(const struct trial *trial, const json_t *verdict);

#endif /* TESTS_TRUTH_H */
