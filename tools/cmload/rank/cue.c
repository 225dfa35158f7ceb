// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* GLib's timeouts are in whole milliseconds, which is too coarse for accept times. */
#include "rank/parts.h"

static GSequence *cues;
static int64_t start_ns;

void cue_start(void)
{
	start_ns = link_now_ns();
}

int64_t cue_now_ns(void)
{
	return link_now_ns() - start_ns;
}

/* A new cue goes after those that it equals. */
static int by_time(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
	const struct cue *x = a, *y = b;

	return (x->at_ns > y->at_ns) - (x->at_ns < y->at_ns);
}

void cue_cancel(struct cue *cue)
{
	g_clear_pointer(&cue->place, g_sequence_remove);
}

void cue_set(struct cue *cue, int64_t at_ns)
{
	cues = cues ?: g_sequence_new(NULL);
	cue_cancel(cue);
	cue->at_ns = at_ns;
	cue->place = g_sequence_insert_sorted(cues, cue, by_time, NULL);
}

int64_t cue_ring_due(void)
{
	int64_t now_ns = cue_now_ns();

	while (cues && !g_sequence_is_empty(cues)) {
		struct cue *cue = g_sequence_get(g_sequence_get_begin_iter(cues));

		if (cue->at_ns > now_ns)
			return MAX(cue->at_ns - cue_now_ns(), 0);
		cue_cancel(cue);
		cue->ring(cue->data);
	}
	return G_MAXINT64;
}
