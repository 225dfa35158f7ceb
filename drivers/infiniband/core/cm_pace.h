/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef CM_PACE_H
#define CM_PACE_H

#include <linux/jiffies.h>
#include <linux/math64.h>
#include <linux/minmax.h>

/* A request that is answered sooner than this says nothing about a slow queue. */
#define CM_PACE_PROMPT_MS 100
/* The pace is a mean over about so many answers. */
#define CM_PACE_WINDOW 64

/**
 * struct cm_pace - how fast a port's waiting REQs are being answered
 * @last_move: when the last one was, in jiffies
 * @busy: jiffies that @moves took, without the time when nothing waited
 * @moves: answers counted
 */
struct cm_pace {
	unsigned long last_move;
	unsigned long busy;
	unsigned int moves;
};

/* A request that arrived at @arrived has been answered. */
static inline void cm_pace_move(struct cm_pace *pace, unsigned long arrived, unsigned long now)
{
	unsigned long took = now - arrived;

	if (took < msecs_to_jiffies(CM_PACE_PROMPT_MS))
		return;
	if (pace->moves) {
		/* Another CPU may have read the clock later, and come first. */
		if (time_before(now, pace->last_move))
			now = pace->last_move;
		took = min(took, now - pace->last_move);
	}
	pace->last_move = now;
	pace->busy += took;
	if (++pace->moves == CM_PACE_WINDOW) {
		pace->moves /= 2;
		pace->busy /= 2;
	}
}

/*
 * How long a request waits that has @ahead others before it, in microseconds. A
 * queue that has stood still for @stalled_ms, and for twice its pace, foretells
 * nothing: its listener may be hung.
 */
static inline u64 cm_pace_foretell_us(const struct cm_pace *pace, unsigned int ahead,
				      u32 stalled_ms, unsigned long now)
{
	unsigned long patience;

	if (!pace->moves)
		return 0;
	patience = max(msecs_to_jiffies(stalled_ms), 2 * pace->busy / pace->moves);
	if (time_after(now, pace->last_move + patience))
		return 0;
	return div_u64(jiffies64_to_msecs(pace->busy) * USEC_PER_MSEC, pace->moves) * ahead;
}

#endif /* CM_PACE_H */
