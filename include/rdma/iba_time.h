/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * InfiniBand states a timeout as an exponent n, for 4.096 us x 2^n. ib_cm
 * rounds that to 2^(n - 8) ms, which is 5 % less. This file is built into both
 * the kernel and user-space tools, so it calls no library.
 */
#ifndef IBA_TIME_H
#define IBA_TIME_H

#include <linux/errno.h>
#include <linux/types.h>

#define IBA_TIME_MIN 8	/* 1 ms: ib_cm never waits less */
#define IBA_TIME_MAX 31	/* the fields have five bits */
#define IBA_CM_MAX_RETRIES 15

/**
 * iba_time_to_ms - how long ib_cm waits for a timeout
 * @exp: the exponent, at most IBA_TIME_MAX + 1
 *
 * Return: milliseconds.
 */
static inline __u32 iba_time_to_ms(int exp)
{
	return exp > IBA_TIME_MIN ? 1U << (exp - IBA_TIME_MIN) : 1;
}

/**
 * iba_time_from_us - the least exponent that covers a duration
 * @us: the duration
 *
 * Return: the least n for which 4.096 us x 2^n is at least @us, or
 * IBA_TIME_MAX + 1 if there is none.
 */
static inline int iba_time_from_us(__u64 us)
{
	int exp = 0;

	if (us >> 40)
		return IBA_TIME_MAX + 1;
	while (exp <= IBA_TIME_MAX && (4096ULL << exp) < us * 1000)
		exp++;
	return exp;
}

/**
 * iba_req_try_ms - how long the active side waits after each try of a REQ
 * @timeout_exp: the REQ's remote CM response timeout
 * @packet_life_exp: the path's packet lifetime
 *
 * Return: milliseconds.
 */
static inline __u32 iba_req_try_ms(int timeout_exp, int packet_life_exp)
{
	return iba_time_to_ms(timeout_exp) + 2 * iba_time_to_ms(packet_life_exp);
}

/* Whether @text is @word in either case, and then at most a newline. */
static inline int iba_time_ends_with(const char *text, const char *word)
{
	for (; *word; text++, word++)
		if ((*text | 0x20) != *word)
			return 0;
	return !text[*text == '\n'];
}

/* Microseconds in the unit that @text names, or 0. */
static inline __u64 iba_time_unit_us(const char *text)
{
	if (iba_time_ends_with(text, "us"))
		return 1;
	if (iba_time_ends_with(text, "ms"))
		return 1000;
	if (iba_time_ends_with(text, "s"))
		return 1000000;
	if (iba_time_ends_with(text, "min"))
		return 60000000;
	return 0;
}

/**
 * iba_time_parse - read a timeout as an administrator writes it
 * @text: an exponent ("22"), or a duration in us, ms, s or min ("17s", "1.5min")
 *
 * Return: the exponent, from IBA_TIME_MIN to IBA_TIME_MAX, or -EINVAL.
 */
static inline int iba_time_parse(const char *text)
{
	__u64 whole = 0, milli = 0, unit_us, exp;
	const char *p = text;
	int place = 100;

	for (; *p >= '0' && *p <= '9' && p - text < 10; p++)
		whole = whole * 10 + (*p - '0');
	if (p == text)
		return -EINVAL;

	if (iba_time_ends_with(p, "")) {
		exp = whole;
	} else {
		if (*p == '.')
			for (p++; *p >= '0' && *p <= '9' && place; p++, place /= 10)
				milli += (__u64)(*p - '0') * place;
		unit_us = iba_time_unit_us(p + (*p == ' '));
		if (!unit_us)
			return -EINVAL;
		exp = iba_time_from_us(whole * unit_us + milli * ((__u32)unit_us / 1000));
	}
	return exp >= IBA_TIME_MIN && exp <= IBA_TIME_MAX ? (int)exp : -EINVAL;
}

#endif /* IBA_TIME_H */
