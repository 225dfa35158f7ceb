// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Leases and holds. A try is 6 s, an MRA asks for 64 s, and there are 3 retries. */
#include "cm_wait.h"
#include "test.h"

#define TRY_MS 6000
#define MRA_MS 64000
/* jiffies wrap during each test. */
#define START (ULONG_MAX - 5 * HZ)

static struct cm_wait wait;

static unsigned long at(unsigned int second)
{
	return START + seconds(second);
}

static int start_wait(struct kunit *test)
{
	cm_wait_start(&wait, TRY_MS, 3, START);
	return 0;
}

static void without_an_mra_the_last_try_is_the_last(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, cm_wait_expired(&wait, 3, at(24)), 0);
}

static void a_lease_extends_one_wait_and_gives_tries_back(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, cm_wait_mra(&wait, MRA_MS, 2, true, at(12)), MRA_MS);
	KUNIT_EXPECT_EQ(test, wait.try_ms, TRY_MS);
	/* The MAD layer makes the first of the three retries. */
	KUNIT_EXPECT_EQ(test, cm_wait_expired(&wait, 3, at(82)), TRY_MS);
	KUNIT_EXPECT_EQ(test, cm_wait_expired(&wait, 0, at(88)), TRY_MS);
	KUNIT_EXPECT_EQ(test, cm_wait_expired(&wait, 0, at(94)), 0);
}

static void a_small_lease_shortens_nothing(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, cm_wait_mra(&wait, 1, 1, true, at(6)), TRY_MS);
	KUNIT_EXPECT_EQ(test, cm_wait_mra(&wait, MRA_MS, 1, true, at(7)), MRA_MS);
	KUNIT_EXPECT_EQ(test, cm_wait_mra(&wait, 8000, 1, true, at(8)), 0);
}

static void leases_end_at_stocks_total(struct kunit *test)
{
	/* 4 tries of 64 s, and the timer wheel's eighth */
	KUNIT_EXPECT_EQ(test, cm_wait_mra(&wait, MRA_MS, 3, true, at(287)), MRA_MS);
	KUNIT_EXPECT_EQ(test, cm_wait_mra(&wait, MRA_MS, 3, true, at(288)), 0);
	KUNIT_EXPECT_EQ(test, cm_wait_expired(&wait, 3, at(351)), 0);
}

static void a_longer_mra_moves_that_end(struct kunit *test)
{
	cm_wait_mra(&wait, MRA_MS, 1, true, at(6));
	KUNIT_EXPECT_EQ(test, cm_wait_mra(&wait, 2 * MRA_MS, 3, true, at(300)), 2 * MRA_MS);
	KUNIT_EXPECT_EQ(test, cm_wait_expired(&wait, 3, at(428)), TRY_MS);
}

static void without_leases_the_first_mra_sets_every_try(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, cm_wait_mra(&wait, 100, 1, false, at(6)), 100);
	KUNIT_EXPECT_EQ(test, wait.try_ms, 100);
	KUNIT_EXPECT_EQ(test, cm_wait_mra(&wait, MRA_MS, 2, false, at(7)), 0);
	KUNIT_EXPECT_EQ(test, cm_wait_expired(&wait, 3, at(8)), 0);
}

static void leases_can_be_switched_off_in_mid_wait(struct kunit *test)
{
	cm_wait_mra(&wait, 2 * MRA_MS, 1, true, at(6));
	KUNIT_EXPECT_EQ(test, cm_wait_mra(&wait, MRA_MS, 2, false, at(7)), MRA_MS);
	KUNIT_EXPECT_EQ(test, wait.try_ms, MRA_MS);
}

static void the_last_refused_answer_resumes_the_wait(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, cm_wait_hold(&wait), CM_WAIT_HOLD_MS);
	KUNIT_EXPECT_EQ(test, cm_wait_hold(&wait), 0);
	KUNIT_EXPECT_EQ(test, cm_wait_release(&wait, at(100)), 0);
	KUNIT_EXPECT_EQ(test, cm_wait_release(&wait, at(100)), TRY_MS);
	KUNIT_EXPECT_EQ(test, cm_wait_release(&wait, at(100)), 0);
	KUNIT_EXPECT_EQ(test, wait.holds, 0);
}

static void an_mra_does_not_end_a_hold(struct kunit *test)
{
	cm_wait_hold(&wait);
	KUNIT_EXPECT_EQ(test, cm_wait_mra(&wait, MRA_MS, 1, true, at(6)), 0);
	KUNIT_EXPECT_EQ(test, cm_wait_release(&wait, at(10)), MRA_MS - 4000);
}

static void a_held_message_outlives_its_tries(struct kunit *test)
{
	cm_wait_hold(&wait);
	KUNIT_EXPECT_EQ(test, cm_wait_expired(&wait, 3, at(24)), CM_WAIT_HOLD_MS);
}

static struct kunit_case wait_cases[] = {
	KUNIT_CASE(without_an_mra_the_last_try_is_the_last),
	KUNIT_CASE(a_lease_extends_one_wait_and_gives_tries_back),
	KUNIT_CASE(a_small_lease_shortens_nothing),
	KUNIT_CASE(leases_end_at_stocks_total),
	KUNIT_CASE(a_longer_mra_moves_that_end),
	KUNIT_CASE(without_leases_the_first_mra_sets_every_try),
	KUNIT_CASE(leases_can_be_switched_off_in_mid_wait),
	KUNIT_CASE(the_last_refused_answer_resumes_the_wait),
	KUNIT_CASE(an_mra_does_not_end_a_hold),
	KUNIT_CASE(a_held_message_outlives_its_tries),
	{}
};

static struct kunit_suite wait_suite = {
	.name = "cm_wait", .init = start_wait, .test_cases = wait_cases,
};

kunit_test_suite(wait_suite);
