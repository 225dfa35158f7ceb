// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "advice/cause.h"

const struct cause_info causes[CAUSES] = {
#define CAUSE(name, id, weight, role, summary, fix) \
	[CAUSE_##name] = { id, FINDING_##weight, ROLE_##role, summary, fix },
#include "advice/cause_defs.h"
};

void cause_say(GString *text, enum cause cause)
{
	g_string_append_printf(text, "%s [%s].", causes[cause].summary, causes[cause].id);
	if (causes[cause].fix)
		g_string_append_printf(text, " %s", causes[cause].fix);
}
