// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* GLib's timeouts are in whole milliseconds, which is too coarse for accept times. */
#include "rank/parts.h"

static GSequence *timers;
static int64_t start_ns;

void timer_start(void)
{
	start_ns = link_now_ns();
}

int64_t timer_now_ns(void)
{
	return link_now_ns() - start_ns;
}

/* A new timer goes after those that it equals. */
static int by_time(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
	const struct timer *x = a, *y = b;

	return (x->at_ns > y->at_ns) - (x->at_ns < y->at_ns);
}

void timer_cancel(struct timer *timer)
{
	g_clear_pointer(&timer->place, g_sequence_remove);
}

void timer_set(struct timer *timer, int64_t at_ns)
{
	timers = timers ?: g_sequence_new(NULL);
	timer_cancel(timer);
	timer->at_ns = at_ns;
	timer->place = g_sequence_insert_sorted(timers, timer, by_time, NULL);
}

int64_t timer_fire_due(void)
{
	int64_t now_ns = timer_now_ns();

	while (timers && !g_sequence_is_empty(timers)) {
		struct timer *timer = g_sequence_get(g_sequence_get_begin_iter(timers));

		if (timer->at_ns > now_ns)
			return MAX(timer->at_ns - timer_now_ns(), 0);
		timer_cancel(timer);
		timer->fire(timer->data);
	}
	return G_MAXINT64;
}
