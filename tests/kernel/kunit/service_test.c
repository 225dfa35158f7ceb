// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Which services are failover services. */
#include <rdma/ib_cm.h>
#include <rdma/rdma_user_cm.h>
#include <scsi/srp.h>

#include "cm_service.h"
#include "test.h"

#define TARGET_GUID 0x0002c90300a1b2c3ULL

static bool listed(u64 service_id)
{
	return cm_service_fails_over(cpu_to_be64(service_id), NULL, 0);
}

static u64 port(u64 space, u16 number)
{
	return space << 16 | number;
}

static void a_port_counts_in_every_space_of_rdma_cm_and_in_no_other(struct kunit *test)
{
	KUNIT_EXPECT_TRUE(test, listed(port(RDMA_PS_TCP, 4420)));
	KUNIT_EXPECT_TRUE(test, listed(port(RDMA_PS_IB, 1234)));
	KUNIT_EXPECT_TRUE(test, listed(port(RDMA_PS_TCP, 32767)));
	KUNIT_EXPECT_FALSE(test, listed(port(RDMA_PS_TCP, 32768)));
	KUNIT_EXPECT_FALSE(test, listed(port(RDMA_PS_TCP, 0)));
	KUNIT_EXPECT_FALSE(test, listed(4420));
	KUNIT_EXPECT_FALSE(test, listed(0x0100000000000000ULL | port(RDMA_PS_TCP, 4420)));
}

static void a_list_replaces_the_default_and_reads_back(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, set_param(test, "failover_services",
					"SRP, 0X2C90300A1B2C3,7,9-11\n"), 0);
	KUNIT_EXPECT_STREQ(test, get_param(test, "failover_services"),
			   "0x0002c90300a1b2c3,7,9-11,srp");
	KUNIT_EXPECT_TRUE(test, listed(TARGET_GUID));
	KUNIT_EXPECT_TRUE(test, listed(port(RDMA_PS_TCP, 7)));
	KUNIT_EXPECT_FALSE(test, listed(port(RDMA_PS_TCP, 8)));
	KUNIT_EXPECT_TRUE(test, listed(port(RDMA_PS_TCP, 11)));
	KUNIT_EXPECT_FALSE(test, listed(port(RDMA_PS_TCP, 12)));

	KUNIT_EXPECT_EQ(test, set_param(test, "failover_services", "\n"), 0);
	KUNIT_EXPECT_STREQ(test, get_param(test, "failover_services"), "");
	KUNIT_EXPECT_FALSE(test, listed(TARGET_GUID));
}

static void a_bad_list_leaves_the_old_one(struct kunit *test)
{
	static const char *const bad[] = {
		"0", "65536", "-1", "nvme", "987,", ",987", "987 4420", "987;4420", "0x", "srpx",
		"0x10002c90300a1b2c3", "00000000000000000987", "5-", "5-4", "0-5", "1-65536",
		"1-2-3", "0x1-2",
		"1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1,2,3,4,5,6",
	};
	size_t i;

	set_param(test, "failover_services", "987");
	for (i = 0; i < ARRAY_SIZE(bad); i++) {
		KUNIT_EXPECT_EQ_MSG(test, set_param(test, "failover_services", bad[i]), -EINVAL,
				    "%s", bad[i]);
		KUNIT_EXPECT_STREQ(test, get_param(test, "failover_services"), "987");
	}
}

static void srp_is_known_by_its_login_request(struct kunit *test)
{
	const struct srp_login_req login = {
		.opcode = SRP_LOGIN_REQ,
		.req_it_iu_len = cpu_to_be32(260),
		.req_buf_fmt = cpu_to_be16(SRP_BUF_FORMAT_DIRECT | SRP_BUF_FORMAT_INDIRECT),
	};
	/* What IPoIB sends: its QPN and its MTU */
	const u8 ipoib[IB_CM_REQ_PRIVATE_DATA_SIZE] = { 0, 0, 0, 0x48, 0, 0, 0xff, 0xf4 };
	const u8 nothing[IB_CM_REQ_PRIVATE_DATA_SIZE] = {};
	__be64 target = cpu_to_be64(TARGET_GUID);

	KUNIT_EXPECT_TRUE(test, cm_service_fails_over(target, &login, sizeof(login)));
	KUNIT_EXPECT_FALSE(test, cm_service_fails_over(target, &login, sizeof(login) - 1));
	KUNIT_EXPECT_FALSE(test, cm_service_fails_over(target, ipoib, sizeof(ipoib)));
	KUNIT_EXPECT_FALSE(test, cm_service_fails_over(target, nothing, sizeof(nothing)));
	set_param(test, "failover_services", "4420");
	KUNIT_EXPECT_FALSE(test, cm_service_fails_over(target, &login, sizeof(login)));
}

static struct kunit_case service_cases[] = {
	KUNIT_CASE(a_port_counts_in_every_space_of_rdma_cm_and_in_no_other),
	KUNIT_CASE(a_list_replaces_the_default_and_reads_back),
	KUNIT_CASE(a_bad_list_leaves_the_old_one),
	KUNIT_CASE(srp_is_known_by_its_login_request),
	{}
};

static struct kunit_suite service_suite = { .name = "cm_service", .test_cases = service_cases };

kunit_test_suite(service_suite);
