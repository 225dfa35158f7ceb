/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* One web page that needs no other file. All text given to it is escaped. */
#ifndef CMSTORM_HTML_H
#define CMSTORM_HTML_H

#include "base/table.h"
#include "report/plot.h"
#include "input/scenario/scenario.h"
#include "engine/storm/storm.h"

struct page;

/**
 * struct page_run - a finished storm
 * @label: what the legends call it
 * @colour: as for plot_series()
 * @storm: the storm, which has run with log_mads
 */
struct page_run {
	const char *label;
	unsigned int colour;
	const struct storm *storm;
};

/**
 * page_new - start a page, before the run, so that a bad path costs no time
 * @path: where it will be saved; nothing is written yet
 * @command: the cmstorm command that it reports on
 * @scenario: the scenario, which the page names at its top and quotes at its end
 * @seed: the seed
 * @error: set if @path cannot be written or gnuplot is missing
 *
 * Return: the page, for page_free(), or NULL.
 */
struct page *page_new(const char *path, const char *command, const struct scenario *scenario,
		      uint64_t seed, GError **error);

/* The same for two stored results, and the text of their scenario, which may be empty. */
struct page *page_of_results(const char *path, const char *before, const char *after,
			     const char *scenario_text, GError **error);

/* Each appends to the page. A failure is kept for page_save(). */
void page_heading(struct page *page, const char *text);
void page_paragraph(struct page *page, const char *text);
void page_verdict(struct page *page, const char *text);
void page_table(struct page *page, const struct table *table);
void page_code(struct page *page, const char *text);

/* A word or a question, and what is to be said of it. One without @text is left out. */
struct page_term {
	const char *name;
	const char *text;
};

/* Appends a list of those; with @boxed, as the page's main message. */
void page_terms(struct page *page, const struct page_term *terms, unsigned int count, bool boxed);

/* Something to do, and perhaps the lines for it. One without @text is left out. */
struct page_step {
	const char *text;
	const char *code;
};

/* Appends a numbered list of those, under a heading. */
void page_steps(struct page *page, const char *heading, const struct page_step *steps, unsigned int count);

/* Appends a picture. Pictures that follow each other stand side by side. */
void page_figure(struct page *page, const char *caption, const char *svg);

/* Appends a plot as a picture, unless it is empty, and frees it. */
void page_plot(struct page *page, const char *caption, struct plot *plot);

/* Makes page_save() fail with @error, which the page takes over. */
void page_fail(struct page *page, GError *error);

/* Appends the plots, worst hosts and worst connections of runs of one scenario. */
void page_storms(struct page *page, const struct page_run *runs, unsigned int count);

/* Appends one run's figures, and then all that page_storms() does. */
void page_storm(struct page *page, const struct storm *storm);

/* Appends the plots and worst hosts that stored results have the figures for. */
void page_results(struct page *page, struct result *const *results, const char *const *labels,
		  unsigned int count);

/* Writes the file. False, with @error set, if that or anything before it failed. */
bool page_save(struct page *page, GError **error);

/* @page may be NULL. */
void page_free(struct page *page);

#endif /* CMSTORM_HTML_H */
