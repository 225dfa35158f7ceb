/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef CM_PENDING_H
#define CM_PENDING_H

#include <linux/types.h>

struct cm_pending;
struct cm_pending_table;
struct workqueue_struct;

/**
 * struct cm_pending_msg - what the table needs to know of a REQ or REP
 * @ca_guid: the sender's; with @comm_id, the key. A LID is none: RoCE has no LIDs.
 * @tid: the transaction ID, which a duplicate repeats
 * @comm_id: the sender's communication ID
 * @qpn: the sender's QPN, which a duplicate repeats
 * @psn: the sender's starting PSN, which a duplicate repeats
 * @is_req: else it is a REP
 * @timeout_exp: how long the sender waits for each try; 0 in a REP, which does not say
 * @transit_exp: what it adds to that for the round trip; 0 in a REP
 */
struct cm_pending_msg {
	__be64 ca_guid;
	__be64 tid;
	__be32 comm_id;
	u32 qpn;
	u32 psn;
	bool is_req;
	u8 timeout_exp;
	u8 transit_exp;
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

bool cm_pending_enabled(void);

struct cm_pending_table *cm_pending_create(struct workqueue_struct *wq);
void cm_pending_close(struct cm_pending_table *table);
void cm_pending_destroy(struct cm_pending_table *table);
unsigned long cm_pending_counter(struct cm_pending_table *table, enum cm_pending_counter counter);

bool cm_pending_duplicate(struct cm_pending_table *table, const struct cm_pending_msg *msg,
			  unsigned long now, struct cm_pending **mra_for);
void cm_pending_late_duplicate(struct cm_pending_table *table, const struct cm_pending_msg *msg);
struct cm_pending *cm_pending_add(struct cm_pending_table *table, const struct cm_pending_msg *msg,
				  unsigned long now);
void cm_pending_cancel(struct cm_pending_table *table, __be64 ca_guid, __be32 comm_id);

bool cm_pending_wanted(struct cm_pending *entry, unsigned long now);
void cm_pending_deliver(struct cm_pending *entry);
void cm_pending_park(struct cm_pending *entry);
void cm_pending_end(struct cm_pending *entry, unsigned long now);

int cm_pending_mra_timeout(struct cm_pending *entry, u8 timeout_exp, u8 transit_exp,
			   u8 consumer_exp, unsigned long now);
void cm_pending_mra_done(struct cm_pending *entry, bool sent);

#endif /* CM_PENDING_H */
