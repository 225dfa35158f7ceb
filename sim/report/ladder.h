/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A ladder diagram: the MADs of one connection as arrows between its two hosts. */
#ifndef CMSTORM_LADDER_H
#define CMSTORM_LADDER_H

#include "report/mad_log.h"

/**
 * struct ladder_side - one end of the connection
 * @host: its number
 * @name: its description, any text
 */
struct ladder_side {
	unsigned int host;
	const char *name;
};

/* Appends an svg element, with the client on the left. */
void ladder_draw(const struct exchange *exchange, struct ladder_side active,
		 struct ladder_side passive, GString *out);

#endif /* CMSTORM_LADDER_H */
