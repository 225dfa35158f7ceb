/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A ladder diagram: the MADs of one connection as arrows between its two hosts. */
#ifndef CMSTORM_LADDER_H
#define CMSTORM_LADDER_H

#include "engine/storm/storm.h"

/*
 * Appends an svg element for one request of a storm that has run with log_mads. The client is
 * on the left. False, with @error set, if the log is not whole.
 */
bool ladder_draw(const struct storm *storm, unsigned int request, GString *out, GError **error);

#endif /* CMSTORM_LADDER_H */
