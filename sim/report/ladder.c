// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Rungs are evenly spaced, each with its time: to scale, an answer would hide its request. */
#include "report/ladder.h"

#include <string.h>

#include "base/error.h"
#include "base/table.h"

#define WIDTH 380
#define TIME_X 66
#define ACTIVE_X 95
#define PASSIVE_X 285
#define MIDDLE_X ((ACTIVE_X + PASSIVE_X) / 2)
#define TOP 44
#define RUNG 24
#define NAME_MAX_CHARS 20
#define EXCHANGE_MAX 24

/**
 * struct exchange - the MADs of one connection
 * @mads: in order; of more than EXCHANGE_MAX, the first and the last EXCHANGE_MAX / 2
 * @count: how many @mads holds
 * @omitted: how many are left out in the middle
 */
struct exchange {
	struct logged_mad mads[EXCHANGE_MAX];
	unsigned int count;
	unsigned int omitted;
};

static const char *const colours[CM_MESSAGES] = {
	[CM_REQ] = "#444444",
	[CM_MRA] = "#0072b2",
	[CM_REJ] = "#c23b00",
	[CM_REP] = "#007a59",
	[CM_RTU] = "#007a59",
	[CM_DREQ] = "#9a4d7a",
	[CM_DREP] = "#9a4d7a",
	[CM_SIDR_REQ] = "#444444",
	[CM_SIDR_REP] = "#007a59",
};

static void draw_side(const struct storm *storm, unsigned int host, const char *role, int x, int bottom,
		      GString *out)
{
	g_autofree char *name = label_shorten(topology_host_name(storm->topology, host), NAME_MAX_CHARS);
	g_autofree char *escaped = g_markup_escape_text(name, -1);

	g_string_append_printf(out, "<text x='%d' y='14' font-weight='bold'>%s</text>\n", x,
			       escaped);
	g_string_append_printf(out, "<text x='%d' y='31' fill='#555'>host %u, %s</text>\n", x,
			       host, role);
	g_string_append_printf(out, "<path d='M%d %dV%d' stroke='#999' stroke-width='2'/>\n", x,
			       TOP - 4, bottom);
}

static void draw_rung(const struct logged_mad *mad, bool from_active, int y, GString *out)
{
	int from = from_active ? ACTIVE_X : PASSIVE_X;
	int to = from_active ? PASSIVE_X : ACTIVE_X;
	int back = from_active ? -8 : 8;
	const char *colour = colours[mad->kind];

	g_string_append_printf(out, "<g class='mad' fill='%s'>", colour);
	g_string_append_printf(out, "<text x='%d' y='%d' text-anchor='end' fill='#555'>%s</text>",
			       TIME_X, y + 4, figure_seconds(mad->at_ns / 1e9).text);
	g_string_append_printf(out, "<text x='%d' y='%d'>%s%s</text>", MIDDLE_X, y - 4,
			       cm_message_labels[mad->kind], mad->lost ? ", lost" : "");
	if (mad->lost)
		g_string_append_printf(out, "<path d='M%d %dH%dm-4-4l8 8m0-8l-8 8' stroke='%s'/>",
				       from, y, to + 5 * back, colour);
	else
		g_string_append_printf(out, "<path d='M%d %dH%dl%d-3v6l%d-3' stroke='%s'/>", from,
				       y, to + back / 4, back, -back, colour);
	g_string_append(out, "</g>\n");
}

static void exchange_add(struct exchange *exchange, const struct logged_mad *mad)
{
	struct logged_mad *tail = exchange->mads + EXCHANGE_MAX / 2;

	if (exchange->count == EXCHANGE_MAX) {
		memmove(tail, tail + 1, (EXCHANGE_MAX / 2 - 1) * sizeof(*tail));
		exchange->count--;
		exchange->omitted++;
	}
	exchange->mads[exchange->count++] = *mad;
}

static void draw(const struct storm *storm, const struct storm_request *request,
		 const struct exchange *exchange, GString *out)
{
	unsigned int ranks = storm->plan->job.ranks_per_host, client = request->from / ranks;
	int bottom = TOP + RUNG * (exchange->count + !!exchange->omitted) + RUNG / 2;
	int y = TOP;

	g_string_append_printf(out,
			       "<svg class='ladder' viewBox='0 0 %d %d' font-size='12' "
			       "text-anchor='middle'>\n",
			       WIDTH, bottom);
	draw_side(storm, client, "client", ACTIVE_X, bottom, out);
	draw_side(storm, request->to / ranks, "listener", PASSIVE_X, bottom, out);
	for (unsigned int i = 0; i < exchange->count; i++) {
		if (exchange->omitted && i == EXCHANGE_MAX / 2) {
			y += RUNG;
			g_string_append_printf(
				out, "<text x='%d' y='%d' font-style='italic'>%s more</text>\n",
				MIDDLE_X, y - 2, figure_count(exchange->omitted).text);
		}
		y += RUNG;
		draw_rung(&exchange->mads[i], exchange->mads[i].from == client, y, out);
	}
	g_string_append(out, "</svg>\n");
}

bool ladder_draw(const struct storm *storm, unsigned int request, GString *out, GError **error)
{
	FILE *log = storm->options.observer.log;
	struct exchange exchange = {};
	struct logged_mad mad;
	bool whole = !fseek(log, 0, SEEK_SET);

	while (whole && fread_unlocked(&mad, sizeof(mad), 1, log))
		if (mad.request == request)
			exchange_add(&exchange, &mad);
	draw(storm, &storm->plan->requests[request], &exchange, out);
	return (whole && !ferror(log)) ||
	       error_broken(error, "cannot keep the report's MADs in %s; if it is full, set TMPDIR to another directory",
			    g_get_tmp_dir());
}
