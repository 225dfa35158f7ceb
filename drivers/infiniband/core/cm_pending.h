/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef CM_PENDING_H
#define CM_PENDING_H

#include <linux/atomic.h>
#include <linux/list.h>
#include <linux/spinlock.h>
#include <linux/workqueue.h>

#include "cm_pace.h"

#define CM_PENDING_MIN_BUCKETS 64
/* KASAN sees no use of a spare after its end, so it gets just enough to try them. */
#define CM_PENDING_SPARES (IS_ENABLED(CONFIG_KASAN) ? 1 : 32)

/**
 * struct cm_pending_msg - what the table needs to know of a REQ or REP
 * @ca_guid: the sender's; with @comm_id, the key. A LID is none: RoCE has no LIDs.
 * @comm_id: the sender's communication ID
 * @is_req: else it is a REP
 * @timeout_exp: how long the sender waits for each try; 0 in a REP, which does not say
 * @transit_exp: what it adds to that for the round trip; 0 in a REP
 * @tid: the transaction ID, which a duplicate repeats
 * @qpn: the sender's QPN, which a duplicate repeats
 * @psn: the sender's starting PSN, which a duplicate repeats
 */
struct cm_pending_msg {
	__be64 ca_guid;
	__be32 comm_id;
	bool is_req;
	u8 timeout_exp;
	u8 transit_exp;
	__be64 tid;
	u32 qpn;
	u32 psn;
};

/**
 * struct cm_pending - a message that is owed an answer
 * @node: in the table; unhashed once withdrawn or ended
 * @table: the table that it was added to
 * @arrived: in jiffies
 * @heard: when its last duplicate arrived
 * @delivered: it is a REQ, and an ID has it
 * @rejected: its sender took it back after delivery
 * @parked: it has been parked before
 * @replying: an MRA is on its way out, and keeps the entry allocated
 * @ended: its owner has let go
 * @msg: which message
 * @period_ms: the longest that its sender has been seen or asked to stay silent, or 0
 * @ahead: REQs that were in the table when it arrived
 */
struct cm_pending {
	struct hlist_node node;
	struct cm_pending_table *table;
	unsigned long arrived;
	unsigned long heard;
	bool delivered;
	bool rejected;
	bool parked;
	bool replying;
	bool ended;
	struct cm_pending_msg msg;
	u32 period_ms;
	u32 ahead;
};

/* See Documentation/ABI/testing/sysfs-class-infiniband-cm-pending. */
enum cm_pending_counter {
	CM_PENDING_CURRENT,
	CM_PENDING_PEAK,
	CM_PENDING_PARKED,
	CM_PENDING_DROPPED,
	CM_PENDING_DUPLICATES,
	CM_PENDING_MRA_SENT,
	CM_PENDING_MAX_WAIT_MS,
	CM_PENDING_COUNTERS
};

/**
 * struct cm_pending_table - one port's table
 * @lock: guards the entries, and all of this but @waiting
 * @seed: of the hash
 * @buckets: NULL once the table is closed
 * @n_buckets: a power of two. Entries leave with interrupts off, which rules out rhashtable.
 * @refs: one for the port and one for each entry: an ID can outlive the port
 * @reqs: REQs in the table
 * @waiting: REQs that pin their MAD, withdrawn ones too
 * @departures: entries that have left it; this wraps
 * @free_spares: a bit for each of @spares that is not in use
 * @counters: as sysfs shows them
 * @pace: of the answers to @reqs
 * @wq: runs @grow
 * @grow: adds buckets, which the receive handler must not wait for
 * @first_buckets: @buckets until it grows
 * @spares: entries that are used before any is allocated
 */
struct cm_pending_table {
	spinlock_t lock; /* taken with interrupts off */
	u32 seed;
	struct hlist_head *buckets;
	unsigned int n_buckets;
	unsigned int refs;
	unsigned int reqs;
	atomic_t waiting;
	unsigned int departures;
	unsigned long free_spares;
	unsigned long counters[CM_PENDING_COUNTERS];
	struct cm_pace pace;
	struct workqueue_struct *wq;
	struct work_struct grow;
	struct hlist_head first_buckets[CM_PENDING_MIN_BUCKETS];
	struct cm_pending spares[CM_PENDING_SPARES];
};

extern bool cm_auto_mra;

/* Whether new messages go through the table. */
static inline bool cm_pending_enabled(void)
{
	return READ_ONCE(cm_auto_mra);
}

struct cm_pending_table *cm_pending_create(struct workqueue_struct *wq);
void cm_pending_close(struct cm_pending_table *table);
void cm_pending_destroy(struct cm_pending_table *table);
unsigned long cm_pending_counter(struct cm_pending_table *table, enum cm_pending_counter counter);

bool cm_pending_duplicate(struct cm_pending_table *table, const struct cm_pending_msg *msg,
			  unsigned long now, struct cm_pending **mra_for);
void cm_pending_late_duplicate(struct cm_pending_table *table, const struct cm_pending_msg *msg);
struct cm_pending *cm_pending_add(struct cm_pending_table *table, const struct cm_pending_msg *msg,
				  const unsigned int *departures, unsigned long now);
void cm_pending_cancel(struct cm_pending_table *table, __be64 ca_guid, __be32 comm_id);

bool __cm_pending_wanted(struct cm_pending *entry, unsigned long now);
void cm_pending_park(struct cm_pending *entry);
void cm_pending_end(struct cm_pending *entry, unsigned long now);

int cm_pending_mra_timeout(struct cm_pending *entry, u8 timeout_exp, u8 transit_exp,
			   u8 consumer_exp, unsigned long now);
void cm_pending_mra_done(struct cm_pending *entry, bool sent);

/**
 * cm_pending_departures - mark the start of a search for a message's ID
 * @table: the port's table
 *
 * An answered message leaves the table after its ID can be found. So a search
 * that begins here misses it only if it is still in the table, or if this changes.
 *
 * Return: the mark, for cm_pending_add().
 */
static inline unsigned int cm_pending_departures(const struct cm_pending_table *table)
{
	/* Pairs with cm_pending_unlink(). */
	return smp_load_acquire(&table->departures);
}

/**
 * cm_pending_wanted - whether anyone still waits for the answer
 * @entry: a waiting entry whose turn has come
 * @now: jiffies
 *
 * Return: false if the caller is to drop the message.
 */
static inline bool cm_pending_wanted(struct cm_pending *entry, unsigned long now)
{
	if (likely(now == READ_ONCE(entry->heard)))
		return !hlist_unhashed_lockless(&entry->node);
	return __cm_pending_wanted(entry, now);
}

/**
 * cm_pending_deliver - an ID takes over a waiting entry
 * @entry: the entry
 *
 * This needs no lock. A REJ that just misses it withdraws the entry, which only
 * ends the MRAs to a sender that has given up.
 */
static inline void cm_pending_deliver(struct cm_pending *entry)
{
	if (!entry->msg.is_req)
		return;
	WRITE_ONCE(entry->delivered, true);
	atomic_dec(&entry->table->waiting);
}

#endif /* CM_PENDING_H */
