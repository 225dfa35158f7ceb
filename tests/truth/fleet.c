// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The verdict, and the culprits. */
#include <stdio.h>
#include <stdlib.h>

#include "truth.h"

unsigned int count_lost(const struct storm *storm)
{
	unsigned int lost = 0;

	for (unsigned int i = 0; i < storm->plan->n_requests; i++)
		lost += storm->raw->outcomes[i].status != STORM_ESTABLISHED;
	return lost;
}

static bool is_troubled(const struct trial *trial, unsigned int request)
{
	const struct storm_outcome *outcome = &trial->storm->raw->outcomes[request];

	return outcome->status != STORM_ESTABLISHED || outcome->attempts > 1 || outcome->rej_reason ||
	       trial->repeats[request];
}

/* A true culprit has a fault, and a connection that suffered. */
static bool is_culprit(const struct trial *trial, unsigned int host)
{
	const struct plan *plan = trial->storm->plan;

	for (unsigned int i = 0; trial->faulty[host] && i < plan->n_requests; i++)
		if (is_troubled(trial, i) && (host_of_rank(plan, plan->requests[i].from) == host ||
					      host_of_rank(plan, plan->requests[i].to) == host))
			return true;
	return false;
}

/* Nothing was lost, rejected or repeated, and every cable is in. */
static bool is_healthy(const struct trial *trial)
{
	const struct plan *plan = trial->storm->plan;
	int pulled = 0;

	for (unsigned int i = 0; i < plan->n_requests; i++)
		if (is_troubled(trial, i))
			return false;
	for (unsigned int i = 0; i < plan->n_events; i++)
		pulled += (plan->events[i].action == STORM_UNLINK) -
			  (plan->events[i].action == STORM_RELINK);
	return !pulled && !trial->storm->raw->mads[CM_REJ];
}

/* A rank that exits, or cannot send, leaves no trace of the requests that it never made. */
static bool lost_any_that_was_sent(const struct trial *trial)
{
	for (unsigned int i = 0; i < trial->storm->plan->n_requests; i++)
		if (trial->storm->raw->outcomes[i].status != STORM_ESTABLISHED && trial->attempts[i])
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
		seen[host] = is_culprit(trial, host) && !trial->unseen[host];
	for (size_t i = 0; i < json_array_size(unknown); i++)
		seen[host_number(json_array_get(unknown, i))] = false;
	return memchr(seen, true, sizeof(seen));
}

static void judge_culprits(const struct trial *trial, const json_t *verdict, bool healthy)
{
	const json_t *culprits = json_object_get(verdict, "culprits");
	const json_t *doubt = json_array_get(json_object_get(verdict, "findings"), 0);
	const json_t *unknown = json_object_get(verdict, "unknown");
	bool seen = !healthy && has_seen_culprit(trial, unknown), named = false;

	for (size_t i = 0; i < json_array_size(culprits); i++) {
		unsigned int host = host_number(json_array_get(culprits, i));
		bool right = is_culprit(trial, host);

		scores[right ? SCORE_CULPRIT_RIGHT : SCORE_CULPRIT_WRONG]++;
		named |= right;
		if (!right)
			printf("seed %u: node%u is no culprit\n", trial->seed, host);
	}
	scores[SCORE_CULPRIT_SEEN] += seen;
	scores[SCORE_CULPRIT_MISSED] += seen && !named;
	if (seen && !named)
		printf("seed %u: its culprit is not named\n", trial->seed);
	if (json_array_size(json_object_get(verdict, "victims")) && !json_array_size(culprits) &&
	    !json_is_string(json_object_get(doubt, "advice")) && !json_array_size(unknown))
		miss(trial, "there are victims, and no word on the culprit");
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
	judge_culprits(trial, verdict, healthy);
}
