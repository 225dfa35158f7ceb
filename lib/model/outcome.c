// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "model/outcome.h"

void outcome_free(struct outcome *outcome)
{
	if (!outcome)
		return;
	g_free(outcome->fates);
	g_free(outcome->hosts);
	g_array_unref(outcome->samples);
	g_ptr_array_unref(outcome->log);
	g_free(outcome);
}
