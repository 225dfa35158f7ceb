// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * How long the sender of a REQ or REP waits. The MAD layer runs the timer and
 * the retries; each function here says what the current wait becomes, in
 * milliseconds, or 0 to leave it.
 *
 *	a try		try_ms, as the MAD layer has it
 *	an MRA		a lease: it extends this wait alone, and gives the used
 *			tries back, so only a silent peer uses them up
 *	an answer	holds the timer until its handler has run
 *	the last try	is followed by the tries that were given back
 *
 * Leases end when the message is as old as it could get without them, which is
 * all its tries at the longest MRA's value. Else a hung listener, whose CM goes
 * on sending MRAs, would never be noticed.
 */
#include <linux/minmax.h>
#include <linux/module.h>

#include "cm_wait.h"

static bool mra_lease = IS_ENABLED(CONFIG_INFINIBAND_CM_AUTO_MRA);
module_param(mra_lease, bool, 0644);
MODULE_PARM_DESC(mra_lease,
		 "Each MRA received extends only the current wait, and gives the used tries back");

/**
 * cm_wait_lease_enabled - whether MRAs are leases
 *
 * Return: the mra_lease parameter.
 */
bool cm_wait_lease_enabled(void)
{
	return READ_ONCE(mra_lease);
}

static bool cm_wait_too_old(const struct cm_wait *wait, unsigned long now)
{
	unsigned long period = msecs_to_jiffies(wait->longest_mra_ms);

	/* The timer wheel makes each of those waits up to an eighth longer. */
	return now - wait->sent_at >= (wait->retries + 1) * (period + period / 8);
}

/**
 * cm_wait_mra - an MRA has arrived
 * @wait: the wait that it is for
 * @mra_ms: what it asks for, with the round trip
 * @retries_done: as the MAD layer has counted them since the message was last posted
 * @lease: if false, only the first MRA counts, and it sets every later try too
 * @now: jiffies
 *
 * Return: the new wait, or 0.
 */
u32 cm_wait_mra(struct cm_wait *wait, u32 mra_ms, int retries_done, bool lease, unsigned long now)
{
	unsigned long end;

	if (lease) {
		mra_ms = max(mra_ms, wait->try_ms);
		wait->longest_mra_ms = max(wait->longest_mra_ms, mra_ms);
		if (cm_wait_too_old(wait, now))
			return 0;
		wait->retries_left = wait->retries;
		wait->retries_mark = retries_done;
	} else {
		if (wait->try_set)
			return 0;
		wait->try_set = true;
		wait->try_ms = mra_ms;
		wait->lease_end = now;
	}

	end = now + msecs_to_jiffies(mra_ms);
	if (time_before(end, wait->lease_end))
		return 0;
	wait->lease_end = end;
	return wait->holds ? 0 : mra_ms;
}

/**
 * cm_wait_hold - an answer has arrived, and its handler has not run yet
 * @wait: the wait that it is for
 *
 * Return: the new wait, or 0.
 */
u32 cm_wait_hold(struct cm_wait *wait)
{
	return wait->holds++ ? 0 : CM_WAIT_HOLD_MS;
}

/**
 * cm_wait_release - the handler has refused an answer that held the timer
 * @wait: the wait that it was for
 * @now: jiffies
 *
 * Return: the new wait, or 0.
 */
u32 cm_wait_release(struct cm_wait *wait, unsigned long now)
{
	/* There are none if the ID has begun another message meanwhile. */
	if (!wait->holds || --wait->holds)
		return 0;
	if (time_before(now, wait->lease_end))
		return max(wait->try_ms, jiffies_to_msecs(wait->lease_end - now));
	return wait->try_ms;
}

/**
 * cm_wait_expired - the MAD layer has run out of tries
 * @wait: the wait
 * @retries_done: as the MAD layer has counted them since the message was last posted
 * @now: jiffies
 *
 * The MAD layer has no call that restores tries, so the caller posts the message
 * anew for each one that is left, with no retries.
 *
 * Return: the wait after that post, or 0 to give up.
 */
u32 cm_wait_expired(struct cm_wait *wait, int retries_done, unsigned long now)
{
	int left = wait->retries_left - (retries_done - wait->retries_mark);

	wait->retries_left = max(left - 1, 0);
	wait->retries_mark = 0;
	if (wait->holds)
		return CM_WAIT_HOLD_MS;
	return left > 0 && !cm_wait_too_old(wait, now) ? wait->try_ms : 0;
}
