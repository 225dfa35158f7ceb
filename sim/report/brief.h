/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A page's first screen, for a reader who decides and has not seen the cluster. */
#ifndef CMSTORM_REPORT_BRIEF_H
#define CMSTORM_REPORT_BRIEF_H

#include "report/html.h"

/**
 * brief_add - say what fails and why, what to do, and what that risks
 * @page: the page
 * @storm: the storm that shows the trouble
 * @setting: what it ran with, as the start of a sentence
 * @action: what to do
 * @risk: what that risks; NULL if nothing is to be changed
 */
void brief_add(struct page *page, const struct storm *storm, const char *setting, const char *action,
	       const char *risk);

/* The same for one storm as written, and for stock beside it. */
void brief_of_run(struct page *page, const struct storm *storm);
void brief_of_comparison(struct page *page, const struct storm *stock, const struct storm *patched);

#endif /* CMSTORM_REPORT_BRIEF_H */
