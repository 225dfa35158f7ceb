/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* For rdma-core's big-endian fields, on which sparse refuses the C library's calls. */
#ifndef CMSTORM_BYTEORDER_H
#define CMSTORM_BYTEORDER_H

#include <endian.h>
#include <linux/types.h>
#include <stdint.h>

#ifdef __CHECKER__
#define __force __attribute__((force))
#else
#define __force
#endif

static inline __be64 cpu_to_be64(uint64_t value)
{
	return (__force __be64)htobe64(value);
}

static inline uint16_t be16_to_cpu(__be16 value)
{
	return be16toh((__force uint16_t)value);
}

#endif
