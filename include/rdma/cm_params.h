/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The table of ib_cm's module parameters, and their parser. This file is built
 * into both the kernel and user-space tools, so it calls no library.
 */
#ifndef CM_PARAMS_H
#define CM_PARAMS_H

#include <rdma/cm_services.h>
#include <rdma/iba_time.h>

#define CM_PARAM_UNSET (-1)

#ifdef __KERNEL__
#define CM_PARAM_MRAS_ON IS_ENABLED(CONFIG_INFINIBAND_CM_AUTO_MRA)
#else
#define CM_PARAM_MRAS_ON 1
#endif

enum cm_param_id {
#define CM_PARAM(id, ...) CM_PARAM_##id,
#include <rdma/cm_param_defs.h>
#undef CM_PARAM
	CM_PARAMS
};

enum cm_param_type {
	CM_PARAM_IS_TIMEOUT,	/* an exponent, which may be written as a duration */
	CM_PARAM_IS_COUNT,
	CM_PARAM_IS_SWITCH,
	CM_PARAM_IS_SERVICES,
};

#define CM_PARAM_TIMEOUT_VALUES(range) range ", or a duration from 1ms to 146min such as 17s"
#define CM_PARAM_COUNT_VALUES(range) range
#define CM_PARAM_SWITCH_VALUES(...) "Y or N"
#define CM_PARAM_SERVICES_VALUES(...) CM_SERVICES_HELP

/* @values says in words what it takes. */
struct cm_param {
	const char *name;
	enum cm_param_type type;
	int min, max, initial;
	const char *values;
};

static const struct cm_param cm_params[CM_PARAMS] = {
#define CM_PARAM(id, name, type, min, max, initial) \
	[CM_PARAM_##id] = { #name, CM_PARAM_IS_##type, min, max, initial, \
			    CM_PARAM_##type##_VALUES(#min " to " #max) },
#include <rdma/cm_param_defs.h>
#undef CM_PARAM
};

/* What follows @param->values in a message. */
static inline const char *cm_param_or_unset(const struct cm_param *param)
{
	return param->initial == CM_PARAM_UNSET ? ", or -1 to unset it" : "";
}

/* As kstrtobool(), which takes other words from one kernel to the next. */
static inline int cm_param_parse_switch(const char *text)
{
	int on_or_off = (text[0] | 0x20) == 'o';

	if (text[0] == '0' || text[0] == '1')
		return text[0] - '0';
	switch (text[on_or_off] | 0x20) {
	case 'n':
		return on_or_off;
	case 'f':
		return 0;
	case 'y':
	case 't':
		return on_or_off ? -EINVAL : 1;
	default:
		return -EINVAL;
	}
}

static inline int cm_param_parse_count(const char *text)
{
	const char *digits = text + (*text == '+');
	__u64 count;
	int length = cm_services_number(digits, 10, &count);

	return length && !(count >> 31) && iba_time_ends_with(digits + length, "") ? (int)count :
										       -EINVAL;
}

/**
 * cm_param_parse - read a parameter's value as an administrator writes it
 * @param: the parameter
 * @text: what follows the "=", perhaps with a newline; NULL if the name stands alone
 *
 * Return: the value, or 0 for a list of services; CM_PARAM_UNSET; or -EINVAL.
 */
static inline int cm_param_parse(const struct cm_param *param, const char *text)
{
	struct cm_services list;
	int value;

	if (!text)
		return param->type == CM_PARAM_IS_SWITCH ? 1 : -EINVAL;
	if (param->initial == CM_PARAM_UNSET && text[0] == '-' && text[1] == '1' &&
	    iba_time_ends_with(text + 2, ""))
		return CM_PARAM_UNSET;

	if (param->type == CM_PARAM_IS_TIMEOUT)
		value = iba_time_parse(text);
	else if (param->type == CM_PARAM_IS_COUNT)
		value = cm_param_parse_count(text);
	else if (param->type == CM_PARAM_IS_SWITCH)
		value = cm_param_parse_switch(text);
	else
		value = cm_services_parse(&list, text);
	return value >= param->min && value <= param->max ? value : -EINVAL;
}

#endif /* CM_PARAMS_H */
