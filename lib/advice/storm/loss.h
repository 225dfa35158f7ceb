/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Why connections were lost, judged from each one's outcome and from what its hosts went through. */
#ifndef ADVICE_STORM_LOSS_H
#define ADVICE_STORM_LOSS_H

#include "advice/cause.h"
#include "model/raw_result.h"

/**
 * struct loss - the connections that were lost for one reason
 * @cause: the reason
 * @connections: how many
 * @hosts: how many hosts are to blame; 0 where it is the fabric or the SA
 * @host: the one with most of them
 * @timed_out: they are timeouts between live hosts
 */
struct loss {
	enum cause cause;
	unsigned int connections;
	unsigned int hosts;
	unsigned int host;
	bool timed_out;
};

/* An array of struct loss, the largest first, that covers every connection not established. */
GArray *losses_find(const struct plan *plan, const struct topology *topology,
		    const struct raw_result *raw);

/* The first of those; it has no connections if none was lost. */
struct loss loss_main(const struct plan *plan, const struct topology *topology,
		      const struct raw_result *raw);

/* Appends who is to blame, what happened and what helps. @host is what to call @loss.host. */
void loss_say(GString *text, struct loss loss, const char *host);

#endif
