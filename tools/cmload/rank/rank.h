/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A process as one rank of the storm. */
#ifndef CMLOAD_RANK_RANK_H
#define CMLOAD_RANK_RANK_H

#include "job/messages.h"

/* Does as the lead says, and exits with the status that it gives. @rank is the launcher's. */
G_GNUC_NORETURN void rank_run(const struct load_invitation *invitation, unsigned int rank);

#endif /* CMLOAD_RANK_RANK_H */
