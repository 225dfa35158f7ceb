/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A ladder diagram: the MADs of one connection as arrows between its two hosts. */
#ifndef CMSTORM_LADDER_H
#define CMSTORM_LADDER_H

#include "engine/guest/guest.h"

/**
 * struct ladder_side - one end of the connection
 * @host: its number
 * @name: its description, any text
 */
struct ladder_side {
	unsigned int host;
	const char *name;
};

/*
 * Appends an svg element for the MADs of @request in an observer's @log, with the client on the
 * left. False, with @error set, if the log is not whole.
 */
bool ladder_draw(FILE *log, unsigned int request, struct ladder_side active,
		 struct ladder_side passive, GString *out, GError **error);

#endif /* CMSTORM_LADDER_H */
