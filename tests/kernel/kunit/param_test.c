// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The module's parameters, and what the timeouts among them do to messages. */
#include <linux/module.h>
#include <rdma/iba_time.h>

#include "cm_timeout.h"
#include "test.h"

struct saved_param {
	const struct kernel_param *param;
	char *text;
};

static const struct kernel_param *find_param(const char *name)
{
	unsigned int i;

	for (i = 0; i < THIS_MODULE->num_kp; i++)
		if (!strcmp(THIS_MODULE->kp[i].name, name))
			return &THIS_MODULE->kp[i];
	return NULL;
}

char *get_param(struct kunit *test, const char *name)
{
	const struct kernel_param *param = find_param(name);
	char *text = kunit_kzalloc(test, PAGE_SIZE, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, param);
	KUNIT_ASSERT_NOT_NULL(test, text);
	param->ops->get(text, param);
	return strim(text);
}

static void restore_param(void *data)
{
	const struct saved_param *saved = data;

	saved->param->ops->set(saved->text, saved->param);
}

int set_param(struct kunit *test, const char *name, const char *text)
{
	struct saved_param *saved = kunit_kzalloc(test, sizeof(*saved), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, saved);
	saved->text = get_param(test, name);
	saved->param = find_param(name);
	KUNIT_ASSERT_EQ(test, kunit_add_action(test, restore_param, saved), 0);
	return saved->param->ops->set(text, saved->param);
}

static void defaults_are_as_documented(struct kunit *test)
{
	KUNIT_EXPECT_STREQ(test, get_param(test, "cm_response_timeout"), "-1");
	KUNIT_EXPECT_STREQ(test, get_param(test, "max_cm_retries"), "-1");
	KUNIT_EXPECT_STREQ(test, get_param(test, "max_timeout"), "-1");
	KUNIT_EXPECT_STREQ(test, get_param(test, "mra_lease"), "Y");
	KUNIT_EXPECT_STREQ(test, get_param(test, "mra_service_timeout"), "24");
	KUNIT_EXPECT_STREQ(test, get_param(test, "max_pending"), "65536");
	KUNIT_EXPECT_STREQ(test, get_param(test, "failover_timeout"), "-1");
	KUNIT_EXPECT_STREQ(test, get_param(test, "failover_services"), "1-32767,srp");
}

static void a_duration_reads_back_as_its_exponent(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, set_param(test, "cm_response_timeout", "17s\n"), 0);
	KUNIT_EXPECT_STREQ(test, get_param(test, "cm_response_timeout"), "22");
	KUNIT_EXPECT_EQ(test, set_param(test, "cm_response_timeout", "-1\n"), 0);
	KUNIT_EXPECT_STREQ(test, get_param(test, "cm_response_timeout"), "-1");
}

static void a_bad_value_leaves_the_old_one(struct kunit *test)
{
	static const char *const cases[][3] = {
		{ "cm_response_timeout", "8", "7" },
		{ "cm_response_timeout", "31", "32" },
		{ "cm_response_timeout", "22", "-2" },
		{ "max_timeout", "21", "soon" },
		{ "mra_service_timeout", "25", "-1" },
		{ "max_cm_retries", "15", "16" },
		{ "max_cm_retries", "0", "3s" },
		{ "max_pending", "1", "0" },
		{ "max_pending", "2147483647", "2147483648" },
		{ "max_pending", "9", "-1" },
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		KUNIT_EXPECT_EQ(test, set_param(test, cases[i][0], cases[i][1]), 0);
		KUNIT_EXPECT_EQ_MSG(test, set_param(test, cases[i][0], cases[i][2]), -EINVAL,
				    "%s=%s", cases[i][0], cases[i][2]);
		KUNIT_EXPECT_STREQ(test, get_param(test, cases[i][0]), cases[i][1]);
	}
}

static void what_we_send_is_replaced(struct kunit *test)
{
	struct ib_cm_req_param req = {
		.remote_cm_response_timeout = 20, .local_cm_response_timeout = 19,
		.max_cm_retries = 15,
	};
	const struct ib_cm_sidr_req_param sidr = {};
	int sidr_ms = 4096;
	u8 sidr_retries = 15;

	cm_timeout_send_req(&req, false);
	cm_timeout_send_sidr(&sidr, &sidr_ms, &sidr_retries);
	KUNIT_EXPECT_EQ(test, req.remote_cm_response_timeout, 20);
	KUNIT_EXPECT_EQ(test, req.local_cm_response_timeout, 19);
	KUNIT_EXPECT_EQ(test, req.max_cm_retries, 15);
	KUNIT_EXPECT_EQ(test, sidr_ms, 4096);

	set_param(test, "cm_response_timeout", "16");
	set_param(test, "max_cm_retries", "0");
	cm_timeout_send_req(&req, false);
	cm_timeout_send_sidr(&sidr, &sidr_ms, &sidr_retries);
	KUNIT_EXPECT_EQ(test, req.remote_cm_response_timeout, 16);
	KUNIT_EXPECT_EQ(test, req.local_cm_response_timeout, 16);
	KUNIT_EXPECT_EQ(test, req.max_cm_retries, 0);
	KUNIT_EXPECT_EQ(test, sidr_ms, 256);
	KUNIT_EXPECT_EQ(test, sidr_retries, 0);
}

static void the_least_wait_applies_after_the_cap(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, cm_timeout_imposed_ms(31, false), iba_time_to_ms(31));
	KUNIT_EXPECT_EQ(test, cm_timeout_imposed_ms(0, false), 1);
	set_param(test, "max_timeout", "21");
	KUNIT_EXPECT_EQ(test, cm_timeout_imposed_ms(31, false), iba_time_to_ms(21));
	KUNIT_EXPECT_EQ(test, cm_timeout_imposed_ms(14, false), iba_time_to_ms(14));
	set_param(test, "cm_response_timeout", "18");
	KUNIT_EXPECT_EQ(test, cm_timeout_imposed_ms(14, false), iba_time_to_ms(18));
	KUNIT_EXPECT_EQ(test, cm_timeout_imposed_ms(20, false), iba_time_to_ms(20));
	set_param(test, "cm_response_timeout", "23");
	KUNIT_EXPECT_EQ(test, cm_timeout_imposed_ms(31, false), iba_time_to_ms(23));
}

static int sent_timeout(bool failover)
{
	struct ib_cm_req_param req = { .remote_cm_response_timeout = 20 };

	cm_timeout_send_req(&req, failover);
	return req.remote_cm_response_timeout;
}

static void failover_timeout_wins_for_its_services_alone(struct kunit *test)
{
	set_param(test, "cm_response_timeout", "24");
	KUNIT_EXPECT_EQ(test, sent_timeout(true), 24);
	set_param(test, "failover_timeout", "18");
	KUNIT_EXPECT_EQ(test, sent_timeout(true), 18);
	KUNIT_EXPECT_EQ(test, sent_timeout(false), 24);
	KUNIT_EXPECT_EQ(test, cm_timeout_imposed_ms(21, true), iba_time_to_ms(21));
	KUNIT_EXPECT_EQ(test, cm_timeout_imposed_ms(21, false), iba_time_to_ms(24));
}

static struct kunit_case param_cases[] = {
	KUNIT_CASE(defaults_are_as_documented),
	KUNIT_CASE(a_duration_reads_back_as_its_exponent),
	KUNIT_CASE(a_bad_value_leaves_the_old_one),
	KUNIT_CASE(what_we_send_is_replaced),
	KUNIT_CASE(the_least_wait_applies_after_the_cap),
	KUNIT_CASE(failover_timeout_wins_for_its_services_alone),
	{}
};

static struct kunit_suite param_suite = { .name = "cm_param", .test_cases = param_cases };

kunit_test_suite(param_suite);

MODULE_DESCRIPTION("Unit tests of ib_cm");
MODULE_LICENSE("Dual BSD/GPL");
