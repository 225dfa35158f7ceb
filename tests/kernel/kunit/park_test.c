// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Parking. A request is a letter; the listener refuses capitals for good. */
#include <linux/ctype.h>
#include <linux/delay.h>

#include "cm_park.h"
#include "test.h"

#define SERVICE cpu_to_be64(1)
#define OTHER_SERVICE cpu_to_be64(2)

static struct cm_park park;
static char taken[32];
static unsigned int room, offers;

static enum cm_park_result offer(void *request)
{
	char name = (char)(unsigned long)request;

	offers++;
	if (park.stopped)
		return CM_PARK_GONE;
	if (!room || isupper(name))
		return CM_PARK_REFUSED;
	room--;
	taken[strlen(taken)] = name;
	return CM_PARK_TAKEN;
}

static void add(struct kunit *test, __be64 service_id, const char *names, bool refused)
{
	for (; *names; names++)
		KUNIT_ASSERT_TRUE(test, cm_park_add(&park, service_id,
						    (void *)(unsigned long)*names, refused));
}

/* Makes room, tells of it, and lets no time pass. */
static void drain(unsigned int slots)
{
	room = slots;
	cm_park_kick(&park, SERVICE);
	flush_workqueue(park.wq);
}

static int open_park(struct kunit *test)
{
	struct workqueue_struct *wq = alloc_workqueue("park", 0, 1);

	memset(taken, 0, sizeof(taken));
	room = 0;
	offers = 0;
	cm_park_init(&park, wq, offer);
	return wq ? 0 : -ENOMEM;
}

static void close_park(struct kunit *test)
{
	cm_park_stop(&park);
	flush_workqueue(park.wq);
	KUNIT_EXPECT_TRUE(test, RB_EMPTY_ROOT(&park.services));
	KUNIT_EXPECT_FALSE(test, cm_park_add(&park, SERVICE, NULL, true));
	destroy_workqueue(park.wq);
}

static void the_oldest_go_first_until_one_is_refused(struct kunit *test)
{
	add(test, SERVICE, "abcdef", true);
	drain(2);
	KUNIT_EXPECT_STREQ(test, taken, "ab");
	KUNIT_EXPECT_EQ(test, offers, 3);
	add(test, SERVICE, "g", false);
	drain(9);
	KUNIT_EXPECT_STREQ(test, taken, "abcdefg");
	KUNIT_EXPECT_FALSE(test, cm_park_busy(&park, SERVICE));
}

static void each_service_has_its_own_queue(struct kunit *test)
{
	add(test, OTHER_SERVICE, "x", true);
	KUNIT_EXPECT_FALSE(test, cm_park_busy(&park, SERVICE));
	add(test, SERVICE, "a", true);
	drain(9);
	KUNIT_EXPECT_STREQ(test, taken, "a");
	KUNIT_EXPECT_TRUE(test, cm_park_busy(&park, OTHER_SERVICE));
}

static void room_is_found_within_a_second_untold(struct kunit *test)
{
	add(test, SERVICE, "abc", true);
	ssleep(100);
	room = 9;
	msleep(900);
	KUNIT_EXPECT_STREQ(test, taken, "abc");
}

static void a_new_request_passes_lasting_refusals_at_once(struct kunit *test)
{
	add(test, SERVICE, "ABCDEFGH", true);
	room = 9;
	add(test, SERVICE, "a", false);
	flush_workqueue(park.wq);
	KUNIT_EXPECT_STREQ(test, taken, "a");
}

static void a_lasting_refusal_goes_to_the_back(struct kunit *test)
{
	add(test, SERVICE, "Aabcdef", true);
	room = 3;
	ssleep(1);
	KUNIT_EXPECT_STREQ(test, taken, "abc");
	drain(9);
	KUNIT_EXPECT_STREQ(test, taken, "abcdef");
}

static struct kunit_case park_cases[] = {
	KUNIT_CASE(the_oldest_go_first_until_one_is_refused),
	KUNIT_CASE(each_service_has_its_own_queue),
	KUNIT_CASE(room_is_found_within_a_second_untold),
	KUNIT_CASE(a_new_request_passes_lasting_refusals_at_once),
	KUNIT_CASE(a_lasting_refusal_goes_to_the_back),
	{}
};

static struct kunit_suite park_suite = {
	.name = "cm_park", .init = open_park, .exit = close_park, .test_cases = park_cases,
};

kunit_test_suite(park_suite);
