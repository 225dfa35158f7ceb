/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef CM_TIMEOUT_H
#define CM_TIMEOUT_H

#include <rdma/ib_cm.h>

int cm_timeout_retries(int asked);
u32 cm_timeout_imposed_ms(int exp, bool failover);
void cm_timeout_send_req(struct ib_cm_req_param *param, bool failover);
void cm_timeout_send_sidr(const struct ib_cm_sidr_req_param *param, int *timeout_ms, u8 *retries);

#endif /* CM_TIMEOUT_H */
