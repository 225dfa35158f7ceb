// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The IBA timeout arithmetic. */
#include <rdma/iba_time.h>

#include "test.h"

static void waits_are_the_kernels(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, iba_time_to_ms(0), 1);
	KUNIT_EXPECT_EQ(test, iba_time_to_ms(8), 1);
	KUNIT_EXPECT_EQ(test, iba_time_to_ms(9), 2);
	KUNIT_EXPECT_EQ(test, iba_time_to_ms(20), 4096);
	KUNIT_EXPECT_EQ(test, iba_time_to_ms(31), 8388608);
	KUNIT_EXPECT_EQ(test, iba_req_try_ms(20, 18), 6144);
	KUNIT_EXPECT_EQ(test, iba_req_try_ms(22, 18), 18432);
}

static void the_least_exponent_covers_a_duration(struct kunit *test)
{
	int exp;

	for (exp = 0; exp <= IBA_TIME_MAX; exp++) {
		u64 us = (4096ULL << exp) / 1000;

		KUNIT_EXPECT_EQ(test, iba_time_from_us(us), exp);
		KUNIT_EXPECT_EQ(test, iba_time_from_us(us + 1), exp + 1);
	}
	KUNIT_EXPECT_EQ(test, iba_time_from_us(U64_MAX), IBA_TIME_MAX + 1);
}

static void texts_are_read(struct kunit *test)
{
	static const struct {
		const char *text;
		int exp;
	} cases[] = {
		{ "8", 8 }, { "31\n", 31 }, { "020", 20 }, { "1ms", 8 }, { "500ms", 17 },
		{ "4s", 20 }, { "4.294s", 20 }, { "4.295s", 21 }, { "17s", 22 }, { "17 S\n", 22 },
		{ "18s", 23 }, { "1.5min", 25 }, { "146MIN", 31 }, { "2000us", 9 },
	};
	static const char *const bad[] = {
		"", "\n", "7", "32", "-1", "+20", " 20", "0x14", "20.5", "s", ".5s", "0s", "500us",
		"147min", "4h", "4sec", "4s 5", "20\n\n", "4294967316", "18446744073709551636",
		"9999999999min",
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(cases); i++)
		KUNIT_EXPECT_EQ_MSG(test, iba_time_parse(cases[i].text), cases[i].exp, "%s",
				    cases[i].text);
	for (i = 0; i < ARRAY_SIZE(bad); i++)
		KUNIT_EXPECT_EQ_MSG(test, iba_time_parse(bad[i]), -EINVAL, "%s", bad[i]);
}

static struct kunit_case time_cases[] = {
	KUNIT_CASE(waits_are_the_kernels),
	KUNIT_CASE(the_least_exponent_covers_a_duration),
	KUNIT_CASE(texts_are_read),
	{}
};

static struct kunit_suite time_suite = { .name = "iba_time", .test_cases = time_cases };

kunit_test_suite(time_suite);
