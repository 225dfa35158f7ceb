/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What scenarios and pair lists may have around their content. */
#ifndef CMSTORM_LINES_H
#define CMSTORM_LINES_H

#include "base/text.h"

/* Blanks the shell prompts and colours that come with text copied from a terminal. */
void lines_drop_prompts(struct text *text);

/* Cuts @line off at the first of @marks that starts a word outside quotes, and trims it. */
char *lines_cut_comment(char *line, const char *marks);

/* Removes the quotes around @text, if it has a pair. */
char *lines_unquote(char *text);

#endif /* CMSTORM_LINES_H */
