// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A listener's queue, in the guest's virtual time. A try is 6,144 ms. */
#include <linux/delay.h>

#include "cm_listener.h"
#include "test.h"

#define TRY_MS 6144
#define MOST 12

/* The test plays the consumer: a request that is offered stays so until the test returns it. */
static struct cm_listener *listener;
static struct cm_request *requests[MOST];
static enum cm_turn turns[MOST];
static unsigned int n_requests;

static void take_turn(struct work_struct *work)
{
	struct cm_request *request = container_of(work, struct cm_request, work.work);
	unsigned int i = 0;

	while (requests[i] != request)
		i++;
	turns[i] = cm_request_turn(request);
}

static void settle(void)
{
	msleep(20);
}

static void arrive(struct kunit *test, unsigned int count, bool failover)
{
	for (; count; count--) {
		struct cm_request *request = kzalloc(sizeof(*request), GFP_KERNEL);

		KUNIT_ASSERT_NOT_NULL(test, request);
		*request = (struct cm_request){
			.timeout_exp = 20, .transit_exp = 19, .retries = 15, .failover = failover,
		};
		INIT_DELAYED_WORK(&request->work, take_turn);
		turns[n_requests] = CM_TURN_WAIT;
		requests[n_requests++] = request;
		local_irq_disable();
		cm_request_join(request, &listener, system_wq);
		local_irq_enable();
	}
	settle();
}

/* Request @i's callback returns. */
static enum cm_offer give_back(unsigned int i, enum cm_offer offer, bool *mra_due)
{
	bool unused;

	turns[i] = CM_TURN_WAIT;
	local_irq_disable();
	offer = cm_request_offered(requests[i], offer, mra_due ?: &unused);
	local_irq_enable();
	settle();
	return offer;
}

static void answer(unsigned int i)
{
	refcount_inc(&requests[i]->refs);
	local_irq_disable();
	cm_request_end(requests[i], true);
	local_irq_enable();
	settle();
}

/* A try passes, and request @i is repeated. Returns its MRA. */
static u8 repeat(unsigned int i)
{
	u8 exp;

	msleep(TRY_MS);
	local_irq_disable();
	exp = cm_request_repeated(requests[i], 0);
	local_irq_enable();
	settle();
	return exp;
}

static unsigned int offered(void)
{
	unsigned int i, mask = 0;

	for (i = 0; i < n_requests; i++)
		mask |= (turns[i] == CM_TURN_OFFER) << i;
	return mask;
}

static void close_listener(void)
{
	local_irq_disable();
	if (listener)
		cm_listener_close(listener);
	local_irq_enable();
	listener = NULL;
	settle();
}

static void free_all(struct kunit *test)
{
	close_listener();
	while (n_requests) {
		cm_request_put(requests[--n_requests]);
		cm_request_put(requests[n_requests]);
	}
}

static void a_hung_callback_holds_up_the_next_for_one_try(struct kunit *test)
{
	arrive(test, 10, false);
	KUNIT_EXPECT_EQ(test, offered(), 0b1);
	give_back(0, CM_OFFER_TAKEN, NULL);
	KUNIT_EXPECT_EQ(test, offered(), 0b10);
	msleep(TRY_MS + TRY_MS / 4);
	KUNIT_EXPECT_EQ(test, offered(), 0b110);
	msleep(10 * TRY_MS);
	KUNIT_EXPECT_EQ(test, offered(), 0b111111110);
}

static void a_parked_request_fills_idle_time_and_holds_up_no_new_one(struct kunit *test)
{
	arrive(test, 2, false);
	give_back(0, CM_OFFER_ARMED, NULL);
	KUNIT_EXPECT_EQ(test, give_back(1, CM_OFFER_REFUSED, NULL), CM_OFFER_PARKED);
	arrive(test, 1, false);
	KUNIT_EXPECT_EQ(test, offered(), 0b100);
	give_back(2, CM_OFFER_ARMED, NULL);
	answer(0);
	KUNIT_EXPECT_EQ(test, offered(), 0);
	answer(2);
	KUNIT_EXPECT_EQ(test, offered(), 0b10);
	/* With nothing else to do, the listener has no backlog to blame. */
	KUNIT_EXPECT_EQ(test, give_back(1, CM_OFFER_REFUSED, NULL), CM_OFFER_REFUSED);
}

static void closing_rejects_what_a_retry_would_not_tell_soon(struct kunit *test)
{
	arrive(test, 3, false);
	give_back(0, CM_OFFER_ARMED, NULL);
	give_back(1, CM_OFFER_REFUSED, NULL);
	give_back(2, CM_OFFER_REFUSED, NULL);
	KUNIT_EXPECT_EQ(test, repeat(2), 24);
	give_back(2, CM_OFFER_REFUSED, NULL);
	arrive(test, 2, false);
	close_listener();
	KUNIT_EXPECT_EQ(test, turns[1], CM_TURN_CLOSED);
	KUNIT_EXPECT_EQ(test, turns[2], CM_TURN_REJECT);
	KUNIT_EXPECT_EQ(test, turns[3], CM_TURN_OFFER);
	KUNIT_EXPECT_EQ(test, turns[4], CM_TURN_REJECT);
}

static void a_short_mra_needs_an_earlier_request_answered_since_the_last_copy(struct kunit *test)
{
	unsigned int i;

	arrive(test, 4, true);
	for (i = 0; i < 4; i++)
		give_back(i, CM_OFFER_TAKEN, NULL);
	answer(0);
	/* It is not needed in the first quarter of the tries. */
	for (i = 0; i < 4; i++)
		KUNIT_EXPECT_EQ(test, repeat(2), 0);
	answer(1);
	KUNIT_EXPECT_EQ(test, repeat(2), 20);
	KUNIT_EXPECT_EQ(test, repeat(2), 0);
	answer(3);
	KUNIT_EXPECT_EQ(test, repeat(2), 0);
}

static void a_copy_that_waited_gets_the_mra_that_the_consumer_asks_for(struct kunit *test)
{
	bool mra_due;

	arrive(test, 2, true);
	KUNIT_EXPECT_EQ(test, repeat(1), 0);
	give_back(0, CM_OFFER_ARMED, &mra_due);
	KUNIT_EXPECT_FALSE(test, mra_due);
	give_back(1, CM_OFFER_ARMED, &mra_due);
	KUNIT_EXPECT_TRUE(test, mra_due);
}

static struct kunit_case listener_cases[] = {
	KUNIT_CASE(a_hung_callback_holds_up_the_next_for_one_try),
	KUNIT_CASE(a_parked_request_fills_idle_time_and_holds_up_no_new_one),
	KUNIT_CASE(closing_rejects_what_a_retry_would_not_tell_soon),
	KUNIT_CASE(a_short_mra_needs_an_earlier_request_answered_since_the_last_copy),
	KUNIT_CASE(a_copy_that_waited_gets_the_mra_that_the_consumer_asks_for),
	{}
};

static struct kunit_suite listener_suite = {
	.name = "cm_listener", .test_cases = listener_cases, .exit = free_all,
};

kunit_test_suite(listener_suite);
