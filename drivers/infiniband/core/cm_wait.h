/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef CM_WAIT_H
#define CM_WAIT_H

#include <linux/jiffies.h>

/* As good as for ever, and within the range of the timer wheel. */
#define CM_WAIT_HOLD_MS (24 * 60 * 60 * 1000U)

/**
 * struct cm_wait - an ID's wait for the answer to its REQ or REP, under the ID's lock
 * @sent_at: when the message was first sent, in jiffies
 * @lease_end: until when the peer's MRAs have asked us to wait
 * @try_ms: the wait after a try that gets no MRA
 * @longest_mra_ms: the longest lease so far; 0 before the first
 * @holds: answers that have arrived and wait in the workqueue
 * @retries: the message's retry count
 * @retries_left: of those, as of @retries_mark; 0 until an MRA gives them back
 * @retries_mark: how many retries the MAD layer had counted then
 * @try_set: an MRA that was no lease has set @try_ms
 */
struct cm_wait {
	unsigned long sent_at;
	unsigned long lease_end;
	u32 try_ms;
	u32 longest_mra_ms;
	u32 holds;
	u8 retries;
	u8 retries_left;
	u8 retries_mark;
	bool try_set;
};

/* A message is about to be sent. */
static inline void cm_wait_start(struct cm_wait *wait, u32 try_ms, u8 retries, unsigned long now)
{
	*wait = (struct cm_wait){
		.sent_at = now, .lease_end = now, .try_ms = try_ms, .retries = retries,
	};
}

bool cm_wait_lease_enabled(void);
u32 cm_wait_mra(struct cm_wait *wait, u32 mra_ms, int retries_done, bool lease, unsigned long now);
u32 cm_wait_hold(struct cm_wait *wait);
u32 cm_wait_release(struct cm_wait *wait, unsigned long now);
u32 cm_wait_expired(struct cm_wait *wait, int retries_done, unsigned long now);

#endif /* CM_WAIT_H */
