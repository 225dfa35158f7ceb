/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The study's text. Every figure and every verdict in it is computed from the runs. */
#ifndef CMSTORM_STUDY_WRITE_H
#define CMSTORM_STUDY_WRITE_H

#include "study/search.h"
#include "study/series.h"

#define STUDY_PLOT "cm-study.svg"

/* The manual's page, as reStructuredText, for g_free(). @all holds struct series. */
char *study_page(const GPtrArray *all, const struct search *search);

/* The README's table of a series over the number of hosts, as Markdown, for g_free(). */
char *study_headline(const struct series *series);

/* That series' MADs for each connection, as plot_finish() returns it. */
char *study_plot(const struct series *series, GError **error);

#endif /* CMSTORM_STUDY_WRITE_H */
