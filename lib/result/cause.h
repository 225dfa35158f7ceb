/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Why connections were lost, judged from each one's fate and from what its hosts went through. */
#ifndef CMSTORM_CAUSE_H
#define CMSTORM_CAUSE_H

#include "result/outcome.h"

/* From CAUSE_RING on, they are timeouts between live hosts. */
enum cause_kind {
	CAUSE_UNLINKED,
	CAUSE_PATH,
	CAUSE_STALE,
	CAUSE_DIALLER_DOWN,
	CAUSE_LISTENER_DOWN,
	CAUSE_SEND,
	CAUSE_TURNED_DOWN,
	CAUSE_DECLINED,
	CAUSE_ALWAYS_REFUSED,
	CAUSE_DEADLINE,
	CAUSE_RING,
	CAUSE_DIALLER_RING,
	CAUSE_MAX_PENDING,
	CAUSE_FAILOVER_SILENT,
	CAUSE_FAILOVER_STOCK,
	CAUSE_SLOW_RTU,
	CAUSE_BACKLOG,
	CAUSE_DIALLER_BUSY,
	CAUSE_DATAGRAM,
	CAUSE_NO_MRA,
	CAUSE_OUTLASTED,
	CAUSE_FABRIC,
	CAUSE_OTHER,
	CAUSE_KINDS
};

/**
 * struct cause - the connections that were lost for one reason
 * @kind: the reason
 * @connections: how many
 * @hosts: how many hosts are to blame; 0 where it is the fabric or the SA
 * @host: the one with most of them
 */
struct cause {
	enum cause_kind kind;
	unsigned int connections;
	unsigned int hosts;
	unsigned int host;
};

/* An array of struct cause, the largest first, that covers every connection not established. */
GArray *cause_find(const struct plan *plan, const struct topology *topology,
		   const struct outcome *outcome);

/* What happened and what helps. Where hosts are to blame, it follows their names. */
const char *cause_text(enum cause_kind kind);

#endif /* CMSTORM_CAUSE_H */
