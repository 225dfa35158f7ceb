// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The verdict, and the first culprit. */
#include <stdio.h>
#include <stdlib.h>

#include "truth.h"

unsigned int count_lost(const struct storm *storm)
{
	unsigned int lost = 0;

	for (unsigned int i = 0; i < storm->plan->n_dials; i++)
		lost += storm->outcome->fates[i].outcome != STORM_ESTABLISHED;
	return lost;
}

static bool is_troubled(const struct trial *trial, unsigned int dial)
{
	const struct storm_fate *fate = &trial->storm->outcome->fates[dial];

	return fate->outcome != STORM_ESTABLISHED || fate->dials > 1 || fate->rej_reason ||
	       trial->repeats[dial];
}

/* A true culprit has a fault, and a connection that suffered. */
static bool is_culprit(const struct trial *trial, unsigned int host)
{
	const struct plan *plan = trial->storm->plan;

	for (unsigned int i = 0; trial->faulty[host] && i < plan->n_dials; i++)
		if (is_troubled(trial, i) && (host_of_rank(plan, plan->dials[i].from) == host ||
					      host_of_rank(plan, plan->dials[i].to) == host))
			return true;
	return false;
}

/* Nothing was lost, rejected or repeated, and every cable is in. */
static bool is_healthy(const struct trial *trial)
{
	const struct plan *plan = trial->storm->plan;
	int pulled = 0;

	for (unsigned int i = 0; i < plan->n_dials; i++)
		if (is_troubled(trial, i))
			return false;
	for (unsigned int i = 0; i < plan->n_events; i++)
		pulled += (plan->events[i].action == STORM_UNLINK) -
			  (plan->events[i].action == STORM_RELINK);
	return !pulled && !trial->storm->outcome->mads[CM_REJ];
}

/* A rank that exits, or cannot send, leaves no trace of the requests that it never made. */
static bool lost_any_that_was_sent(const struct trial *trial)
{
	for (unsigned int i = 0; i < trial->storm->plan->n_dials; i++)
		if (trial->storm->outcome->fates[i].outcome != STORM_ESTABLISHED && trial->attempts[i])
			return true;
	return false;
}

static unsigned int host_number(const json_t *entry)
{
	return atoi(json_string_value(json_object_get(entry, "hostname")) + strlen("node"));
}

static bool has_seen_culprit(const struct trial *trial, const json_t *unknown)
{
	bool seen[MOST_HOSTS] = {};

	for (unsigned int host = 0; host < trial->storm->plan->n_hosts; host++)
		seen[host] = is_culprit(trial, host);
	for (size_t i = 0; i < json_array_size(unknown); i++)
		seen[host_number(json_array_get(unknown, i))] = false;
	return memchr(seen, true, sizeof(seen));
}

static void judge_culprit(const struct trial *trial, const json_t *verdict)
{
	const json_t *culprit = json_array_get(json_object_get(verdict, "culprits"), 0);
	const json_t *doubt = json_array_get(json_object_get(verdict, "findings"), 0);
	const json_t *unknown = json_object_get(verdict, "unknown");

	if (culprit && is_culprit(trial, host_number(culprit))) {
		scores[SCORE_CULPRIT_RIGHT]++;
	} else if (culprit) {
		scores[SCORE_CULPRIT_WRONG]++;
		printf("seed %u: node%u is no culprit\n", trial->seed, host_number(culprit));
	} else if (json_is_string(json_object_get(doubt, "advice")) || json_array_size(unknown)) {
		scores[SCORE_CANNOT_TELL]++;
		scores[SCORE_CANNOT_TELL_HOST] += has_seen_culprit(trial, unknown);
	} else if (json_array_size(json_object_get(verdict, "victims"))) {
		miss(trial, "there are victims, and no word on the culprit");
	}
}

void judge_fleet(const struct trial *trial, const json_t *verdict)
{
	const char *word = json_string_value(json_object_get(verdict, "verdict"));
	bool lossy = count_lost(trial->storm), healthy = is_healthy(trial);

	scores[SCORE_LOSSY] += lossy;
	scores[SCORE_HEALTHY] += healthy;
	if (healthy && g_str_equal(word, "findings"))
		miss(trial, "a healthy storm has a finding");
	if (lossy && g_str_equal(word, "healthy") && lost_any_that_was_sent(trial))
		miss(trial, "a storm that lost connections is called healthy");
	else if (lossy && g_str_equal(word, "healthy"))
		scores[SCORE_UNCOUNTED]++;
	if (!healthy)
		judge_culprit(trial, verdict);
}
