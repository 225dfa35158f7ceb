/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Looks for storms in which an all-patched cluster does worse than a stock one. */
#ifndef CMSTORM_STUDY_SEARCH_H
#define CMSTORM_STUDY_SEARCH_H

#include <glib.h>
#include <stdbool.h>

enum harm {
	HARM_LOSES,		/* on a sound fabric, patched loses a connection that stock keeps */
	HARM_LOSES_IN_FAULTS,	/* where MADs are dropped or late, it loses more than stock */
	HARM_OVER_LIMIT,	/* nothing but accepts holds it up, and it ends over 5 % late */
	HARM_SLOWER,		/* both keep everything, and it takes over 5 % longer */
	HARM_CHATTIER,		/* both keep everything, and it sends more MADs */
	HARMS
};

/**
 * struct finding - what the search found of one harm
 * @exposed: the storms in which it could have shown
 * @storms: those in which it did
 * @severity: of the worst, as a ratio or a share
 * @scenario: the worst, as text, without the lines that it does not need; or NULL
 * @stock: its connections lost, seconds or MADs under stock; for HARM_OVER_LIMIT, the limit
 * @patched: and patched
 */
struct finding {
	unsigned int exposed;
	unsigned int storms;
	double severity;
	char *scenario;
	double stock;
	double patched;
};

/**
 * struct search - a search, and its sums over all storms
 * @first: the number of the first storm; a number always gives the same storm
 * @count: how many
 * @verbose: print every harm on standard output, not only keep the worst
 * @findings: for each harm
 * @requested: connections
 * @stock_lost: of those
 * @patched_lost: of those
 * @stock_mads: sent
 * @patched_mads: sent
 */
struct search {
	unsigned int first;
	unsigned int count;
	bool verbose;
	struct finding findings[HARMS];
	double requested;
	double stock_lost;
	double patched_lost;
	double stock_mads;
	double patched_mads;
};

/* Runs the storms, given the first three members. False, with @error set, if one broke. */
bool search_run(struct search *search, GError **error);

/* What a harm is called, as a sentence without its full stop. */
const char *harm_name(enum harm harm);

/* "stock 4 MADs, patched 5" and the like, for g_free(). */
char *finding_size(enum harm harm, const struct finding *finding);

#endif /* CMSTORM_STUDY_SEARCH_H */
