// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Retries, jitter and MRAs. A try is 6 s, and an MRA of 24 comes to 66 s. */
#include <rdma/ib_mad.h>

#include "cm_msgs.h"
#include "cm_wait.h"
#include "test.h"

#define TRY_MS 6000
#define SHORT 20
#define LONG 24
#define LONG_MS 66000
/* jiffies wrap during each test. */
#define START (ULONG_MAX - 5 * HZ)

/**
 * struct exchange - a message, and how its peer behaves
 * @attr_id: REQ or REP
 * @tid: decides the jitter
 * @retries: the consumer's
 * @failover: it is for a failover service
 * @mra_exp: each copy from the second on draws this MRA
 * @silent_s: until this time
 * @copies: set to how many were sent
 * @third_ms: set to when the third was
 */
struct exchange {
	__be16 attr_id;
	u64 tid;
	u8 retries;
	bool failover;
	u8 mra_exp;
	unsigned int silent_s;
	unsigned int copies;
	unsigned int third_ms;
};

/* Stands in for the MAD layer. Returns when the post has timed out, or has been cancelled. */
static unsigned long post(struct exchange *exchange, struct cm_wait *wait, unsigned long now)
{
	u32 mra_ms = exchange->mra_exp == LONG ? LONG_MS : TRY_MS;
	struct ib_mad mad = {};
	struct cm_mra_msg *mra = (struct cm_mra_msg *)&mad;
	int most = wait->msg->retries;

	IBA_SET(CM_MRA_SERVICE_TIMEOUT, mra, exchange->mra_exp);
	IBA_SET(CM_MRA_MESSAGE_MRAED, mra,
		exchange->attr_id == CM_REQ_ATTR_ID ? CM_MSG_RESPONSE_REQ : CM_MSG_RESPONSE_REP);
	for (wait->msg->retries = 0;; wait->msg->retries++) {
		if (++exchange->copies == 3)
			exchange->third_ms = jiffies_to_msecs(now - START);
		if (exchange->copies > 1 && now - START < seconds(exchange->silent_s) &&
		    cm_wait_mra(wait, mra, mra_ms, now))
			return now;
		now += msecs_to_jiffies(wait->msg->timeout_ms);
		if (wait->msg->retries == most)
			return now;
	}
}

/* Returns the second at which the sender gives up. */
static unsigned int run(struct kunit *test, struct exchange *exchange)
{
	struct ib_mad mad = {
		.mad_hdr = { .attr_id = exchange->attr_id, .tid = cpu_to_be64(exchange->tid) },
	};
	struct ib_mad_send_buf msg = {
		.mad = &mad, .timeout_ms = TRY_MS, .retries = exchange->retries,
	};
	enum cm_wait_step step = CM_WAIT_POST;
	unsigned long now = START;
	struct cm_wait *wait;

	IBA_SET(CM_REQ_REMOTE_CM_RESPONSE_TIMEOUT, (struct cm_req_msg *)&mad, SHORT);
	KUNIT_ASSERT_TRUE(test, cm_wait_prepare(&msg));
	wait = cm_wait_create(&msg, exchange->retries, exchange->failover, now);
	KUNIT_ASSERT_NOT_NULL(test, wait);
	for (; step != CM_WAIT_GIVE_UP; step = cm_wait_next(wait, now))
		now = step == CM_WAIT_POST ? post(exchange, wait, now) : wait->next_post;
	kfree(wait);
	return (now - START) / HZ;
}

#define REQ(...) (&(struct exchange){ .attr_id = CM_REQ_ATTR_ID, __VA_ARGS__ })

static void jitter_spreads_the_second_retry_and_costs_no_try(struct kunit *test)
{
	unsigned int earliest_ms = UINT_MAX, latest_ms = 0, end_s;
	u64 tid;

	for (tid = 1; tid <= 100; tid++) {
		struct exchange *req = REQ(.tid = tid, .retries = 15);

		end_s = run(test, req);
		KUNIT_EXPECT_TRUE(test, end_s >= 96 && end_s <= 102);
		KUNIT_EXPECT_EQ(test, req->copies, 17);
		earliest_ms = min(earliest_ms, req->third_ms);
		latest_ms = max(latest_ms, req->third_ms);
	}
	KUNIT_EXPECT_TRUE(test, earliest_ms >= TRY_MS && earliest_ms < TRY_MS + 500);
	KUNIT_EXPECT_TRUE(test, latest_ms <= 2 * TRY_MS && latest_ms > 2 * TRY_MS - 500);
}

static void a_failover_services_client_gets_back_in_step(struct kunit *test)
{
	struct exchange *req = REQ(.tid = 1, .retries = 15, .failover = true);

	KUNIT_EXPECT_EQ(test, run(test, req), 16 * 6);
	KUNIT_EXPECT_EQ(test, req->copies, 17);
}

static void fewer_retries_get_no_jitter(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, run(test, REQ(.retries = 14)), 90);
	KUNIT_EXPECT_EQ(test, run(test, REQ(.retries = 0)), 6);
}

static void short_mras_start_the_tries_afresh(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, run(test, REQ(.retries = 15, .mra_exp = SHORT, .silent_s = 3001)),
			3000 + 16 * 6);
	KUNIT_EXPECT_EQ(test, run(test, REQ(.retries = 3, .mra_exp = SHORT, .silent_s = 3001)),
			3000 + 4 * 6);
}

static void short_mras_do_not_count_for_ever(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, run(test, REQ(.retries = 15, .mra_exp = SHORT, .silent_s = 999999)),
			24 * 3600 + 16 * 6);
}

/* The MAD layer would give up at 6 s + 15 * 66 s, and an eighth later at most. */
static void a_long_mra_holds_whether_more_come_or_not(struct kunit *test)
{
	struct exchange rep = {
		.attr_id = CM_REP_ATTR_ID, .retries = 15, .failover = true, .mra_exp = LONG,
		.silent_s = 7,
	};

	KUNIT_EXPECT_EQ(test, run(test, REQ(.retries = 15, .mra_exp = LONG, .silent_s = 7)), 1128);
	KUNIT_EXPECT_EQ(test, run(test, REQ(.retries = 15, .mra_exp = LONG, .silent_s = 9999)),
			1128);
	KUNIT_EXPECT_EQ(test, run(test, &rep), 1128);
}

static void a_failover_service_is_given_up_when_silent_for_all_tries(struct kunit *test)
{
	struct exchange *dies = REQ(.retries = 15, .failover = true, .mra_exp = LONG,
				    .silent_s = 7);
	struct exchange *hangs = REQ(.retries = 15, .failover = true, .mra_exp = LONG,
				     .silent_s = 9999);

	KUNIT_EXPECT_EQ(test, run(test, dies), 6 + 66 + 16 * 6);
	KUNIT_EXPECT_EQ(test, run(test, hangs), 6 + 15 * (66000 + 66000 / 16) / 1000);
}

static void without_mra_lease_the_message_is_left_alone(struct kunit *test)
{
	struct ib_mad_send_buf msg = { .timeout_ms = TRY_MS, .retries = 15 };

	set_param(test, "mra_lease", "N");
	KUNIT_EXPECT_FALSE(test, cm_wait_prepare(&msg));
	KUNIT_EXPECT_EQ(test, msg.retries, 15);
}

static struct kunit_case wait_cases[] = {
	KUNIT_CASE(jitter_spreads_the_second_retry_and_costs_no_try),
	KUNIT_CASE(a_failover_services_client_gets_back_in_step),
	KUNIT_CASE(fewer_retries_get_no_jitter),
	KUNIT_CASE(short_mras_start_the_tries_afresh),
	KUNIT_CASE(short_mras_do_not_count_for_ever),
	KUNIT_CASE(a_long_mra_holds_whether_more_come_or_not),
	KUNIT_CASE(a_failover_service_is_given_up_when_silent_for_all_tries),
	KUNIT_CASE(without_mra_lease_the_message_is_left_alone),
	{}
};

static struct kunit_suite wait_suite = { .name = "cm_wait", .test_cases = wait_cases };

kunit_test_suite(wait_suite);
