// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "engine/progress/progress.h"

#define BAR_COLUMNS 20
#define DEFAULT_COLUMNS 80
#define REDRAW_US 100000
#define ERASE_REST "\033[K"

/**
 * struct bar - the bar
 * @label: what it starts with; NULL if it is not drawn
 * @drawn_us: when it was last drawn
 * @total: what it then counted up to
 */
struct bar {
	const char *label;
	gint64 drawn_us;
	unsigned int total;
};

static struct bar bar;

void progress_start(const char *label)
{
	bar = (struct bar){};
	if (isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb"))
		bar.label = label;
}

/* A line that wraps could not be drawn over. */
static int usable_columns(void)
{
	struct winsize size = {};

	ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
	return (size.ws_col ?: DEFAULT_COLUMNS) - 1;
}

void progress_show(unsigned int done, unsigned int total, const char *format, ...)
{
	gint64 now_us = bar.label ? g_get_monotonic_time() : 0;
	g_autoptr(GString) line = NULL;
	va_list args;

	if (!bar.label || (total == bar.total && now_us < bar.drawn_us + REDRAW_US))
		return;
	bar.drawn_us = now_us;
	bar.total = total;

	line = g_string_new(bar.label);
	g_string_append(line, total ? " [" : ": ");
	for (guint64 i = 0; total && i < BAR_COLUMNS; i++)
		g_string_append_c(line, i < (guint64)done * BAR_COLUMNS / total ? '#' : '-');
	if (total)
		g_string_append_printf(line, "] %u/%u ", done, total);
	va_start(args, format);
	g_string_append_vprintf(line, format, args);
	va_end(args);
	fprintf(stderr, "\r%.*s" ERASE_REST, usable_columns(), line->str);
}

void progress_end(void)
{
	if (bar.label)
		fputs("\r" ERASE_REST, stderr);
	bar.label = NULL;
}
