/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A file that takes the place of an older one only once all of it is written. */
#ifndef CMSTORM_BASE_OUTPUT_H
#define CMSTORM_BASE_OUTPUT_H

#include <stdio.h>

#include "base/error.h"

struct output;

/* Whether two paths are one regular file, or will be. Either may be NULL. */
bool output_is_same(const char *path, const char *other);

/* Sets @error for a failed write: a run that broke if the disk is at fault, else bad input. */
bool output_fail(const char *path, int cause, GError **error);

/* NULL, with @error set, if @path cannot be written. A pipe or a device is written at once. */
struct output *output_open(const char *path, GError **error);

FILE *output_file(const struct output *output);

/* Puts the file in its place, and frees @output. False, with @error set, if not all was written. */
bool output_commit(struct output *output, GError **error);

/* Frees @output, which may be NULL, and leaves the older file. */
void output_discard(struct output *output);

/* All of that for a text. */
bool output_write(const char *path, const char *text, GError **error);

#endif /* CMSTORM_BASE_OUTPUT_H */
