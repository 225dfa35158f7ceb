// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "model/raw_result.h"

void raw_result_free(struct raw_result *raw)
{
	if (!raw)
		return;
	g_free(raw->outcomes);
	g_free(raw->hosts);
	g_array_unref(raw->samples);
	g_ptr_array_unref(raw->log);
	g_free(raw);
}
