// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdio.h>

#include "base/error.h"

static G_GNUC_PRINTF(3, 0) void set(GError **error, enum storm_exit code, const char *format,
				    va_list args)
{
	g_autofree char *message = g_strdup_vprintf(format, args);
	/* A piece of a line can end in the middle of a character. */
	g_autofree char *valid = g_utf8_make_valid(message, -1);

	g_set_error_literal(error, STORM_ERROR, code, valid);
}

bool error_refuse(GError **error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	set(error, STORM_EXIT_INPUT, format, args);
	va_end(args);
	return false;
}

bool error_broken(GError **error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	set(error, STORM_EXIT_BROKEN, format, args);
	va_end(args);
	return false;
}

int error_report(const char *program, GError *error)
{
	int status = error->domain == STORM_ERROR ? error->code : STORM_EXIT_BROKEN;

	fprintf(stderr, "%s: %s\n", program, error->message);
	g_error_free(error);
	return status;
}
