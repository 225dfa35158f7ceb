/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Fixes that several findings give, as they must be written for a host's system. */
#ifndef CMSTAT_ADVICE_H
#define CMSTAT_ADVICE_H

#include "advice/finding.h"
#include "advice/fix.h"

/* Four times the wait: enough to show whether time is the fix. */
#define TIMEOUT_STEP 2

#define ADVICE_OUTSIDE_CM \
	"Counters miss a request that was never sent. An address or a path that is not resolved gives ADDR_ERROR or ROUTE_ERROR. UNREACHABLE also comes of a P_Key or GID that the hosts do not share, and on RoCE of a firewall that drops UDP port 4791. \"cmstat trace\" shows all of these."

static inline int64_t recv_queue_size(const struct cm_host *host)
{
	return host->setup.recv_queue_size > 0 ? host->setup.recv_queue_size : DEFAULT_RECV_QUEUE_SIZE;
}

const char *advice_initramfs(const struct cm_host *host);
void advise_option(struct finding *finding, const struct cm_host *host,
		   enum cm_param_id parameter, int value);
void advise_module(struct finding *finding, const struct cm_host *host);
int advice_longer_timeout(const struct cm_host *host);
void advise_longer_timeout(struct finding *finding, const struct cm_host *host);
void advise_recv_queue(struct finding *finding, const struct cm_host *host, const char *hosts);

#endif /* CMSTAT_ADVICE_H */
