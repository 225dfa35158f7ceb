/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef CM_TIMEOUT_H
#define CM_TIMEOUT_H

#include <rdma/ib_cm.h>
#include <rdma/ib_mad.h>

void cm_timeout_override_req(struct ib_cm_req_param *param);
void cm_timeout_override_sidr(int *timeout_ms, u8 *retries);
void cm_timeout_override_recv(struct ib_mad *mad);

#endif /* CM_TIMEOUT_H */
