/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A storm in a few lines for a person: what happened, and why. */
#ifndef CMSTORM_SUMMARY_H
#define CMSTORM_SUMMARY_H

#include <stdio.h>

#include "model/result.h"

/* Prints the summary. @result is result_new() of the rest. */
void summary_print(FILE *out, const struct plan *plan, const struct topology *topology,
		   const struct raw_result *raw, const struct result *result);

/* Prints a paragraph of it beside its label, wrapped, unless it is empty. */
void summary_paragraph(FILE *out, const char *label, const char *text);

#endif /* CMSTORM_SUMMARY_H */
