// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "input/scenario/lines.h"

/* "$ ", "bash-5.2$ ", "me@login1:~$ " or "[me@login1 ~]# ", perhaps after "(venv) ". */
#define PROMPT "^(\\(\\S+\\) )?(\\[?[\\w.-]+@[^=]*?[$#%>]|[\\w.-]*\\$)(\\s|$)"

void lines_drop_prompts(struct text *text)
{
	g_autoptr(GRegex) prompt = g_regex_new(PROMPT, G_REGEX_RAW, 0, NULL);

	text_strip_escapes(text);
	for (char **line = text->lines; *line; line++)
		if (strpbrk(*line, "$@") && g_regex_match(prompt, *line, 0, NULL))
			**line = '\0';
}

char *lines_cut_comment(char *line, const char *marks)
{
	bool quoted = false;

	for (char *c = line; *c; c++) {
		quoted ^= *c == '"';
		if (!quoted && strchr(marks, *c) && (c == line || g_ascii_isspace(c[-1]))) {
			*c = '\0';
			break;
		}
	}
	return g_strstrip(line);
}

char *lines_unquote(char *text)
{
	size_t length = strlen(text);

	if (length < 2 || !strchr("\"'", *text) || strchr(text + 1, *text) != text + length - 1)
		return text;
	text[length - 1] = '\0';
	return g_strstrip(memmove(text, text + 1, length - 1));
}
