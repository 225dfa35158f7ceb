/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Every stage fails with a GError whose code is cmstorm's exit status. */
#ifndef CMSTORM_ERROR_H
#define CMSTORM_ERROR_H

#include <glib.h>

#define STORM_ERROR g_quark_from_static_string("cmstorm")

enum storm_exit {
	STORM_EXIT_OK,
	STORM_EXIT_EXPECTATION,
	STORM_EXIT_INPUT,
	STORM_EXIT_BROKEN,
};

#endif /* CMSTORM_ERROR_H */
