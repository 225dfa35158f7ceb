/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef CM_LOG_H
#define CM_LOG_H

#include <linux/types.h>

struct cm_req_msg;
struct ib_device;

void cm_log_req_timeout(struct ib_device *device, struct cm_req_msg *req,
			unsigned int waited_ms, bool after_mra);

#endif /* CM_LOG_H */
