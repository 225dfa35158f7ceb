/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Runs storms on one fabric, each in a guest, as many at a time as there are cores and memory
 * for. One thread serves them all. What runs beside a storm has no bearing on its outcome.
 */
#ifndef CMSTORM_STORM_RIG_H
#define CMSTORM_STORM_RIG_H

#include "guest/guest.h"

/**
 * struct rig - what storms run on. The first four are set before its first use, the rest zeroed.
 * @topology: must outlive it; every storm's has the same cables
 * @routing: OpenSM's engine
 * @carriage: how MADs travel
 * @reuse: there will be many storms, so small guests are kept
 * @fabric: once it is up
 * @live: that has its ibsim and OpenSM
 * @waiting: struct rig_job that have not begun
 * @running: those that have, and have not ended
 * @spares: struct guest that are kept for the next
 */
struct rig {
	const struct topology *topology;
	const char *routing;
	enum fabric_carriage carriage;
	bool reuse;
	struct fabric *fabric;
	bool live;
	GQueue waiting;
	GQueue running;
	GQueue spares;
};

/**
 * struct rig_job - a storm on a rig. The first three are set before rig_submit(), the rest zeroed.
 * @plan: the storm
 * @debug: it needs the debug guest
 * @observer: whom to tell
 * @wanted: the guest that it needs
 * @guest: while it runs
 * @run: likewise
 * @routing_used: once it has ended, as fabric_routing_used()
 * @outcome: once it has ended, unless it broke
 * @error: how it broke
 */
struct rig_job {
	const struct plan *plan;
	bool debug;
	struct guest_observer observer;
	struct guest_options wanted;
	struct guest *guest;
	struct guest_run *run;
	const char *routing_used;
	struct outcome *outcome;
	GError *error;
};

/* Whether ibsim and OpenSM must run during a storm. Otherwise they have ended before it. */
bool rig_needs_live_fabric(enum fabric_carriage carriage, const struct plan *plan);

/* Queues a job. Jobs begin in this order, and only during rig_await(). */
void rig_submit(struct rig *rig, struct rig_job *job);

/* Runs the rig until @job has ended. Returns as guest_run(). */
struct outcome *rig_await(struct rig *rig, struct rig_job *job, GError **error);

/* Drops a job whose outcome is not wanted after all. */
void rig_cancel(struct rig *rig, struct rig_job *job);

/* Ends its processes, and so the jobs that are running. */
void rig_stop(struct rig *rig);

#endif /* CMSTORM_STORM_RIG_H */
