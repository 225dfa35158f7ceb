/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef CM_WAIT_H
#define CM_WAIT_H

#include <linux/workqueue.h>
#include <rdma/ib_mad.h>

#include "cm_param.h"

struct cm_mra_msg;

/* The wait for the answer to a REQ or REP, guarded by its ID's lock. Times are in jiffies. */
struct cm_wait {
	struct delayed_work timer;	/* decides what follows each post */
	struct ib_mad_send_buf *msg;	/* each post of it is for one or more tries */
	unsigned long sent_at;		/* the first post */
	unsigned long next_post;	/* no post is made before */
	unsigned long first_mra;	/* when the first long MRA came */
	u32 try_ms;			/* the consumer's timeout */
	u32 mra_ms;			/* the longest that a long MRA has asked for, or 0 */
	u32 sent, mras;			/* tries in the posts that have ended; MRAs received */
	u8 periods;			/* the wait ends so many times mra_ms after first_mra */
	u8 retries;			/* the consumer's */
	u8 posted, tries_left;		/* tries in the current post, and after it */
	u8 granted;			/* tries that an MRA has granted during the post */
	u8 spread;			/* posts that remain until senders are out of step */
	bool failover;			/* it is a REQ for a failover service */
	bool paused;			/* the timer has the message, and the MAD layer does not */
};

enum cm_wait_step {
	CM_WAIT_POST,
	CM_WAIT_PAUSE,
	CM_WAIT_GIVE_UP,
};

/* Readies a REQ or REP for its first post. Returns false if no wait is to take it over. */
static inline bool cm_wait_prepare(struct ib_mad_send_buf *msg)
{
	if (!cm_param_read(CM_PARAM_MRA_LEASE))
		return false;
	/* Who asks for fewer retries wants to give up soon, and gets no jitter. */
	if (msg->retries == IBA_CM_MAX_RETRIES)
		msg->retries = 0;
	return true;
}

struct cm_wait *cm_wait_create(struct ib_mad_send_buf *msg, u8 retries, bool failover,
			       unsigned long sent_at);
bool cm_wait_mra(struct cm_wait *wait, struct cm_mra_msg *mra, u32 timeout_ms, unsigned long now);
enum cm_wait_step cm_wait_next(struct cm_wait *wait, unsigned long now);

#endif /* CM_WAIT_H */
