/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The study's figures, as indented text for g_free(). Its prose is in cm-study.rst. */
#ifndef CMSTORM_STUDY_TABLES_H
#define CMSTORM_STUDY_TABLES_H

#include "study/series.h"

char *study_series(const struct series *series);

/*
 * Counts the rows of @all, which holds struct series. @scales says whether patched adds
 * no MAD to any healthy storm, and sends fewer in each that it saves.
 */
char *study_totals(const GPtrArray *all, bool *scales);

/* The rows in which patched loses more than @other, or costs more than stock for no gain. */
char *study_worse(const GPtrArray *all, enum variant other);

/* The README's table of a series over the number of hosts, as Markdown. */
char *study_headline(const struct series *series);

/* That series' MADs for each connection, as plot_finish() returns it. */
char *study_plot(const struct series *series, GError **error);

#endif /* CMSTORM_STUDY_TABLES_H */
