/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef CM_HOLD_H
#define CM_HOLD_H

#include <linux/workqueue.h>

struct ib_mad;

/**
 * struct cm_holds - a port's queued answers that do not hold their timers yet
 * @lock: guards the rest, and each struct cm_hold
 * @fresh: the answers
 * @sweep: makes them hold
 * @stopped: @sweep is not armed again
 */
struct cm_holds {
	spinlock_t lock; /* taken outside an ID's lock, and never in an interrupt */
	struct list_head fresh;
	struct delayed_work sweep;
	bool stopped;
};

/**
 * struct cm_hold - a queued REP, RTU or REJ
 * @node: in its port's fresh list
 * @mad: the answer; NULL if this is not in use
 * @held: it holds a timer
 */
struct cm_hold {
	struct list_head node;
	struct ib_mad *mad;
	bool held;
};

void cm_holds_init(struct cm_holds *holds);
void cm_holds_stop(struct cm_holds *holds);
void cm_holds_sweep(struct cm_holds *holds);
void cm_hold_add(struct cm_holds *holds, struct cm_hold *hold, struct ib_mad *mad);
bool cm_hold_remove(struct cm_holds *holds, struct cm_hold *hold);

/* Provided by cm.c. Returns false if the answer finds no timer to hold or release. */
bool cm_hold_timer(struct ib_mad *answer, bool hold);

#endif /* CM_HOLD_H */
