/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The lead: plans the storm, takes the ranks through it, and reports. */
#ifndef CMLOAD_LEAD_LEAD_H
#define CMLOAD_LEAD_LEAD_H

#include "job/messages.h"
#include "input/scenario/scenario.h"

/**
 * struct lead_args - what the user asks
 * @scenario: after fit_scenario()
 * @notes: from that
 * @seed: for all that is left to chance
 * @limit_us: how long the job may take
 * @interface: the network interface to use on rank 0's host, or NULL
 * @no_qp: connections have no QP of their own
 * @json: print JSON
 */
struct lead_args {
	struct scenario *scenario;
	GPtrArray *notes;
	int64_t seed;
	int64_t limit_us;
	const char *interface;
	bool no_qp;
	bool json;
};

/**
 * lead_open - get ready for the ranks' connections
 * @ranks: how many will come
 * @interface: as in struct lead_args
 * @invitation: filled in
 * @error: set on failure
 *
 * Return: false on failure.
 */
bool lead_open(unsigned int count, const char *interface, struct load_invitation *invitation,
	       GError **error);

/* Leads in a thread of its own, which ends by having every rank exit. @request must last. */
void lead_start(struct lead_args *args);

#endif /* CMLOAD_LEAD_LEAD_H */
