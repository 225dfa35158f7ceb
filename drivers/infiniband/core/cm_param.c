// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Module parameters that check their range, and say what a timeout comes to. */
#undef pr_fmt
#define pr_fmt(fmt) "ib_cm: " fmt

#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/sysfs.h>
#include <linux/time64.h>

#include "cm_param.h"

static int cm_param_parse(const struct cm_param *param, const char *text, int *value)
{
	if (param->optional && sysfs_streq(text, "-1")) {
		*value = CM_PARAM_UNSET;
		return 0;
	}
	if (param->is_timeout) {
		*value = iba_time_parse(text);
		return min(*value, 0);
	}
	if (kstrtoint(text, 10, value) || *value < param->min || *value > param->max)
		return -EINVAL;
	return 0;
}

static void cm_param_refuse(const struct cm_param *param, const char *name, const char *text)
{
	const char *unset = param->optional ? ", or -1 to unset it" : "";
	int len = min_t(size_t, strcspn(text, "\n"), 32);

	if (param->is_timeout)
		pr_err("%s: \"%*pE\" is not valid: give %d to %d, or a duration from 1ms to 146min such as 17s%s\n",
		       name, len, text, IBA_TIME_MIN, IBA_TIME_MAX, unset);
	else
		pr_err("%s: \"%*pE\" is not valid: give %d to %d%s\n",
		       name, len, text, param->min, param->max, unset);
}

static int cm_param_set(const char *text, const struct kernel_param *kp)
{
	struct cm_param *param = kp->arg;
	int value;

	if (cm_param_parse(param, text, &value)) {
		cm_param_refuse(param, kp->name, text);
		return -EINVAL;
	}
	WRITE_ONCE(param->value, value);

	if (param->is_timeout && value != CM_PARAM_UNSET)
		pr_info("%s=%d: a wait of %ld.%03ld s\n", kp->name, value,
			iba_time_to_ms(value) / MSEC_PER_SEC,
			iba_time_to_ms(value) % MSEC_PER_SEC);
	return 0;
}

static int cm_param_get(char *buf, const struct kernel_param *kp)
{
	return sysfs_emit(buf, "%d\n", cm_param_read(kp->arg));
}

const struct kernel_param_ops cm_param_ops = {
	.set = cm_param_set,
	.get = cm_param_get,
};
