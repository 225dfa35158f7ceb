// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The parts of cmstat that a copy of a host, or a few examples, cannot reach. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>
#include <pcap/dlt.h>

#include "input/capture/packet.h"
#include "advice/finding.h"
#include "host/regions.h"

/* An ERF record with an extension header, an LRH, and a REJ up to its reason. */
static const uint8_t rej_frame[] = {
	[8] = 0x80 | 21,
	[25] = 2, [27] = 7, [31] = 9,
	[32] = 0x64, [39] = 1,
	[53] = 7, [69] = 0x12,
	[79] = 0x21, [83] = 0x11, [84] = 0x40, [87] = 10,
};

static void a_frame_is_read_only_when_whole(void **state G_GNUC_UNUSED)
{
	char text[CM_ADDRESS_TEXT];
	struct cm_packet packet;

	for (size_t length = 0; length < sizeof(rej_frame); length++)
		assert_int_equal(cm_packet_decode(DLT_ERF, rej_frame, length, &packet),
				 length < 44 ? DECODED_OTHER : DECODED_CUT);

	assert_int_equal(cm_packet_decode(DLT_ERF, rej_frame, sizeof(rej_frame), &packet),
			 DECODED_CM);
	assert_string_equal(cm_address_text(&packet.source, text), "lid:9");
	assert_string_equal(cm_address_text(&packet.destination, text), "lid:7");
	assert_int_equal(packet.message, CM_REJ);
	assert_int_equal(packet.local_id, 0x21);
	assert_int_equal(packet.remote_id, 0x11);
	assert_int_equal(packet.subject, CM_ABOUT_REP);
	assert_int_equal(packet.reason, 10);
}

static void advised_shapes_are_the_largest_that_fit(void **state G_GNUC_UNUSED)
{
	const struct nvme_shape wanted = { 10, 128 };

	for (int64_t regions = 0; regions < nvme_regions(wanted); regions++) {
		struct nvme_shape shorter = nvme_fit(wanted, regions, NVME_MIN_QUEUE_SIZE);
		struct nvme_shape fewer = nvme_fit(wanted, regions, wanted.queue_size);

		assert_int_equal(shorter.queues > 0, regions >= 16 + 32);
		assert_int_equal(fewer.queues > 0, regions >= 128 + 32);
		if (shorter.queues) {
			assert_in_range(shorter.queue_size, 16, 128);
			assert_in_range(regions - nvme_regions(shorter), 0, shorter.queues - 1);
		}
		if (fewer.queues)
			assert_in_range(regions - nvme_regions(fewer), 0, 127);
	}
}

static void fallbacks_since_a_snapshot_have_their_reasons(void **state G_GNUC_UNUSED)
{
	struct smc_fallback counts[] = {
		{ 0x03010000, false, 65535 }, { 0x03010000, true, 4 }, { 0x7f000000, true, 0 },
	};
	struct cm_host *host = cm_host_new(), *before = cm_host_new();
	g_autoptr(GPtrArray) findings = findings_new();
	struct diagnosis diagnosis = { host, true, .findings = findings };
	const struct finding *finding;

	before->smc_fallbacks = g_array_new(FALSE, FALSE, sizeof(*counts));
	g_array_append_vals(before->smc_fallbacks, counts, G_N_ELEMENTS(counts));
	counts[0].count = 2;
	counts[2].count = 1;
	host->smc_fallbacks = g_array_new(FALSE, FALSE, sizeof(*counts));
	g_array_append_vals(host->smc_fallbacks, counts, G_N_ELEMENTS(counts));
	since_subtract(host, before);

	check_smc(&diagnosis);
	assert_int_equal(findings->len, 2);
	finding = findings->pdata[0];
	assert_string_equal(finding->evidence->pdata[0],
			    "3 that this host opened: the peer did not offer SMC (0x03010000).");
	finding = findings->pdata[1];
	assert_non_null(strstr(finding->evidence->pdata[0], "newer than this cmstat (0x7f000000)"));
	cm_host_free(before);
	cm_host_free(host);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_frame_is_read_only_when_whole),
		cmocka_unit_test(advised_shapes_are_the_largest_that_fit),
		cmocka_unit_test(fallbacks_since_a_snapshot_have_their_reasons),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
