// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdio.h>

#include "base/error.h"

/* Frees @message. Returns false. */
static bool set(GError **error, enum storm_exit code, char *message)
{
	/* A piece of a line can end in the middle of a character. */
	g_autofree char *valid = g_utf8_make_valid(message, -1);

	g_set_error_literal(error, STORM_ERROR, code, valid);
	g_free(message);
	return false;
}

bool error_refuse(GError **error, const char *format, ...)
{
	return set(error, STORM_EXIT_INPUT, FORMATTED(format));
}

bool error_broken(GError **error, const char *format, ...)
{
	return set(error, STORM_EXIT_BROKEN, FORMATTED(format));
}

int error_report(const char *program, GError *error)
{
	int status = error->domain == STORM_ERROR ? error->code : STORM_EXIT_BROKEN;

	fprintf(stderr, "%s: %s\n", program, error->message);
	g_error_free(error);
	return status;
}
