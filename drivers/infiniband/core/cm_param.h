/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef CM_PARAM_H
#define CM_PARAM_H

#include <linux/moduleparam.h>
#include <rdma/iba_time.h>

#define CM_PARAM_UNSET (-1)
#define CM_PARAM_OPTIONAL_TIMEOUT { .value = CM_PARAM_UNSET, .is_timeout = true, .optional = true }

/* The value of the MRA that rdma_cm asks for */
#define CM_PARAM_USUAL_MRA 24

/* A module parameter that is a count or an IBA timeout */
struct cm_param {
	int value;		/* read it with cm_param_read() */
	int min, max;		/* of a count */
	bool is_timeout;	/* the value is an exponent, and may be written as a duration */
	bool optional;		/* CM_PARAM_UNSET is valid too */
};

extern const struct kernel_param_ops cm_param_ops;

/* A parameter can change at any time: read it once for each decision. */
static inline int cm_param_read(const struct cm_param *param)
{
	return READ_ONCE(param->value);
}

#endif /* CM_PARAM_H */
