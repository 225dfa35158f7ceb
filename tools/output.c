// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Errors, paragraphs and JSON, the same for every command. */
#include <stdio.h>
#include <string.h>

#include "cmstat.h"

#define PAGE_WIDTH 79

/**
 * cmstat_fail - set an error
 * @error: where to put it
 * @format: its message, as for printf()
 *
 * Return: false, for the caller to return.
 */
bool cmstat_fail(GError **error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_propagate_error(error,
			  g_error_new_valist(CMSTAT_ERROR, CMSTAT_CANNOT_TELL, format, args));
	va_end(args);
	return false;
}

/**
 * cmstat_printable - make another host's text safe for a terminal and for JSON
 * @text: any bytes
 *
 * Return: a new UTF-8 string without control characters.
 */
char *cmstat_printable(const char *text)
{
	char *valid = g_utf8_make_valid(text, -1);

	for (char *p = valid; *p; p++)
		if (g_ascii_iscntrl(*p))
			*p = '?';
	return valid;
}

/**
 * cmstat_print_wrapped - print a paragraph with a hanging indent
 * @lead: starts the first line; its width is the indent of the others
 * @text: the paragraph
 */
void cmstat_print_wrapped(const char *lead, const char *text)
{
	g_auto(GStrv) words = g_strsplit(text, " ", -1);
	int indent = (int)strlen(lead), column = indent;

	fputs(lead, stdout);
	for (char **word = words; *word; word++) {
		if (column > indent && column + 1 + strlen(*word) > PAGE_WIDTH)
			column = printf("\n%*s", indent, "") - 1;
		column += printf("%s%s", column > indent ? " " : "", *word);
	}
	putchar('\n');
}

/**
 * cmstat_json_document - begin a command's JSON output
 *
 * Return: a new object that holds the format's version.
 */
json_t *cmstat_json_document(void)
{
	return json_pack("{si}", "version", CMSTAT_JSON_VERSION);
}

/**
 * cmstat_print_json - print a document and release it
 * @document: from cmstat_json_document()
 * @one_line: for a stream of documents
 */
void cmstat_print_json(json_t *document, bool one_line)
{
	json_dumpf(document, stdout,
		   JSON_REAL_PRECISION(15) | (one_line ? JSON_COMPACT : JSON_INDENT(2)));
	putchar('\n');
	json_decref(document);
}
