/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Results that --json has printed, with whatever a shell or a launcher put around them. */
#ifndef INPUT_RESULT_H
#define INPUT_RESULT_H

#include "model/result.h"

/* Returns the result, for result_free(); or NULL with @error set to bad input. */
struct result *result_read(const char *path, GError **error);

#endif
