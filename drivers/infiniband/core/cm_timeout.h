/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef CM_TIMEOUT_H
#define CM_TIMEOUT_H

#include <rdma/ib_cm.h>
#include <rdma/ib_mad.h>

#include "cm_param.h"

extern struct cm_param cm_param_response_timeout;
extern struct cm_param cm_param_max_retries;
extern struct cm_param cm_param_max_timeout;

/* While none of them is set, the overrides change nothing and need no call. */
static inline bool cm_timeouts_set(void)
{
	return unlikely(cm_param_read(&cm_param_response_timeout) != CM_PARAM_UNSET ||
			cm_param_read(&cm_param_max_retries) != CM_PARAM_UNSET ||
			cm_param_read(&cm_param_max_timeout) != CM_PARAM_UNSET);
}

void cm_timeout_override_req(struct ib_cm_req_param *param);
void cm_timeout_override_sidr(int *timeout_ms, u8 *retries);
void cm_timeout_override_recv(struct ib_mad *mad);

#endif /* CM_TIMEOUT_H */
