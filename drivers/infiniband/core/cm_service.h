/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef CM_SERVICE_H
#define CM_SERVICE_H

#include <linux/types.h>

u16 cm_service_port(u64 service_id);
bool cm_service_fails_over(__be64 service_id, const void *private_data, u8 private_data_len);

#endif /* CM_SERVICE_H */
