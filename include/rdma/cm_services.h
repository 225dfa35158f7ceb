/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A list of services, as ib_cm's failover_services takes it. This file is built
 * into both the kernel and user-space tools, so it calls no library.
 */
#ifndef CM_SERVICES_H
#define CM_SERVICES_H

#include <linux/errno.h>
#include <linux/types.h>

#define CM_SERVICES_MAX 32

/* A client can only fail over to a fixed port. The kernel picks those of MPI ranks, above these. */
#define CM_SERVICES_DEFAULT { .count = 1, .srp = 1, .values = { 1 }, .more = { 32766 } }

#define CM_SERVICES_HELP \
	"up to 32 ports (1 to 65535), ranges of ports (1-1023) and service IDs (0x...), and srp, between commas"

/**
 * struct cm_services - a list of services
 * @count: of @values
 * @srp: whether it has SRP, whatever the service ID
 * @is_id: a bit for each of @values that is a service ID, and not an rdma_cm port
 * @values: in the order given
 * @more: for a range of ports, how many follow its first
 */
struct cm_services {
	__u16 count;
	__u16 srp;
	__u32 is_id;
	__u64 values[CM_SERVICES_MAX];
	__u16 more[CM_SERVICES_MAX];
};

static inline int cm_services_digit(char c, int base)
{
	if (c >= '0' && c <= '9')
		return c - '0';
	c |= 0x20;
	return base == 16 && c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

/* Reads up to 16 digits. Returns how many. */
static inline int cm_services_number(const char *text, int base, __u64 *value)
{
	int n;

	for (n = 0, *value = 0; n < 16 && cm_services_digit(text[n], base) >= 0; n++)
		*value = *value * base + cm_services_digit(text[n], base);
	return n;
}

/* Adds the item that @text begins with. Returns its length, or 0 if it is none. */
static inline int cm_services_add(struct cm_services *list, const char *text)
{
	int is_id = text[0] == '0' && (text[1] | 0x20) == 'x';
	int start = is_id ? 2 : 0, end;
	__u64 first, last;

	if ((text[0] | 0x20) == 's' && (text[1] | 0x20) == 'r' && (text[2] | 0x20) == 'p') {
		list->srp = 1;
		return 3;
	}
	end = start + cm_services_number(text + start, is_id ? 16 : 10, &first);
	last = first;
	if (!is_id && text[end] == '-')
		end += 1 + cm_services_number(text + end + 1, 10, &last);
	if (end == start || list->count == CM_SERVICES_MAX ||
	    (!is_id && (!first || last < first || last > 0xffff)))
		return 0;
	list->is_id |= (__u32)is_id << list->count;
	list->more[list->count] = (__u16)(last - first);
	list->values[list->count++] = first;
	return end;
}

static inline const char *cm_services_skip_space(const char *text)
{
	while (*text == ' ' || *text == '\t' || *text == '\r' || *text == '\n')
		text++;
	return text;
}

/**
 * cm_services_parse - read a list as an administrator writes it
 * @list: gets the result; undefined after an error
 * @text: such as "987,4420-4423,0x0002c90300a1b2c3,srp", or empty for none
 *
 * Return: 0 or -EINVAL.
 */
static inline int cm_services_parse(struct cm_services *list, const char *text)
{
	int length;

	*list = (struct cm_services){};
	text = cm_services_skip_space(text);
	if (!*text)
		return 0;
	for (;;) {
		length = cm_services_add(list, text);
		if (!length)
			return -EINVAL;
		text = cm_services_skip_space(text + length);
		if (*text != ',')
			return *text ? -EINVAL : 0;
		text = cm_services_skip_space(text + 1);
	}
}

/**
 * cm_services_has - look a service up, unless it is SRP
 * @list: the list
 * @service_id: the service's
 * @port: the rdma_cm port that this stands for, or 0
 *
 * Return: whether the list has it.
 */
static inline int cm_services_has(const struct cm_services *list, __u64 service_id, __u16 port)
{
	int i;

	if (!port && !list->is_id)
		return 0;
	for (i = 0; i < list->count; i++)
		if ((list->is_id >> i & 1 ? service_id : port) - list->values[i] <= list->more[i])
			return 1;
	return 0;
}

#endif /* CM_SERVICES_H */
