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
 * cmstat_print_json - print an object, with the format's version as its first key
 * @object: which this releases
 * @one_line: for a stream of documents
 */
void cmstat_print_json(json_t *object, bool one_line)
{
	json_auto_t *document = json_pack("{si}", "version", CMSTAT_JSON_VERSION);

	json_object_update_new(document, object);
	json_print(stdout, document, one_line);
}
