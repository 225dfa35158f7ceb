// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * gnuplot's language can run commands, and its SVG driver lets some markup
 * through. So a label goes in as a token of its length, which gets it the right
 * room, and takes the token's place, escaped, in the finished picture.
 */
#include "report/plot.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/table.h"
#include "engine/sandbox/sandbox.h"

#define LABEL_MAX 36
#define LEVEL_LABELS_MAX 64	/* characters that fit side by side under the x axis */
#define BAR_GROUP_WIDTH 0.8

struct series {
	GString *points;
	char *token;
	unsigned int colour;
};

struct plot {
	enum plot_style style;
	GString *setup;
	GString *categories;
	GArray *series;
	GPtrArray *labels;
	unsigned int n_categories;
	unsigned int longest_category;
	struct plot_axis y;
	double x_max, y_min, y_max;
};

/* Okabe and Ito's palette, which the colour-blind can tell apart. */
static const char *const colours[PLOT_COLOURS] = {
	"#d55e00", "#e6b000", "#0072b2", "#009e73", "#cc79a7", "#56b4e9", "#555555", "#8c564b",
};

bool plot_available(GError **error)
{
	g_autofree char *path = g_find_program_in_path("gnuplot");

	if (!path)
		error_refuse(error,
			     "plots need gnuplot, which is not on PATH; install gnuplot-nox");
	return path;
}

static char *token_for(struct plot *plot, const char *label)
{
	g_autofree char *text = label_shorten(label, LABEL_MAX);
	GString *token = g_string_new(NULL);

	g_string_printf(token, "Q%uQ", plot->labels->len);
	while (token->len < (size_t)g_utf8_strlen(text, -1))
		g_string_append_c(token, 'x');
	g_ptr_array_add(plot->labels, g_markup_escape_text(text, -1));
	return g_string_free(token, false);
}

struct plot *plot_new(enum plot_style style, const char *x_label, struct plot_axis y)
{
	struct plot *plot = g_new0(struct plot, 1);
	g_autofree char *x_token = NULL;
	g_autofree char *y_token = NULL;

	plot->style = style;
	plot->y = y;
	plot->y_min = INFINITY;
	plot->setup = g_string_new(NULL);
	plot->categories = g_string_new(NULL);
	plot->series = g_array_new(false, false, sizeof(struct series));
	plot->labels = g_ptr_array_new_with_free_func(g_free);
	x_token = token_for(plot, x_label);
	y_token = token_for(plot, y.label);
	g_string_printf(plot->setup, "set xlabel '%s'\nset ylabel '%s'\n", *x_label ? x_token : "",
			y_token);
	return plot;
}

void plot_category(struct plot *plot, const char *label)
{
	g_autofree char *token = token_for(plot, label);

	g_string_append_printf(plot->categories, "%s'%s' %u", plot->n_categories ? "," : "", token,
			       plot->n_categories);
	plot->n_categories++;
	plot->longest_category = MAX(plot->longest_category, strlen(token));
}

void plot_series(struct plot *plot, const char *label, unsigned int colour)
{
	struct series series = { g_string_new(NULL), *label ? token_for(plot, label) : g_strdup(""),
				 colour };

	g_array_append_val(plot->series, series);
}

void plot_point(struct plot *plot, double x, double y)
{
	struct series *series = &g_array_index(plot->series, struct series, plot->series->len - 1);
	char x_text[G_ASCII_DTOSTR_BUF_SIZE], y_text[G_ASCII_DTOSTR_BUF_SIZE];

	if (!isfinite(x) || !isfinite(y) || (plot->y.log && y <= 0))
		return;
	g_string_append_printf(series->points, "%s %s\n",
			       g_ascii_formatd(x_text, sizeof(x_text), "%.9g", x),
			       g_ascii_formatd(y_text, sizeof(y_text), "%.9g", y));
	plot->x_max = MAX(plot->x_max, x);
	plot->y_min = MIN(plot->y_min, y);
	plot->y_max = MAX(plot->y_max, y);
}

/* Ranges are always given: gnuplot refuses to fit one to a single value. */
static void script_axis(GString *script, char name, const struct plot_axis *axis, double min,
			double max)
{
	if (axis->log) {
		g_string_append_printf(script, "set logscale %c\nset %crange [%g:%g]\n", name, name,
				       min / 1.5, axis->max ? axis->max : max * 1.5);
	} else {
		/* The margin keeps a line at 0 off the border. */
		max = axis->max ? axis->max : max ? max * 1.04 : 1;
		g_string_append_printf(script, "set %crange [%g:%g]\n", name, -max / 100, max);
		if (axis->whole && max < 10)
			g_string_append_printf(script, "set %ctics 1\n", name);
	}
	g_string_append_printf(script, "set format %c '%%.10g'\n", name);
}

static void script_series(GString *script, const struct plot *plot, unsigned int index)
{
	const struct series *series = &g_array_index(plot->series, struct series, index);
	unsigned int count = plot->series->len;
	double width = BAR_GROUP_WIDTH / count;
	/* Earlier series are drawn heavier, so that they show under one that coincides. */
	double weight = count > 3 ? 2 : 2.2 + 1.7 * (count - 1 - index);

	g_string_append(script, "'-' ");
	if (plot->style == PLOT_BARS)
		g_string_append_printf(script, "using ($1+%g):2:(%g) with boxes",
				       (index + 0.5) * width - BAR_GROUP_WIDTH / 2, width * 0.9);
	else if (plot->style == PLOT_STEPS)
		g_string_append_printf(script, "with steps lw %g", weight);
	else
		g_string_append_printf(script, "with linespoints lw %g pt 7 ps %g", weight,
				       0.4 + weight / 12);
	g_string_append_printf(script, " lc rgb '%s' title '%s', ",
			       colours[series->colour % PLOT_COLOURS], series->token);
}

static char *script_new(const struct plot *plot)
{
	bool level = plot->n_categories * plot->longest_category <= LEVEL_LABELS_MAX;
	GString *script = g_string_new("set border 3 lc rgb '#777777'\n"
				       "set tics nomirror out scale 0.5,0 tc rgb '#333333'\n"
				       "set grid ytics lt 1 lc rgb '#e4e4e4'\n"
				       "set key above left Left reverse samplen 1.5\n"
				       "set style fill solid noborder\n");

	g_string_append_printf(script, "set terminal svg size 560,%d dynamic noenhanced %s\n",
			       level ? 340 : 420, "font 'sans-serif,13' background '#ffffff'");
	g_string_append(script, plot->setup->str);
	script_axis(script, 'x', &(struct plot_axis){}, 0, plot->x_max);
	script_axis(script, 'y', &plot->y, plot->y_min, plot->y_max);
	if (plot->n_categories)
		g_string_append_printf(script, "set xrange [-0.5:%u.5]\nset xtics %s (%s)\n",
				       plot->n_categories - 1, level ? "" : "rotate by 40 right",
				       plot->categories->str);

	g_string_append(script, "plot ");
	for (unsigned int i = 0; i < plot->series->len; i++)
		if (g_array_index(plot->series, struct series, i).points->len)
			script_series(script, plot, i);
	g_string_append_c(script, '\n');
	for (unsigned int i = 0; i < plot->series->len; i++) {
		const GString *points = g_array_index(plot->series, struct series, i).points;

		if (points->len)
			g_string_append_printf(script, "%se\n", points->str);
	}
	return g_string_free(script, false);
}

static char *run_gnuplot(const char *script, GError **error)
{
	g_autofree char *complaint = NULL;
	g_autofree char *svg = NULL;
	g_autoptr(GError) cause = NULL;
	g_autofree char *path = NULL;
	struct sandbox *box = sandbox_new(error);
	int status;

	if (!box)
		return NULL;
	path = g_build_filename(sandbox_dir(box), "plot", NULL);
	/* -d: a user's ~/.gnuplot must not change the picture. */
	if (g_file_set_contents(path, script, -1, &cause) &&
	    g_spawn_sync(NULL, (char *[]){ "gnuplot", "-d", path, NULL }, NULL, G_SPAWN_SEARCH_PATH,
			 NULL, NULL, &svg, &complaint, &status, &cause))
		g_spawn_check_exit_status(status, &cause);
	sandbox_free(box);

	if (!cause && svg && strstr(svg, "<svg"))
		return g_strdup(strstr(svg, "<svg"));
	error_broken(error, "gnuplot drew no plot: %s\n%s",
		     cause ? cause->message : "it printed no SVG", complaint ? complaint : "");
	return NULL;
}

static gboolean put_label(const GMatchInfo *match, GString *out, gpointer data)
{
	g_autofree char *number = g_match_info_fetch(match, 1);
	const GPtrArray *labels = data;

	g_string_append(out, labels->pdata[strtoul(number, NULL, 10)]);
	return false;
}

static void replace(char **svg, const char *pattern, const char *replacement)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
	g_autofree char *old = *svg;

	*svg = g_regex_replace(regex, old, -1, 0, replacement, 0, NULL);
}

static char *draw(const struct plot *plot, const char *id, GError **error)
{
	g_autoptr(GRegex) token = g_regex_new("Q([0-9]+)Qx*", 0, 0, NULL);
	g_autofree char *own_id = g_strdup_printf("\\1%s-", id);
	g_autofree char *script = script_new(plot);
	g_autofree char *svg = run_gnuplot(script, error);

	if (!svg)
		return NULL;
	replace(&svg, "<title>Gnuplot</title>|<desc>[^<]*</desc>", "");
	/* gnuplot gives every picture the same IDs, and a page holds several. */
	replace(&svg, "(\\bid=['\"]|href=['\"]#|url\\(#)", own_id);
	replace(&svg, "[ \t]*\n\\s*", "\n");
	return g_regex_replace_eval(token, svg, -1, 0, 0, put_label, plot->labels, NULL);
}

char *plot_finish(struct plot *plot, const char *id, GError **error)
{
	char *svg = isinf(plot->y_min) ? g_strdup("") : draw(plot, id, error);

	for (unsigned int i = 0; i < plot->series->len; i++) {
		struct series *series = &g_array_index(plot->series, struct series, i);

		g_string_free(series->points, true);
		g_free(series->token);
	}
	g_array_unref(plot->series);
	g_ptr_array_unref(plot->labels);
	g_string_free(plot->categories, true);
	g_string_free(plot->setup, true);
	g_free(plot);
	return svg;
}
