// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* How much memory a storm can need in the guest. What the guest never touches costs nothing. */
#include <rdma/iba_time.h>

#include "guest/guest.h"

#define MIB (1ULL << 20)

/* From the sizes of the kernel's slabs */
#define MEMORY_BASE (64 * MIB)
#define MEMORY_HOST (400 * 1024ULL)
#define MEMORY_LANE (32 * 1024ULL)
#define MEMORY_RANK 768ULL
#define MEMORY_DIAL 2400ULL	/* two IDs, and what the ranks keep */
#define MEMORY_MESSAGE 1200ULL	/* one that waits in a queue, or for its answer */
#define MEMORY_DEBUG_BASE (512 * MIB)
#define MEMORY_DEBUG_FACTOR 4

/* The part of a try that no setting shortens: twice OpenSM's packet lifetime. */
#define LEAST_TRY_NS 2048000000LL

struct load {
	uint64_t dials;
	double accept_ns;
	bool stalls;
};

/* How many copies of each message can pile up behind a host's callbacks. */
static uint64_t copies(const struct plan *plan, const struct storm_host *host,
		       const struct load *load)
{
	bool absorbs_duplicates = host->module == STORM_PATCHED && !strstr(host->options, "auto") &&
				  !plan->job.datagram && !host->alloc_failure_ppm;
	unsigned int tries = (plan->noise.duplicate_ppm ? 2 : 1) * (IBA_CM_MAX_RETRIES + 1);

	if (host->listener != STORM_LISTENER_KERNEL || (absorbs_duplicates && !load->stalls))
		return 1;
	/* A dialler's blocked queue collects MRAs, even where duplicates are absorbed. */
	return load->stalls ? tries : (uint64_t)MIN(tries, 1 + load->accept_ns / LEAST_TRY_NS);
}

/* Messages that can wait at one time. Where nothing takes time, they are too few to count. */
static uint64_t waiting_messages(const struct plan *plan)
{
	g_autofree struct load *loads = g_new0(struct load, plan->n_hosts);
	unsigned int i, ranks = plan->job.ranks_per_host;
	bool waits = plan->n_events || plan->noise.delay_ppm;
	uint64_t messages = 0;

	for (i = 0; i < plan->n_dials; i++) {
		const struct storm_dial *dial = &plan->dials[i];

		loads[dial->from / ranks].dials++;
		loads[dial->to / ranks].dials++;
		loads[dial->to / ranks].accept_ns += (double)dial->accept_ns;
		waits |= dial->accept_ns || dial->answer == STORM_ANSWER_ENOMEM;
	}
	for (i = 0; i < plan->n_events; i++)
		if (plan->events[i].action == STORM_STALL || plan->events[i].action == STORM_SET)
			loads[plan->events[i].host].stalls = true;
	for (i = 0; i < plan->n_hosts; i++) {
		const struct storm_host *host = &plan->hosts[i];

		/* Its own message, and the copies of its peer's */
		messages += loads[i].dials * (1 + copies(plan, host, &loads[i]));
		waits |= host->mad_rate || host->rtu_ns;
	}
	/* Earlier tries can still be queued when a rank dials again. */
	return waits ? messages * MIN(plan->job.redials + 1, 4) : 0;
}

uint64_t guest_memory_estimate(const struct plan *plan, bool debug)
{
	uint64_t bytes = plan->n_dials * MEMORY_DIAL;
	unsigned int i;

	for (i = 0; i < plan->n_hosts; i++)
		bytes += MEMORY_HOST + plan->hosts[i].lanes * MEMORY_LANE +
			 plan->job.ranks_per_host * MEMORY_RANK;
	if (plan->dials)
		bytes += waiting_messages(plan) * MEMORY_MESSAGE;
	/* The guest keeps a struct page for each page, and a reserve. */
	bytes += bytes / 16;
	return debug ? MEMORY_DEBUG_BASE + bytes * MEMORY_DEBUG_FACTOR : MEMORY_BASE + bytes;
}
