// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Module parameters that check their range, and say what a timeout comes to. */
#undef pr_fmt
#define pr_fmt(fmt) "ib_cm: " fmt

#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/sysfs.h>
#include <linux/time64.h>

#include "cm_param.h"

int cm_param_offsets[CM_PARAMS];

static __cold int cm_param_set(const char *text, const struct kernel_param *kp)
{
	enum cm_param_id id = (int *)kp->arg - cm_param_offsets;
	const struct cm_param *param = &cm_params[id];
	int value = cm_param_parse(param, text);

	if (value == -EINVAL) {
		text = text ?: "";
		pr_err("%s: \"%*pE\" is not valid: give %s%s\n", param->name,
		       (int)min_t(size_t, strcspn(text, "\n"), 32), text, param->values,
		       cm_param_or_unset(param));
		return -EINVAL;
	}
	WRITE_ONCE(cm_param_offsets[id], value - param->initial);

	if (param->type == CM_PARAM_IS_TIMEOUT && value != CM_PARAM_UNSET)
		pr_info("%s=%d: a wait of %ld.%03ld s\n", param->name, value,
			iba_time_to_ms(value) / MSEC_PER_SEC,
			iba_time_to_ms(value) % MSEC_PER_SEC);
	return 0;
}

static __cold int cm_param_get(char *buf, const struct kernel_param *kp)
{
	enum cm_param_id id = (int *)kp->arg - cm_param_offsets;

	if (cm_params[id].type == CM_PARAM_IS_SWITCH)
		return sysfs_emit(buf, "%c\n", cm_param_read(id) ? 'Y' : 'N');
	return sysfs_emit(buf, "%d\n", cm_param_read(id));
}

const struct kernel_param_ops cm_param_ops = {
	.flags = KERNEL_PARAM_OPS_FL_NOARG,
	.set = cm_param_set,
	.get = cm_param_get,
};
