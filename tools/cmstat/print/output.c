// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Paragraphs and JSON, the same for every command. */
#include <stdio.h>
#include <string.h>

#include "base/json.h"
#include "base/paragraph.h"
#include "print/print.h"

/**
 * cmstat_print_wrapped - print a paragraph with a hanging indent
 * @lead: starts the first line; its width is the indent of the others
 * @text: the paragraph
 */
void cmstat_print_wrapped(const char *lead, const char *text)
{
	g_autofree char *indent = g_strnfill(strlen(lead), ' ');
	g_autoptr(GString) out = g_string_new(NULL);

	paragraph_hanging(text, lead, indent, out);
	fputs(out->str, stdout);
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
	json_print(stdout, document, one_line);
	json_decref(document);
}
