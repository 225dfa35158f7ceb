// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "base/value.h"
#include "model/parameters.h"

int parameter_find(const char *name, bool any_case, GError **error)
{
	const char *names[CM_PARAMS + 1] = {};
	int id;

	for (id = 0; id < CM_PARAMS; id++)
		names[id] = cm_params[id].name;
	id = value_find_word(name, names);
	if (id >= 0 && (any_case || g_str_equal(name, names[id])))
		return id;
	value_unknown(error, "module parameter", name, names);
	return -1;
}

char *parameter_option(enum cm_param_id id, int value)
{
	if (cm_params[id].type == CM_PARAM_IS_SWITCH)
		return g_strdup_printf("%s=%c", cm_params[id].name, value ? 'Y' : 'N');
	return g_strdup_printf("%s=%d", cm_params[id].name, value);
}

/* A duration stays one, so that the module's own code reads it. */
static char *check_word(const char *word, GError **error)
{
	g_auto(GStrv) parts = g_strsplit(word, "=", 2);
	int id = parameter_find(parts[0], true, error), value;
	const struct cm_param *param;
	char *text = parts[1];

	if (id < 0)
		return NULL;
	param = &cm_params[id];
	if (text && *text == '"' && text[1] && g_str_has_suffix(text, "\"")) {
		text[strlen(text) - 1] = '\0';
		text++;
	}
	value = cm_param_parse(param, text);
	if (value == -EINVAL && (!text || !*text)) {
		error_refuse(error, "%s: needs a value, with no space around the \"=\"", param->name);
		return NULL;
	}
	if (value == -EINVAL) {
		error_refuse(error, "%s: \"%s\" is not valid: give %s%s", param->name, text,
			     param->values, cm_param_or_unset(param));
		return NULL;
	}
	if (param->type == CM_PARAM_IS_SWITCH || param->type == CM_PARAM_IS_COUNT)
		return parameter_option(id, value);
	return g_strconcat(param->name, "=", text, NULL);
}

char **parameters_parse(const char *text, GError **error)
{
	static const char *const module[] = { "ib_cm", NULL };
	g_auto(GStrv) words = value_split(text);
	g_auto(GStrv) checked = g_new0(char *, g_strv_length(words) + 1);
	char **word = words;

	if (*word && !g_ascii_strcasecmp(*word, "options"))
		word++;
	if (*word && !value_find_word(*word, module))
		word++;
	for (unsigned int i = 0; word[i]; i++) {
		checked[i] = check_word(word[i], error);
		if (!checked[i])
			return NULL;
	}
	return g_steal_pointer(&checked);
}
