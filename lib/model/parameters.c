// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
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
