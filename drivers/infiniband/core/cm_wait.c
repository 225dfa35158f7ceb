// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * When the sender of a REQ or REP tries again, and when it gives up.
 *
 * Senders that began together would overflow their peer's receive ring again at
 * each retry. So the second retry is moved by a random time. A REQ's comes early,
 * since its client may have a deadline, and a try is added. A REP's comes late.
 * A failover service's client then gets back in step, or old requests with few
 * tries left would take the places that new ones get in a backlog.
 *
 * Each MRA takes the message out of the MAD layer for the time that it asks for,
 * which frees a slot of the flow control there. What follows depends on the MRA:
 *
 *	short	It asks for the REQ's own timeout, and means that the listener is
 *		making progress. The tries start afresh.
 *	long	The sender waits that long for each of its tries, even if the peer
 *		falls silent. Further MRAs add no tries, or a hung listener would
 *		never be noticed. Only a failover service is then asked at the usual
 *		pace, and given up if it is silent for all of the usual tries.
 */
#include <linux/jhash.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <rdma/ib_mad.h>

#include "cm_msgs.h"
#include "cm_wait.h"

/* Time enough for a port to take 10,000 MADs or more */
#define CM_WAIT_MAX_JITTER_MS 8000
/* Short MRAs count for so long, in case a peer sends them without progress. */
#define CM_WAIT_SHORT_LIMIT (24UL * 60 * 60 * HZ)

/* Values of cm_wait.spread: what the next post is */
enum { CM_SPREAD_DONE, CM_SPREAD_EXTRA, CM_SPREAD_RANDOM };

module_param_cb(mra_lease, &cm_param_ops, CM_PARAM_ARG(MRA_LEASE), 0644);
MODULE_PARM_DESC(mra_lease,
		 "Act on every MRA received, not only the first, and spread out retries");

static bool cm_wait_is_req(const struct ib_mad_send_buf *msg)
{
	return ((const struct ib_mad_hdr *)msg->mad)->attr_id == CM_REQ_ATTR_ID;
}

/**
 * cm_wait_create - take over the retries of a REQ or REP
 * @msg: in its first post, which cm_wait_prepare() has allowed, or just back from it
 * @retries: the consumer's
 * @failover: its connection is of a failover service
 * @sent_at: when that post was made, in jiffies
 *
 * Return: the wait, for kfree(); or NULL if there is no memory.
 */
__cold struct cm_wait *cm_wait_create(struct ib_mad_send_buf *msg, u8 retries, bool failover,
				      unsigned long sent_at)
{
	struct cm_wait *wait = kzalloc(sizeof(*wait), GFP_ATOMIC | __GFP_NOWARN);

	if (!wait)
		return NULL;
	wait->msg = msg;
	wait->sent_at = sent_at;
	wait->next_post = sent_at;
	wait->try_ms = msg->timeout_ms;
	wait->retries = retries;
	wait->posted = retries + 1;
	wait->failover = failover && cm_wait_is_req(msg);
	wait->spread = retries == IBA_CM_MAX_RETRIES ? CM_SPREAD_RANDOM : CM_SPREAD_DONE;
	return wait;
}

/* A consumer's own MRA proves no progress, even where it equals the REQ's timeout. */
static bool cm_wait_is_short(const struct cm_wait *wait, u8 exp)
{
	struct cm_req_msg *req = wait->msg->mad;

	return cm_wait_is_req(wait->msg) && exp < CM_PARAM_USUAL_MRA &&
	       exp == IBA_GET(CM_REQ_REMOTE_CM_RESPONSE_TIMEOUT, req);
}

/**
 * cm_wait_mra - an MRA has arrived
 * @wait: the wait that it is for
 * @mra: the MRA
 * @timeout_ms: what it asks for, with the round trip, within the administrator's bounds
 * @now: jiffies
 *
 * Return: true if the caller is to cancel the current post.
 */
__cold bool cm_wait_mra(struct cm_wait *wait, struct cm_mra_msg *mra, u32 timeout_ms,
			unsigned long now)
{
	if (IBA_GET(CM_MRA_MESSAGE_MRAED, mra) !=
	    (cm_wait_is_req(wait->msg) ? CM_MSG_RESPONSE_REQ : CM_MSG_RESPONSE_REP))
		return false;
	wait->mras++;
	timeout_ms = max(timeout_ms, wait->try_ms);
	if (cm_wait_is_short(wait, IBA_GET(CM_MRA_SERVICE_TIMEOUT, mra))) {
		if (!wait->retries || time_after(now, wait->sent_at + CM_WAIT_SHORT_LIMIT))
			return false;
		/* The pause stands for the first try. */
		wait->granted = wait->retries;
		if (wait->failover)
			wait->mra_ms = 0;
	} else {
		if (!wait->mra_ms)
			wait->first_mra = now;
		wait->mra_ms = max(wait->mra_ms, timeout_ms);
		wait->granted = wait->retries + 1;
	}
	wait->spread = CM_SPREAD_DONE;
	wait->next_post = now + msecs_to_jiffies(timeout_ms);
	return true;
}

/* Accounts for the post that has ended, and for the MRAs that came meanwhile. */
static void cm_wait_count_tries(struct cm_wait *wait)
{
	if (wait->posted) {
		wait->sent += 1 + wait->msg->retries;
		wait->tries_left += wait->posted - 1 - wait->msg->retries;
	}
	/* A failover service gets the time that the MAD layer would give it, and no more. */
	if (wait->mra_ms && !wait->periods)
		wait->periods = 1 + (wait->failover ? wait->tries_left : wait->retries);
	if (wait->mra_ms && !wait->failover)
		wait->tries_left = wait->periods;
	else if (wait->granted)
		wait->tries_left = wait->granted;
	wait->posted = 0;
	wait->granted = 0;
}

/* The MAD layer's timers are late by about a sixteenth, and this must be no sooner. */
static unsigned long cm_wait_limit(const struct cm_wait *wait)
{
	return wait->first_mra + wait->periods * msecs_to_jiffies(wait->mra_ms + wait->mra_ms / 16);
}

static int cm_wait_jitter_ms(const struct cm_wait *wait)
{
	/* The low half of a TID differs within a host, and is random between hosts. */
	u32 random = jhash_1word(be64_to_cpu(((struct ib_mad_hdr *)wait->msg->mad)->tid), 0);
	int ms = reciprocal_scale(random, min_t(u32, wait->try_ms, CM_WAIT_MAX_JITTER_MS));

	return cm_wait_is_req(wait->msg) ? -ms : ms;
}

/**
 * cm_wait_next - what to do while the MAD layer does not have the message
 * @wait: the wait
 * @now: jiffies
 *
 * Return: the step. The message is ready for CM_WAIT_POST. CM_WAIT_PAUSE lasts until @next_post.
 */
__cold enum cm_wait_step cm_wait_next(struct cm_wait *wait, unsigned long now)
{
	u32 timeout_ms = wait->mra_ms && !wait->failover ? wait->mra_ms : wait->try_ms;
	u32 tries = 1, left_ms;

	cm_wait_count_tries(wait);
	if (wait->mra_ms && time_after(wait->next_post, cm_wait_limit(wait)))
		wait->next_post = cm_wait_limit(wait);
	if (time_before(now, wait->next_post))
		return CM_WAIT_PAUSE;
	if (!wait->tries_left || (wait->mra_ms && time_after_eq(now, cm_wait_limit(wait))))
		return CM_WAIT_GIVE_UP;

	wait->tries_left += wait->spread == CM_SPREAD_EXTRA && cm_wait_is_req(wait->msg);
	if (wait->spread == CM_SPREAD_RANDOM)
		timeout_ms += cm_wait_jitter_ms(wait);
	else if (wait->spread == CM_SPREAD_EXTRA && wait->failover)
		timeout_ms = 1 - cm_wait_jitter_ms(wait);
	else
		tries = wait->tries_left;
	wait->spread -= !!wait->spread;
	if (wait->mra_ms) {
		left_ms = jiffies_to_msecs(cm_wait_limit(wait) - now);
		tries = clamp(left_ms / (timeout_ms + timeout_ms / 8), 1U, tries);
		timeout_ms = min(timeout_ms, left_ms);
	}
	wait->posted = tries;
	wait->tries_left -= tries;
	wait->msg->retries = tries - 1;
	wait->msg->timeout_ms = timeout_ms;
	return CM_WAIT_POST;
}
