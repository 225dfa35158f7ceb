// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* No setting makes a storm shorter than a listener's accepts, so some goals need no search. */
#include <math.h>

#include "tune/tuning.h"

struct tune_load tune_heaviest_load(const struct plan *plan)
{
	g_autofree struct tune_load *loads =
		g_new0(struct tune_load, (size_t)plan->n_hosts * plan->job.ranks_per_host);
	const struct tune_load *most = loads;

	plan_for_each_request(request, plan) {
		struct tune_load *load = &loads[request->to];

		if (request->answer == STORM_ANSWER_ENOMEM)
			continue;
		load->rank = request->to;
		load->requests++;
		load->accepts_ns += (double)request->accept_ns;
		if (load->accepts_ns > most->accepts_ns)
			most = load;
	}
	return *most;
}

unsigned int tune_most_connections(const struct tuning *tuning)
{
	return (unsigned int)floor(tuning->goal_s * 1e9 * tuning->load.requests / tuning->load.accepts_ns);
}

/* Rounded down to the digits that figure_seconds() prints, so that the printed figure fits too. */
double tune_longest_accept_s(const struct tuning *tuning)
{
	double accept_s = tuning->goal_s / tuning->load.requests;
	double step_s = accept_s >= 1000 ? 1 : accept_s >= 1 ? 0.1 : pow(10, floor(log10(accept_s)) - 2);

	return step_s * floor(accept_s / step_s + 1e-9);
}
