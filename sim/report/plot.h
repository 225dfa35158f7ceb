/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Plots as SVG, drawn by gnuplot. Labels may be any text: gnuplot never sees them. */
#ifndef CMSTORM_PLOT_H
#define CMSTORM_PLOT_H

#include <glib.h>
#include <stdbool.h>

/* More series than this repeat their colours. */
#define PLOT_COLOURS 8

struct plot;

enum plot_style {
	PLOT_STEPS,	/* a value holds until the next */
	PLOT_POINTS,	/* marks, joined by lines */
	PLOT_BARS,	/* a group of bars for each category */
};

/**
 * struct plot_axis - how the y axis looks
 * @label: what it measures
 * @log: the scale is logarithmic; values of 0 are left out
 * @whole: it counts things, so no mark falls between whole numbers
 * @max: its end, or 0 to fit the data
 */
struct plot_axis {
	const char *label;
	bool log;
	bool whole;
	double max;
};

/* Whether gnuplot is installed. If not, @error says how to get it. */
bool plot_available(GError **error);

/* An empty plot, for plot_finish(). The y axis holds counts or times, from 0. */
struct plot *plot_new(enum plot_style style, const char *x_label, struct plot_axis y);

/* Names the next whole x value, from 0. A plot with categories has no other marks on that axis. */
void plot_category(struct plot *plot, const char *label);

/* Starts a series; "" keeps it out of the key. @colour gives a thing one look in all plots. */
void plot_series(struct plot *plot, const char *label, unsigned int colour);

/* Adds to the last series. A series with no point is left out. */
void plot_point(struct plot *plot, double x, double y);

/**
 * plot_finish - draw a plot, and free it
 * @plot: the plot
 * @id: a word that no other plot of the page has
 * @error: set on failure
 *
 * Return: an svg element, for g_free(); "" if there is no point to draw; NULL on failure.
 */
char *plot_finish(struct plot *plot, const char *id, GError **error);

#endif /* CMSTORM_PLOT_H */
