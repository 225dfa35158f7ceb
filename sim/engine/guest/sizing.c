// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The guest's memory. A storm is refused only for what it is sure to need. The guest
 * gets what it could need at worst, since memory that it never touches costs little.
 */
#include <rdma/iba_time.h>

#include "engine/guest/guest.h"
#include "engine/sandbox/memory.h"

/* From the sizes of the kernel's slabs */
#define MEMORY_BASE (64 * MIB)
#define MEMORY_HOST (300 * 1024ULL)
#define MEMORY_FULL_RING (320 * 1024ULL)	/* a host's, on the latest kernel */
#define MEMORY_LANE (32 * 1024ULL)
#define MEMORY_RANK 768ULL
#define MEMORY_REQUEST 2400ULL	/* two IDs, and what the ranks keep */
#define MEMORY_MESSAGE 1200ULL	/* one that waits in a queue, or for its answer */
#define MEMORY_DEBUG_BASE (512 * MIB)
#define MEMORY_DEBUG_FACTOR 4

/* The part of a try that no setting shortens: twice OpenSM's packet lifetime. */
#define LEAST_TRY_NS 2048000000LL

struct load {
	double accept_ns;
	bool stalls;
	bool blocks;	/* one of its listeners accepts in the callback */
	unsigned int copies;
};

/* How many copies of one message can pile up behind a host's callbacks. */
static unsigned int copies(const struct plan *plan, const struct load *load)
{
	unsigned int tries = (plan->noise.duplicate_ppm ? 2 : 1) * (IBA_CM_MAX_RETRIES + 1);

	if (!load->blocks)
		return 1;
	return load->stalls ? tries : (unsigned int)MIN(tries, 1 + load->accept_ns / LEAST_TRY_NS);
}

/* Messages that can wait at one time. Where nothing takes time, they are too few to count. */
static uint64_t waiting_messages(const struct plan *plan)
{
	g_autofree struct load *loads = g_new0(struct load, plan->n_hosts);
	unsigned int i, ranks = plan->job.ranks_per_host;
	bool waits = plan->n_events || plan->noise.delay_ppm;
	uint64_t messages = 0;

	for (i = 0; i < plan->n_requests; i++) {
		loads[plan->requests[i].to / ranks].accept_ns += (double)plan->requests[i].accept_ns;
		loads[plan->requests[i].to / ranks].blocks |=
			plan_role(plan, plan->requests[i].to).listener == STORM_LISTENER_KERNEL;
		waits |= plan->requests[i].accept_ns || plan->requests[i].answer == STORM_ANSWER_ENOMEM;
	}
	for (i = 0; i < plan->n_events; i++)
		if (plan->events[i].action == STORM_STALL)
			loads[plan->events[i].host].stalls = true;
	for (i = 0; i < plan->n_hosts; i++) {
		loads[i].blocks |= plan->hosts[i].listener == STORM_LISTENER_KERNEL;
		loads[i].copies = copies(plan, &loads[i]);
		waits |= plan->hosts[i].mad_rate || plan->hosts[i].rtu_ns;
	}
	/* Each copy of a REQ can become a ghost, with an ID and a REP that piles up at the client. */
	for (i = 0; i < plan->n_requests; i++)
		messages += (2 + loads[plan->requests[i].to / ranks].copies *
				 (2 + loads[plan->requests[i].from / ranks].copies)) *
			    (plan_role(plan, plan->requests[i].from).job->redials + 1ULL);
	return waits ? messages : 0;
}

static uint64_t guest_bytes(const struct plan *plan, uint64_t messages, bool debug)
{
	uint64_t bytes = plan->n_requests * MEMORY_REQUEST + messages * MEMORY_MESSAGE;
	unsigned int i;

	for (i = 0; i < plan->n_hosts; i++)
		bytes += MEMORY_HOST + plan->hosts[i].lanes * MEMORY_LANE +
			 plan->job.ranks_per_host * MEMORY_RANK;
	if (plan->kernel == PLAN_KERNEL_LATEST)
		bytes += plan->n_hosts * MEMORY_FULL_RING;
	/* The guest keeps a struct page for each page, and a reserve. */
	bytes += bytes / 16;
	return debug ? MEMORY_DEBUG_BASE + bytes * MEMORY_DEBUG_FACTOR : MEMORY_BASE + bytes;
}

uint64_t guest_memory_estimate(const struct plan *plan, bool debug)
{
	return guest_bytes(plan, 0, debug);
}

uint64_t guest_memory_budget(void)
{
	return memory_limit() / 4 * 3;
}

uint64_t guest_memory_size(const struct plan *plan, bool debug)
{
	/* Where a collapse outgrows the machine, the guest should give out first. */
	uint64_t most = MAX(guest_memory_budget(), guest_bytes(plan, 0, debug));
	uint64_t worst = guest_bytes(plan, waiting_messages(plan), debug);

	return MIN(worst, most);
}
