/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Everything fails with a GError whose code is the program's exit status. */
#ifndef CMSTORM_ERROR_H
#define CMSTORM_ERROR_H

#include <glib.h>
#include <stdbool.h>

#define STORM_ERROR g_quark_from_static_string("cmstorm")

enum storm_exit {
	STORM_EXIT_OK,
	STORM_EXIT_EXPECTATION,
	STORM_EXIT_INPUT,
	STORM_EXIT_BROKEN,
};

/* In a function whose parameters end in @format and "...": the text that they give, for g_free(). */
#define FORMATTED(format) ({ \
	va_list args_; \
	char *text_; \
	va_start(args_, format); \
	text_ = g_strdup_vprintf(format, args_); \
	va_end(args_); \
	text_; \
})

/* Sets @error to bad input. Returns false. */
bool error_refuse(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Sets @error to a run that broke. Returns false. */
bool error_broken(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Prints @error after @program's name, and frees it. Returns the exit status that it calls for. */
int error_report(const char *program, GError *error);

#endif /* CMSTORM_ERROR_H */
