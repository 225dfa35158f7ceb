// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Virtual time. It moves only while every task sleeps, and the idle hook is asked
 * before it does. That is where the director is woken.
 *
 * Things happen when a timer of the storm fires, or at a tick if a kernel timer causes
 * them. Interrupts come a little late, by an amount that depends on all that the guest
 * has done before. So the time is that of the last timer or tick, never the clock's own.
 */
#include <linux/hrtimer.h>
#include <linux/sched.h>

#include "uml.h"

/* The timer wheel rounds by the time of day, so every storm starts at the same one. */
#define CLOCK_START_JIFFIES BIT(15)
/* Interrupts are about a microsecond late at most. */
#define CLOCK_MARGIN_NS (10 * NSEC_PER_USEC)
/* No timer of ib_cm's is longer than a day. */
#define CLOCK_STUCK_NS (3LL * 24 * 60 * 60 * NSEC_PER_SEC)

static struct timerqueue_head timers;
static struct hrtimer wakeup;
static struct task_struct *sleeper;
static bool activity, long_sleep;
static s64 start_ns, last_timer_ns, last_alive_ns;

static bool clock_idle(void)
{
	if (!sleeper || !activity) {
		if (!long_sleep && ktime_get_ns() - last_alive_ns > CLOCK_STUCK_NS)
			storm_die("the storm is stuck, with %ld MADs held by ib_cm",
				  storm.mads_held);
		return false;
	}
	wake_up_process(sleeper);
	sleeper = NULL;
	return true;
}

/* Something has happened that the director must look at before time moves on. */
void clock_activity(void)
{
	activity = true;
}

static enum hrtimer_restart clock_wake(struct hrtimer *hrtimer)
{
	clock_activity();
	return HRTIMER_NORESTART;
}

static void clock_wait(void)
{
	sleeper = current;
	set_current_state(TASK_IDLE);
	schedule();
	activity = false;
	last_alive_ns = ktime_get_ns();
}

/* Lets everything else run as far as it can, in no time. */
void clock_settle(void)
{
	clock_activity();
	clock_wait();
}

/* When to wake for a timer: never so near a tick that a late interrupt changes their order. */
static s64 clock_wake_ns(const struct timerqueue_node *timer)
{
	s64 since_tick_ns = timer->expires % TICK_NSEC;
	s64 tick_ns = start_ns + timer->expires - since_tick_ns;

	if (!since_tick_ns)
		return tick_ns;
	return tick_ns + clamp_t(s64, since_tick_ns, CLOCK_MARGIN_NS, TICK_NSEC - CLOCK_MARGIN_NS);
}

/* Lets time pass, until the next timer or any activity. */
void clock_sleep(void)
{
	const struct timerqueue_node *next = timerqueue_getnext(&timers);

	/* A timer that is due already would still take its microsecond. */
	if (next && clock_wake_ns(next) <= (s64)ktime_get_ns())
		clock_activity();
	else if (next)
		hrtimer_start(&wakeup, clock_wake_ns(next), HRTIMER_MODE_ABS);
	long_sleep = next;
	clock_wait();
	long_sleep = false;
	hrtimer_cancel(&wakeup);

	next = timerqueue_getnext(&timers);
	if (next && clock_wake_ns(next) <= last_alive_ns)
		last_timer_ns = max(last_timer_ns, next->expires);
}

void clock_start(void)
{
	unsigned long ticks = CLOCK_START_JIFFIES - jiffies % CLOCK_START_JIFFIES;
	s64 now_ns = ktime_get_ns();

	start_ns = now_ns - now_ns % TICK_NSEC + ticks * TICK_NSEC;
	last_timer_ns = 0;
	while (ktime_get_ns() < start_ns) {
		hrtimer_start(&wakeup, start_ns, HRTIMER_MODE_ABS);
		clock_wait();
	}
}

s64 clock_now(void)
{
	s64 now_ns = ktime_get_ns() - start_ns;

	return max(last_timer_ns, now_ns - now_ns % TICK_NSEC);
}

void clock_init(void)
{
	timerqueue_init_head(&timers);
#if GUEST_LATEST
	hrtimer_setup(&wakeup, clock_wake, CLOCK_MONOTONIC, HRTIMER_MODE_ABS);
#else
	hrtimer_init(&wakeup, CLOCK_MONOTONIC, HRTIMER_MODE_ABS);
	wakeup.function = clock_wake;
#endif
	um_idle_hook = clock_idle;
}

void storm_timer_init(struct timer *timer, void (*ring)(struct timer *timer))
{
	timerqueue_init(&timer->node);
	timer->ring = ring;
}

bool storm_timer_armed(struct timer *timer)
{
	return timerqueue_node_queued(&timer->node);
}

void storm_timer_cancel(struct timer *timer)
{
	if (storm_timer_armed(timer))
		timerqueue_del(&timers, &timer->node);
}

void storm_timer_set(struct timer *timer, s64 at_ns)
{
	storm_timer_cancel(timer);
	timer->node.expires = at_ns;
	timerqueue_add(&timers, &timer->node);
	clock_activity();
}

bool timers_left(void)
{
	return timerqueue_getnext(&timers);
}

/* Runs the first timer if it is due. */
bool storm_timer_fire_next(void)
{
	struct timerqueue_node *next = timerqueue_getnext(&timers);
	struct timer *timer = container_of(next, struct timer, node);

	if (!next || next->expires > clock_now())
		return false;
	timerqueue_del(&timers, next);
	timer->ring(timer);
	return true;
}
