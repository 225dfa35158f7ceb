/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef CM_HOLD_H
#define CM_HOLD_H

#include <linux/workqueue.h>

/**
 * struct cm_holds - a port's queued REPs, RTUs and REJs
 * @lock: guards the rest, and the answers' nodes
 * @fresh: the answers that do not hold their timers yet
 * @sweep: empties @fresh
 * @idle: the answers that never will hold one. Those that do are on no list.
 * @stopped: @sweep is not armed again
 */
struct cm_holds {
	spinlock_t lock; /* taken outside an ID's lock, and never in an interrupt */
	struct list_head fresh;
	struct delayed_work sweep;
	struct list_head idle;
	bool stopped;
};

void cm_holds_init(struct cm_holds *holds);
void cm_holds_stop(struct cm_holds *holds);
void cm_holds_sweep(struct cm_holds *holds);
void cm_holds_arm(struct cm_holds *holds) __must_hold(&holds->lock);

/**
 * cm_hold_add - note an answer that is about to be queued
 * @holds: the port's
 * @answer: the node in its work item
 * @enabled: if false, it will hold no timer
 */
static inline void cm_hold_add(struct cm_holds *holds, struct list_head *answer, bool enabled)
{
	spin_lock(&holds->lock);
	list_add_tail(answer, enabled ? &holds->fresh : &holds->idle);
	if (enabled && unlikely(!delayed_work_pending(&holds->sweep)))
		cm_holds_arm(holds);
	spin_unlock(&holds->lock);
}

/**
 * cm_hold_remove - an answer leaves the queue
 * @holds: the port's
 * @answer: as given to cm_hold_add()
 *
 * Return: true if it holds a timer. The caller releases that unless the handler
 * takes the answer, which ends the wait.
 */
static inline bool cm_hold_remove(struct cm_holds *holds, struct list_head *answer)
{
	bool held;

	spin_lock(&holds->lock);
	held = list_empty(answer);
	list_del(answer);
	spin_unlock(&holds->lock);
	return held;
}

/* Provided by cm.c. Returns false if the answer finds no timer to hold or release. */
bool cm_hold_timer(struct list_head *node, bool hold);

#endif /* CM_HOLD_H */
