/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The launcher, through PMIx. It is needed only until every rank knows where the lead is. */
#ifndef CMLOAD_JOB_LAUNCH_H
#define CMLOAD_JOB_LAUNCH_H

#include "job/messages.h"

/* Whether a launcher that speaks PMIx has started this process. */
bool launch_is_present(void);

/* Learns this process's rank, and the number of ranks. */
bool launch_join(unsigned int *rank, unsigned int *ranks, GError **error);

/* Gives rank 0's @invitation to all the others, and takes leave of the launcher. */
bool launch_share(struct load_invitation *invitation, GError **error);

#endif /* CMLOAD_JOB_LAUNCH_H */
