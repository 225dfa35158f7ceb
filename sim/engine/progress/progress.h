/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The progress bar on standard error, if that is a terminal. Each stage reports to it. */
#ifndef CMSTORM_PROGRESS_H
#define CMSTORM_PROGRESS_H

#include <glib.h>

/* Begins the bar, unless @label is NULL. Outside a bar, nothing is shown. */
void progress_start(const char *label);

/* Shows @done of @total and then the text, or the text alone if @total is 0. Call it freely. */
void progress_show(unsigned int done, unsigned int total, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

/* Ends the bar, and wipes its line. */
void progress_end(void);

#endif /* CMSTORM_PROGRESS_H */
