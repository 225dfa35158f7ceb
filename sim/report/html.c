// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "report/html.h"

#include "base/output.h"

struct page {
	struct output *output;
	char *scenario_text;
	GString *html;
	GError *error;
	unsigned int plots;
	bool in_figures;
};

static const char head[] =
	"<!DOCTYPE html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'>\n"
	"<meta name='viewport' content='width=device-width,initial-scale=1'>\n"
	"<meta http-equiv='Content-Security-Policy' "
	"content=\"default-src 'none'; style-src 'unsafe-inline'\">\n";

static const char style[] =
	"body{font:15px/1.5 system-ui,sans-serif;color:#1c1c1c;background:#fff;"
	"max-width:1160px;margin:0 auto;padding:24px;overflow-wrap:anywhere}\n"
	"h1{font-size:26px;margin:0}\n"
	"h2{font-size:19px;margin:32px 0 12px;padding-bottom:4px;border-bottom:1px solid #ddd}\n"
	"p,ol{max-width:80ch}\n"
	"header p{color:#555;margin:4px 0}\n"
	".verdict{background:#eef5fa;border-left:4px solid #0072b2;padding:12px 16px;"
	"font-size:16px;margin:20px 0}\n"
	".scroll{overflow-x:auto;margin:16px 0}\n"
	"table{border-collapse:collapse;font-variant-numeric:tabular-nums}\n"
	"th,td{padding:4px 14px;text-align:right;border-bottom:1px solid #e8e8e8;white-space:pre}\n"
	"th{border-bottom:2px solid #999}\n"
	".label{text-align:left}\n"
	".figures{display:flex;flex-wrap:wrap;gap:24px;margin:16px 0}\n"
	"figure{margin:0;flex:0 1 560px}\n"
	"figure:has(.ladder){flex-basis:368px}\n"
	"figcaption{font-weight:600;white-space:pre-line;margin-bottom:6px}\n"
	"svg{display:block;width:100%;height:auto}\n"
	"pre{background:#f6f6f6;padding:12px;overflow-x:auto}\n"
	"dl{display:grid;grid-template-columns:minmax(6em,10em) 1fr;gap:8px 16px;max-width:96ch}\n"
	"dt{font-weight:600}\n"
	"dd{margin:0}\n"
	"@media print{body{font-size:12px;padding:0}.verdict{font-size:13px}"
	"figure,table,dl,pre{break-inside:avoid}h2{break-after:avoid}figure{flex-basis:46%}"
	"figure:has(.ladder){flex-basis:30%}pre,th,td{white-space:pre-wrap}}\n";

static const struct page_term glossary[] = {
	{ "CM", "The connection manager: the part of Linux that sets up InfiniBand and RoCE connections." },
	{ "Stock, patched", "A host with the CM of its own Linux, and one with this project's module in its place." },
	{ "Long timeout", "Stock hosts whose programs wait three times as long for each answer." },
	{ "Rank", "One process of a job. A client asks for a connection, and a listener accepts it." },
	{ "MAD", "One message of the CM." },
	{ "REQ, REP, RTU", "The three messages that make a connection: request, reply, and ready to use." },
	{ "MRA", "The message \"received, wait longer\". REJ is a rejection, and DREQ and DREP end a connection." },
	{ "Try, retry", "A message that gets no answer is sent again, up to 16 times in all. Then the connection is lost." },
	{ "Half-open", "A connection that is up at one end, and was given up at the other. It counts as lost." },
	{ "Ghost", "A repeated request that is taken for a new one, and wastes the listener's time." },
	{ "Backlog", "The requests that may wait for a listener. Further ones are refused." },
	{ "Receive ring", "A port's queue of messages that have arrived. It drops them when it is full." },
	{ "Failover", "A storage client's turning to another server, once it has given up on the first." },
	{ "Seed", "The number that decides all that is left to chance in a run." },
};

static void append(struct page *page, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* As printf(), with every argument escaped. */
static void append(struct page *page, const char *format, ...)
{
	g_autofree char *html = NULL;
	va_list args;

	va_start(args, format);
	html = g_markup_vprintf_escaped(format, args);
	va_end(args);
	g_string_append(page->html, html);
}

static void set_in_figures(struct page *page, bool in_figures)
{
	if (page->in_figures != in_figures)
		g_string_append(page->html, in_figures ? "<div class='figures'>\n" : "</div>\n");
	page->in_figures = in_figures;
}

static char *today(void)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_local();

	return g_date_time_format(now, "%F");
}

/* It leaves the header open. */
static struct page *begin(const char *path, const char *command, const char *name,
			  const char *scenario_text, GError **error)
{
	struct output *output = plot_available(error) ? output_open(path, error) : NULL;
	struct page *page;

	if (!output)
		return NULL;
	page = g_new0(struct page, 1);
	page->output = output;
	page->scenario_text = g_utf8_make_valid(scenario_text, -1);
	page->html = g_string_new(head);
	append(page, "<title>%s: cmstorm %s</title>\n", name, command);
	g_string_append_printf(page->html, "<style>\n%s</style>\n</head>\n<body>\n", style);
	append(page, "<header>\n<h1>%s</h1>\n", name);
	return page;
}

struct page *page_new(const char *path, const char *command, const struct scenario *scenario,
		      uint64_t seed, GError **error)
{
	g_autofree char *name = g_filename_display_basename(scenario_path(scenario));
	g_autofree char *text = scenario_text(scenario);
	g_autofree char *date = today();
	struct page *page = NULL;

	if (scenario_spares(scenario, path, error))
		page = begin(path, command, name, text, error);
	if (!page)
		return NULL;
	if (*scenario_title(scenario))
		append(page, "<p>%s</p>\n", scenario_title(scenario));
	append(page,
	       "<p><strong>This is a simulation,</strong> not a measurement of a cluster. It runs Linux's real connection code on a simulated network. The job and the hosts' pace are those of the scenario below, and the result is only as good as they are.</p>\n"
	       "<p>Made on %s by cmstorm %s, version %s, seed %llu. <a href='#terms'>The terms are explained below.</a></p>\n</header>\n",
	       date, command, VERSION, (unsigned long long)seed);
	return page;
}

struct page *page_of_results(const char *path, const char *before, const char *after,
			     const char *scenario_text, GError **error)
{
	g_autofree char *first = g_filename_display_basename(before);
	g_autofree char *second = g_filename_display_basename(after);
	g_autofree char *name = g_strconcat(first, " and ", second, NULL);
	g_autofree char *date = today();
	struct page *page = NULL;

	if (output_is_same(path, before) || output_is_same(path, after))
		error_refuse(error, "cannot write %s: it is a result", path);
	else
		page = begin(path, "compare", name, scenario_text, error);
	if (page)
		append(page, "<p>Made on %s by cmstorm compare, version %s.</p>\n</header>\n", date, VERSION);
	return page;
}

void page_heading(struct page *page, const char *text)
{
	set_in_figures(page, false);
	append(page, "<h2>%s</h2>\n", text);
}

void page_paragraph(struct page *page, const char *text)
{
	set_in_figures(page, false);
	append(page, "<p>%s</p>\n", text);
}

void page_verdict(struct page *page, const char *text)
{
	set_in_figures(page, false);
	append(page, "<p class='verdict'>%s</p>\n", text);
}

void page_table(struct page *page, const struct table *table)
{
	set_in_figures(page, false);
	append(page, "<div class='scroll'><table>\n");
	for (unsigned int row = 0; row < table_rows(table); row++) {
		const char *tag = row ? "td" : "th";

		append(page, "<tr>");
		for (unsigned int column = 0; column < table->columns; column++)
			append(page, column < table->labels ? "<%s class='label'>%s</%s>" :
							      "<%s>%s</%s>",
			       tag, table_cell(table, row, column), tag);
		append(page, "</tr>\n");
	}
	append(page, "</table></div>\n");
}

void page_code(struct page *page, const char *text)
{
	set_in_figures(page, false);
	append(page, "<pre>%s</pre>\n", text);
}

void page_terms(struct page *page, const struct page_term *terms, unsigned int count, bool boxed)
{
	set_in_figures(page, false);
	append(page, boxed ? "<dl class='verdict'>\n" : "<dl id='terms'>\n");
	for (const struct page_term *term = terms; term < terms + count; term++)
		if (term->text)
			append(page, "<dt>%s</dt><dd>%s</dd>\n", term->name, term->text);
	append(page, "</dl>\n");
}

void page_steps(struct page *page, const char *heading, const struct page_step *steps, unsigned int count)
{
	page_heading(page, heading);
	append(page, "<ol>\n");
	for (const struct page_step *step = steps; step < steps + count; step++) {
		if (!step->text)
			continue;
		append(page, "<li>%s", step->text);
		if (step->code && *step->code)
			page_code(page, step->code);
		append(page, "</li>\n");
	}
	append(page, "</ol>\n");
}

void page_figure(struct page *page, const char *caption, const char *svg)
{
	set_in_figures(page, true);
	append(page, "<figure>\n<figcaption>%s</figcaption>\n", caption);
	g_string_append_printf(page->html, "%s</figure>\n", svg);
}

void page_fail(struct page *page, GError *error)
{
	if (page->error)
		g_error_free(error);
	else
		page->error = error;
}

void page_plot(struct page *page, const char *caption, struct plot *plot)
{
	g_autofree char *id = g_strdup_printf("plot%u", ++page->plots);
	GError *error = NULL;
	g_autofree char *svg = plot_finish(plot, id, &error);

	if (!svg)
		page_fail(page, error);
	else if (*svg)
		page_figure(page, caption, svg);
}

bool page_save(struct page *page, GError **error)
{
	if (page->error) {
		g_propagate_error(error, g_steal_pointer(&page->error));
		return false;
	}
	page_heading(page, "Terms");
	page_terms(page, glossary, G_N_ELEMENTS(glossary), false);
	if (*page->scenario_text) {
		page_heading(page, "The scenario");
		page_code(page, page->scenario_text);
	}
	append(page, "</body>\n</html>\n");

	fputs(page->html->str, output_file(page->output));
	return output_commit(g_steal_pointer(&page->output), error);
}

void page_free(struct page *page)
{
	if (!page)
		return;
	g_clear_error(&page->error);
	g_string_free(page->html, true);
	g_free(page->scenario_text);
	output_discard(page->output);
	g_free(page);
}
