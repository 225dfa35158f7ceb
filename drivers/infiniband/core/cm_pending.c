// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The pending table: the REQs and REPs that a port has received and not yet
 * answered. It lets the receive handler tell a duplicate at once, however far
 * behind the CM's workqueue is, and decides what MRA the duplicate earns.
 *
 *	  add              deliver
 *	------> WAITING -------------> DELIVERED
 *	           |    <-------------     |
 *	           |         park          |
 *	           +---------> end <-------+
 *
 * A waiting entry belongs to its message's work item, a delivered one to its ID.
 * Only the owner ends it. Others can withdraw it, which takes it out of the
 * table; the owner learns of that from cm_pending_wanted().
 *
 * There are no timers. A sender's silence is judged when its entry's turn comes.
 *
 * Every healthy connection passes through here twice, so a message that is
 * answered promptly allocates nothing, and what it never needs is out of line.
 *
 * Lock order: an ID's lock, then the table's, which guards the entries too,
 * but for what cm_pending_wanted() and cm_pending_deliver() do.
 */
#include <linux/err.h>
#include <linux/jhash.h>
#include <linux/module.h>
#include <linux/random.h>
#include <linux/rculist.h>
#include <linux/slab.h>

#include "cm_param.h"
#include "cm_pending.h"
#include "cm_pending_trace.h"

#define CM_PENDING_MAX_BUCKETS 65536
#define CM_PENDING_SILENT_PERIODS 3
/* Behind a deep queue an MRA asks for 1/8 of the wait, and for 8 times the usual at most. */
#define CM_PENDING_DEEP_SHIFT 3

bool cm_auto_mra = IS_ENABLED(CONFIG_INFINIBAND_CM_AUTO_MRA);
module_param_named(auto_mra, cm_auto_mra, bool, 0644);
MODULE_PARM_DESC(auto_mra,
		 "Answer a duplicate REQ or REP with an MRA while the real answer is owed");

static struct cm_param service_timeout = { .value = 24, .is_timeout = true };
module_param_cb(mra_service_timeout, &cm_param_ops, &service_timeout, 0644);
MODULE_PARM_DESC(mra_service_timeout,
		 "Time that those MRAs ask for: 8-31 (4.096us * 2^n) or a duration such as 60s (default: 24)");

static struct cm_param max_pending = { .value = 65536, .min = 1, .max = INT_MAX };
module_param_cb(max_pending, &cm_param_ops, &max_pending, 0644);
MODULE_PARM_DESC(max_pending, "Most REQs that a port holds queued or parked (default: 65536)");

static __always_inline struct hlist_head *cm_pending_bucket(const struct cm_pending_table *table,
							    __be64 ca_guid, __be32 comm_id)
{
	u64 guid = (__force u64)ca_guid;
	u32 hash = jhash_3words(upper_32_bits(guid), lower_32_bits(guid), (__force u32)comm_id,
				table->seed);

	return &table->buckets[hash & (table->n_buckets - 1)];
}

static struct cm_pending *cm_pending_find_in(struct hlist_head *bucket, __be64 ca_guid,
					     __be32 comm_id)
{
	struct cm_pending *entry;

	hlist_for_each_entry(entry, bucket, node)
		if (entry->msg.comm_id == comm_id && entry->msg.ca_guid == ca_guid)
			return entry;
	return NULL;
}

static struct cm_pending *cm_pending_find(const struct cm_pending_table *table,
					  __be64 ca_guid, __be32 comm_id)
	__must_hold(&table->lock)
{
	if (!table->buckets)
		return NULL;
	return cm_pending_find_in(cm_pending_bucket(table, ca_guid, comm_id), ca_guid, comm_id);
}

static __always_inline void cm_pending_unlink(struct cm_pending *entry)
{
	struct cm_pending_table *table = entry->table;

	/* cm_pending_wanted() looks without the lock. */
	hlist_del_init_rcu(&entry->node);
	/* Pairs with cm_pending_departures(). */
	smp_store_release(&table->departures, table->departures + 1);
	table->counters[CM_PENDING_CURRENT]--;
	table->reqs -= entry->msg.is_req;
	if (!table->reqs)
		table->pace = (struct cm_pace){};
}

static void cm_pending_withdraw(struct cm_pending *entry, enum cm_pending_drop reason)
{
	trace_icm_pending_drop(&entry->msg, reason);
	cm_pending_unlink(entry);
}

static void cm_pending_free_buckets(const struct cm_pending_table *table,
				    const struct hlist_head *buckets)
{
	if (buckets != table->first_buckets)
		kvfree(buckets);
}

static void cm_pending_grow(struct work_struct *work)
{
	struct cm_pending_table *table = container_of(work, struct cm_pending_table, grow);
	unsigned int i, n_old = table->n_buckets;
	struct hlist_head *buckets;
	struct cm_pending *entry;
	struct hlist_node *next;

	if (READ_ONCE(table->counters[CM_PENDING_CURRENT]) <= n_old ||
	    n_old == CM_PENDING_MAX_BUCKETS)
		return;
	buckets = kvcalloc(n_old * 4, sizeof(*buckets), GFP_KERNEL | __GFP_NOWARN);
	if (!buckets)
		return;

	spin_lock_irq(&table->lock);
	if (table->buckets) {
		swap(table->buckets, buckets);
		table->n_buckets = n_old * 4;
		for (i = 0; i < n_old; i++)
			hlist_for_each_entry_safe(entry, next, &buckets[i], node)
				hlist_add_head(&entry->node,
					       cm_pending_bucket(table, entry->msg.ca_guid,
								 entry->msg.comm_id));
	}
	spin_unlock_irq(&table->lock);
	cm_pending_free_buckets(table, buckets);
}

/**
 * cm_pending_create - make an empty table
 * @wq: where it may run work that sleeps
 *
 * Return: the table, or NULL.
 */
struct cm_pending_table *cm_pending_create(struct workqueue_struct *wq)
{
	struct cm_pending_table *table = kzalloc(sizeof(*table), GFP_KERNEL);

	if (!table)
		return NULL;
	table->n_buckets = CM_PENDING_MIN_BUCKETS;
	table->buckets = table->first_buckets;
	spin_lock_init(&table->lock);
	table->seed = get_random_u32();
	table->refs = 1;
	table->free_spares = GENMASK(CM_PENDING_SPARES - 1, 0);
	table->wq = wq;
	INIT_WORK(&table->grow, cm_pending_grow);
	return table;
}

/**
 * cm_pending_close - withdraw every entry, and take no more
 * @table: the table, not yet closed
 *
 * Context: sleeps.
 */
void cm_pending_close(struct cm_pending_table *table)
{
	struct hlist_head *buckets;
	struct cm_pending *entry;
	struct hlist_node *next;
	unsigned int i;

	spin_lock_irq(&table->lock);
	buckets = table->buckets;
	table->buckets = NULL;
	for (i = 0; i < table->n_buckets; i++)
		hlist_for_each_entry_safe(entry, next, &buckets[i], node)
			cm_pending_withdraw(entry, CM_PENDING_DROP_CLOSED);
	spin_unlock_irq(&table->lock);

	cancel_work_sync(&table->grow);
	cm_pending_free_buckets(table, buckets);
}

static __always_inline void cm_pending_put_unlock(struct cm_pending_table *table,
						  unsigned long flags)
	__releases(&table->lock)
{
	bool last = !--table->refs;

	spin_unlock_irqrestore(&table->lock, flags);
	if (unlikely(last))
		kfree(table);
}

/**
 * cm_pending_destroy - free a table, once its last entry has ended
 * @table: a table that is closed, or has never had an entry
 */
void cm_pending_destroy(struct cm_pending_table *table)
{
	unsigned long flags;

	spin_lock_irqsave(&table->lock, flags);
	cm_pending_put_unlock(table, flags);
}

/**
 * cm_pending_counter - read a counter
 * @table: the table
 * @counter: which
 *
 * Return: its value.
 */
unsigned long cm_pending_counter(struct cm_pending_table *table, enum cm_pending_counter counter)
{
	unsigned long value, flags;

	spin_lock_irqsave(&table->lock, flags);
	value = table->counters[counter];
	spin_unlock_irqrestore(&table->lock, flags);
	return value;
}

static bool cm_pending_same(const struct cm_pending_msg *a, const struct cm_pending_msg *b)
{
	return a->is_req == b->is_req && a->tid == b->tid && a->qpn == b->qpn && a->psn == b->psn;
}

/**
 * cm_pending_duplicate - look up a message that has just arrived
 * @table: the port's table
 * @msg: the message
 * @now: jiffies
 * @mra_for: set to the entry if the caller is to try an MRA and then call
 *	cm_pending_mra_done(), else to NULL
 *
 * Another message under the same key comes from a sender that has started
 * again, so that one's entry is withdrawn.
 *
 * Return: true if @msg is a duplicate.
 */
bool cm_pending_duplicate(struct cm_pending_table *table, const struct cm_pending_msg *msg,
			  unsigned long now, struct cm_pending **mra_for)
{
	struct cm_pending *entry;
	unsigned long flags;

	*mra_for = NULL;
	spin_lock_irqsave(&table->lock, flags);
	entry = cm_pending_find(table, msg->ca_guid, msg->comm_id);
	if (entry && !cm_pending_same(&entry->msg, msg)) {
		cm_pending_withdraw(entry, CM_PENDING_DROP_REPLACED);
		entry = NULL;
	}
	if (entry) {
		trace_icm_pending_duplicate(msg, jiffies_to_msecs(now - entry->arrived));
		table->counters[CM_PENDING_DUPLICATES]++;
		/* The sender's own parameters can make it slower than it states. */
		if (msg->is_req || entry->period_ms)
			entry->period_ms = max(entry->period_ms,
					       jiffies_to_msecs(now - entry->heard));
		WRITE_ONCE(entry->heard, now);
		if (!entry->replying) {
			entry->replying = true;
			*mra_for = entry;
		}
	}
	spin_unlock_irqrestore(&table->lock, flags);
	return entry;
}

/**
 * cm_pending_late_duplicate - count a duplicate of a message that has had its answer
 * @table: the port's table
 * @msg: the message
 */
void cm_pending_late_duplicate(struct cm_pending_table *table, const struct cm_pending_msg *msg)
{
	unsigned long flags;

	trace_icm_pending_duplicate(msg, 0);
	spin_lock_irqsave(&table->lock, flags);
	table->counters[CM_PENDING_DUPLICATES]++;
	spin_unlock_irqrestore(&table->lock, flags);
}

/* The least that an MRA asks for: a stock peer would let a smaller one shorten its wait. */
static int cm_pending_least_mra(u8 timeout_exp)
{
	return clamp(timeout_exp + 1, cm_param_read(&service_timeout), IBA_TIME_MAX);
}

static u32 cm_pending_period_ms(int mra_exp, u8 transit_exp)
{
	return iba_time_to_ms(mra_exp) + iba_time_to_ms(transit_exp);
}

static struct cm_pending *cm_pending_alloc(struct cm_pending_table *table)
	__must_hold(&table->lock)
{
	unsigned long spare;

	if (unlikely(!table->free_spares))
		return kmalloc(sizeof(struct cm_pending), GFP_NOWAIT | __GFP_NOWARN);
	spare = __ffs(table->free_spares);
	table->free_spares &= table->free_spares - 1;
	return &table->spares[spare];
}

static void cm_pending_free(struct cm_pending_table *table, struct cm_pending *entry)
	__must_hold(&table->lock)
{
	unsigned long offset = (unsigned long)entry - (unsigned long)table->spares;

	if (likely(offset < sizeof(table->spares)))
		table->free_spares |= BIT(offset / sizeof(*entry));
	else
		kfree(entry);
}

static struct cm_pending *cm_pending_admit(struct cm_pending_table *table,
					   const struct cm_pending_msg *msg,
					   const unsigned int *departures, unsigned long now)
	__must_hold(&table->lock)
{
	unsigned long *counters = table->counters;
	struct hlist_head *bucket;
	struct cm_pending *entry;

	if (unlikely(!table->buckets))
		return ERR_PTR(-ENODEV);
	bucket = cm_pending_bucket(table, msg->ca_guid, msg->comm_id);
	if (unlikely(cm_pending_find_in(bucket, msg->ca_guid, msg->comm_id) ||
		     (departures && *departures != table->departures)))
		return ERR_PTR(-EAGAIN);
	if (unlikely(msg->is_req && atomic_read(&table->waiting) >= cm_param_read(&max_pending))) {
		trace_icm_pending_drop(msg, CM_PENDING_DROP_FULL);
		counters[CM_PENDING_DROPPED]++;
		return ERR_PTR(-ENOSPC);
	}
	entry = cm_pending_alloc(table);
	if (!entry)
		return ERR_PTR(-ENOMEM);

	entry->table = table;
	entry->arrived = now;
	entry->heard = now;
	entry->delivered = false;
	entry->rejected = false;
	entry->parked = false;
	entry->replying = false;
	entry->ended = false;
	entry->msg = *msg;
	entry->period_ms = 0;
	entry->ahead = table->reqs;
	hlist_add_head(&entry->node, bucket);

	table->refs++;
	if (msg->is_req) {
		table->reqs++;
		atomic_inc(&table->waiting);
	}
	counters[CM_PENDING_CURRENT]++;
	counters[CM_PENDING_PEAK] = max(counters[CM_PENDING_PEAK], counters[CM_PENDING_CURRENT]);
	if (unlikely(counters[CM_PENDING_CURRENT] > table->n_buckets) &&
	    table->n_buckets < CM_PENDING_MAX_BUCKETS)
		queue_work(table->wq, &table->grow);
	trace_icm_pending_add(msg, entry->ahead);
	return entry;
}

/**
 * cm_pending_add - enter a message that no ID knows
 * @table: the port's table
 * @msg: the message
 * @departures: from cm_pending_departures(), before the caller looked for an ID;
 *	NULL if cm_pending_duplicate() had found no entry by then
 * @now: jiffies
 *
 * Context: the port's receive handler, which is the only one to add.
 * Return: the entry, for the caller to end; or an ERR_PTR: -EAGAIN if @msg may be
 * a duplicate, -ENOSPC past max_pending, -ENODEV if the table is closed, -ENOMEM.
 */
struct cm_pending *cm_pending_add(struct cm_pending_table *table, const struct cm_pending_msg *msg,
				  const unsigned int *departures, unsigned long now)
{
	struct cm_pending *entry;
	unsigned long flags;

	spin_lock_irqsave(&table->lock, flags);
	entry = cm_pending_admit(table, msg, departures, now);
	spin_unlock_irqrestore(&table->lock, flags);
	return entry;
}

/**
 * cm_pending_cancel - a REJ says that the sender of a REQ has given it up
 * @table: the port's table
 * @ca_guid: the sender's
 * @comm_id: the sender's
 *
 * A delivered REQ stays: the REJ's handler will tell its ID.
 */
void cm_pending_cancel(struct cm_pending_table *table, __be64 ca_guid, __be32 comm_id)
{
	struct cm_pending *entry;
	unsigned long flags;

	spin_lock_irqsave(&table->lock, flags);
	entry = cm_pending_find(table, ca_guid, comm_id);
	if (entry && entry->msg.is_req) {
		entry->rejected = true;
		if (!READ_ONCE(entry->delivered))
			cm_pending_withdraw(entry, CM_PENDING_DROP_REJECTED);
	}
	spin_unlock_irqrestore(&table->lock, flags);
}

/**
 * __cm_pending_wanted - cm_pending_wanted(), for an entry that has had to wait
 * @entry: a waiting entry whose turn has come
 * @now: jiffies
 *
 * A sender that runs out of tries sends no REJ. Only its silence shows it.
 *
 * Return: false if the caller is to drop the message.
 */
bool __cm_pending_wanted(struct cm_pending *entry, unsigned long now)
{
	const struct cm_pending_msg *msg = &entry->msg;
	struct cm_pending_table *table = entry->table;
	unsigned long flags, period;
	u32 period_ms = 0;
	bool wanted;

	if (msg->is_req)
		period_ms = cm_pending_period_ms(cm_pending_least_mra(msg->timeout_exp),
						 msg->transit_exp);

	spin_lock_irqsave(&table->lock, flags);
	period = msecs_to_jiffies(max(period_ms, entry->period_ms));
	/* The sender's timer wheel makes each period up to an eighth longer. */
	if (!hlist_unhashed(&entry->node) && period &&
	    time_after(now, entry->heard + CM_PENDING_SILENT_PERIODS * (period + period / 8 + 1)))
		cm_pending_withdraw(entry, CM_PENDING_DROP_SILENT);
	wanted = !hlist_unhashed(&entry->node);
	spin_unlock_irqrestore(&table->lock, flags);
	return wanted;
}

/**
 * cm_pending_park - a REQ has to wait for room in its listener's backlog
 * @entry: its entry, waiting or delivered; it is waiting afterwards
 */
void cm_pending_park(struct cm_pending *entry)
{
	struct cm_pending_table *table = entry->table;
	unsigned long flags;

	spin_lock_irqsave(&table->lock, flags);
	if (entry->delivered)
		atomic_inc(&table->waiting);
	entry->delivered = false;
	if (!entry->parked) {
		entry->parked = true;
		table->counters[CM_PENDING_PARKED]++;
		trace_icm_pending_park(&entry->msg, jiffies_to_msecs(jiffies - entry->arrived));
	}
	if (entry->rejected && !hlist_unhashed(&entry->node))
		cm_pending_withdraw(entry, CM_PENDING_DROP_REJECTED);
	spin_unlock_irqrestore(&table->lock, flags);
}

static __always_inline void cm_pending_release_unlock(struct cm_pending *entry, unsigned long flags)
	__releases(&entry->table->lock)
{
	struct cm_pending_table *table = entry->table;

	if (unlikely(!entry->ended || entry->replying)) {
		spin_unlock_irqrestore(&table->lock, flags);
		return;
	}
	cm_pending_free(table, entry);
	cm_pending_put_unlock(table, flags);
}

static noinline void cm_pending_note_wait(const struct cm_pending *entry, unsigned long now)
{
	struct cm_pending_table *table = entry->table;
	unsigned long *longest_ms = &table->counters[CM_PENDING_MAX_WAIT_MS];

	*longest_ms = max_t(unsigned long, *longest_ms, jiffies_to_msecs(now - entry->arrived));
	if (entry->delivered)
		cm_pace_move(&table->pace, entry->arrived, now);
}

/**
 * cm_pending_end - the message has had its answer, or never will
 * @entry: the caller's entry, which it must not use again
 * @now: jiffies
 */
void cm_pending_end(struct cm_pending *entry, unsigned long now)
{
	struct cm_pending_table *table = entry->table;
	unsigned long flags;

	spin_lock_irqsave(&table->lock, flags);
	if (unlikely(entry->msg.is_req && !entry->delivered))
		atomic_dec(&table->waiting);
	if (likely(!hlist_unhashed(&entry->node))) {
		if (trace_icm_pending_end_enabled())
			trace_icm_pending_end(&entry->msg, jiffies_to_msecs(now - entry->arrived));
		if (unlikely(now != entry->arrived))
			cm_pending_note_wait(entry, now);
		cm_pending_unlink(entry);
	}
	entry->ended = true;
	cm_pending_release_unlock(entry, flags);
}

/**
 * cm_pending_mra_timeout - decide on the MRA for a duplicate
 * @entry: from cm_pending_duplicate()
 * @timeout_exp: how long the sender waits for each try
 * @transit_exp: what it adds to the time that an MRA asks for
 * @consumer_exp: what the consumer asked for with ib_send_cm_mra(), or 0
 * @now: jiffies
 *
 * A duplicate that comes well before its sender's timeout is no sign of
 * distress, and some that send those take an MRA for an error.
 *
 * A stock sender keeps the first MRA's value for all its tries, so behind a deep
 * queue that value has to see it through.
 *
 * Return: the MRA's service timeout, or 0 to send none.
 */
int cm_pending_mra_timeout(struct cm_pending *entry, u8 timeout_exp, u8 transit_exp,
			   u8 consumer_exp, unsigned long now)
{
	unsigned long due = entry->arrived + msecs_to_jiffies(iba_time_to_ms(timeout_exp)) * 3 / 4;
	int most = min(cm_param_read(&service_timeout) + CM_PENDING_DEEP_SHIFT, IBA_TIME_MAX);
	int exp = max_t(int, cm_pending_least_mra(timeout_exp), consumer_exp);
	struct cm_pending_table *table = entry->table;
	unsigned long flags;
	u64 wait_us;

	spin_lock_irqsave(&table->lock, flags);
	wait_us = cm_pace_foretell_us(&table->pace, entry->ahead, iba_time_to_ms(exp), now);
	exp = max(exp, min(iba_time_from_us(wait_us >> CM_PENDING_DEEP_SHIFT), most));
	entry->period_ms = max(entry->period_ms, cm_pending_period_ms(exp, transit_exp));
	if (hlist_unhashed(&entry->node) || time_before(entry->heard, due))
		exp = 0;
	else
		trace_icm_pending_mra(&entry->msg, exp);
	spin_unlock_irqrestore(&table->lock, flags);
	return exp;
}

/**
 * cm_pending_mra_done - let the next duplicate have an MRA
 * @entry: from cm_pending_duplicate(); the caller must not use it again
 * @sent: whether this one had
 */
void cm_pending_mra_done(struct cm_pending *entry, bool sent)
{
	unsigned long flags;

	spin_lock_irqsave(&entry->table->lock, flags);
	entry->table->counters[CM_PENDING_MRA_SENT] += sent;
	entry->replying = false;
	cm_pending_release_unlock(entry, flags);
}
