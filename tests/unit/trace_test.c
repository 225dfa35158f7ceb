// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* cmstat trace, on scripted events: what no guest can be brought to do at will. */
#include <errno.h>
#include <malloc.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "trace/follow.h"
#include "trace/owners.h"

#define START_US (1000LL * G_USEC_PER_SEC)
#define PORT 7000
#define OWN_IP(id) (0xc0000210 + (id) / UINT16_MAX)
#define OWN_PORT(id) (1 + (id) % UINT16_MAX)
#define OWN_LID 17
#define PEER_LID 34

static struct {
	struct wire *wire;
	struct follower *follower;
	struct moment moment;
	unsigned int reports;
	struct judgement judgement;
	struct cm_route route;
} the;

static void report(const struct attempt *attempt G_GNUC_UNUSED, const struct judgement *judgement,
		   bool teardown G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
	the.reports++;
	the.judgement = *judgement;
}

static int start(void **state G_GNUC_UNUSED)
{
	the = (typeof(the)){
		wire_new(0), follower_new(&(struct callbacks){ .seen = true }, report, NULL),
		.moment = { START_US, G_USEC_PER_SEC, 0, false, NULL },
	};
	return 0;
}

/* Returns how many connections had no report. */
static uint64_t finish(void)
{
	the.moment.last = true;
	follower_review(the.follower, the.moment);
	wire_free(the.wire);
	return follower_finish(the.follower);
}

static void pass(double seconds)
{
	the.moment.now_us += (int64_t)(seconds * G_USEC_PER_SEC);
	follower_review(the.follower, the.moment);
}

static void put(uint8_t *field, uint64_t value, int bytes)
{
	while (bytes--)
		*field++ = value >> 8 * bytes;
}

/* Of the connection @id, from this host to 192.0.2.2. A REQ has 16 tries of 4.3 s. */
static void message(enum event_kind way, enum cm_message kind, uint32_t id, int reason)
{
	struct event event = { way, the.moment.now_us, .thread = INT32_MAX, .message.slid = PEER_LID };
	uint8_t *mad = event.message.mad, *header = mad + MAD_REQ_PRIVATE_DATA;
	struct wire_message seen;
	struct erf_frame frame;

	mad[1] = UMAD_CLASS_CM;
	put(mad + MAD_TID, id, 8);
	put(mad + MAD_ATTRIBUTE, UMAD_CM_ATTR_REQ + kind, 2);
	put(mad + MAD_LOCAL_ID, way == EVENT_SENT ? id : ~id, 4);
	put(mad + MAD_REMOTE_ID, way == EVENT_SENT ? ~id : id, 4);
	put(mad + 34, reason, 2);
	if (kind == CM_REQ) {
		put(mad + 32, 0x01060000 + PORT, 8);
		mad[67] = mad[71] = 20 << 3;
		mad[75] = 15 << 4;
		put(mad + MAD_REQ_LOCAL_LID, OWN_LID << 16 | PEER_LID, 4);
		put(header, 0x400000 | OWN_PORT(id), 4);
		put(header + 16, OWN_IP(id), 4);
		put(header + 32, 0xc0000202, 4);
	}
	assert_true(wire_take(the.wire, &event, &seen));
	the.route = seen.route;
	erf_frame_build(&frame, 0, &seen.route, seen.psn, mad);
	follower_message(the.follower, &event, &seen, &frame);
}

static void cma(enum event_kind kind, uint32_t id, enum cma_event number, int status)
{
	struct event event = { kind, the.moment.now_us, .thread = INT32_MAX, .id.event = number,
			       .id.status = status };
	struct sockaddr_in end = { AF_INET, htons(OWN_PORT(id)), { htonl(OWN_IP(id)) }, {} };

	memcpy(event.id.local, &end, sizeof(end));
	end.sin_port = htons(PORT);
	end.sin_addr.s_addr = htonl(0xc0000202);
	memcpy(event.id.remote, &end, sizeof(end));
	follower_event(the.follower, &event);
}

static void each_rej_has_its_words_and_a_fix(void **state G_GNUC_UNUSED)
{
	for (int reason = 1; reason <= REJ_CODES; reason++) {
		message(EVENT_SENT, CM_REQ, reason, 0);
		message(EVENT_RECEIVED, CM_REJ, reason, reason);
		pass(1);
		assert_int_equal(the.reports, reason);
		assert_true(outcome_is_loss(the.judgement.outcome));
		assert_non_null(causes[the.judgement.cause].fix);
		assert_true(reason == REJ_TIMEOUT || strstr(the.judgement.reason, cm_rej_reason(reason)));
	}
	assert_int_equal(the.route.source.bytes[1], PEER_LID);
	assert_int_equal(the.route.destination.bytes[1], OWN_LID);
	assert_int_equal(finish(), 0);
}

static void errors_before_the_req_have_their_causes(void **state G_GNUC_UNUSED)
{
	static const struct {
		enum cma_event event;
		int status;
		const char *finding, *words;
	} errors[] = {
		{ CMA_ADDR_ERROR, -ETIMEDOUT, "address-error", "Ping" },
		{ CMA_ADDR_ERROR, -ENODEV, "address-error", "ip route get" },
		{ CMA_ROUTE_ERROR, -ETIMEDOUT, "path-timeout", "cache" },
		{ CMA_ROUTE_ERROR, -EINVAL, "route-error", "P_Key" },
		{ CMA_CONNECT_ERROR, -EINVAL, "connect-error", "log" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(errors); i++) {
		cma(EVENT_RESOLVE, i, 0, 0);
		pass(2);
		cma(EVENT_CALLBACK, i, errors[i].event, errors[i].status);
		cma(EVENT_DESTROY, i, 0, 0);
		pass(1);
		assert_int_equal(the.reports, i + 1);
		assert_int_equal(the.judgement.duration_us, 2 * G_USEC_PER_SEC);
		assert_string_equal(causes[the.judgement.cause].id, errors[i].finding);
		assert_non_null(strstr(causes[the.judgement.cause].fix, errors[i].words));
	}
	assert_int_equal(finish(), 0);
}

static void an_id_that_never_connects_is_no_failure(void **state G_GNUC_UNUSED)
{
	cma(EVENT_RESOLVE, 1, 0, 0);
	cma(EVENT_CALLBACK, 1, CMA_ADDR_RESOLVED, 0);
	cma(EVENT_RESOLVE, 2, 0, 0);
	cma(EVENT_DESTROY, 2, 0, 0);
	pass(1000);
	assert_int_equal(finish() + the.reports, 0);
}

static void the_last_try_is_no_failure_yet(void **state G_GNUC_UNUSED)
{
	for (int try = 0; try < 16; try++) {
		message(EVENT_SENT, CM_REQ, 1, 0);
		pass(4.2);
	}
	assert_int_equal(the.reports, 0);
	cma(EVENT_CALLBACK, 1, CMA_UNREACHABLE, -ETIMEDOUT);
	pass(0.2);
	assert_int_equal(the.reports, 1);
	assert_string_equal(the.judgement.sign, "no-answer");
	assert_int_equal(finish(), 0);
}

static void silence_is_a_failure_only_if_no_event_was_lost(void **state G_GNUC_UNUSED)
{
	message(EVENT_SENT, CM_REQ, 1, 0);
	pass(60);
	assert_int_equal(the.reports, 1);
	assert_int_equal(the.judgement.outcome, OUTCOME_FAILED);

	message(EVENT_SENT, CM_REQ, 2, 0);
	the.moment.lost_until_us = the.moment.now_us + 1;
	pass(60);
	assert_int_equal(the.reports, 1);

	message(EVENT_SENT, CM_REQ, 3, 0);
	the.moment.lost_until_us = the.moment.now_us + 1;
	pass(60 / 16.0);
	cma(EVENT_CALLBACK, 3, CMA_UNREACHABLE, -ETIMEDOUT);
	pass(1);
	assert_int_equal(the.reports, 2);
	assert_int_equal(finish(), 1);
}

static void a_teardown_is_blamed_on_the_end_that_does_not_answer(void **state G_GNUC_UNUSED)
{
	for (enum event_kind way = EVENT_SENT; way <= EVENT_RECEIVED; way++) {
		message(EVENT_SENT, CM_REQ, way + 1, 0);
		message(EVENT_RECEIVED, CM_REP, way + 1, 0);
		message(EVENT_SENT, CM_RTU, way + 1, 0);
		for (int try = 0; try < 3; try++) {
			pass(4);
			message(way, CM_DREQ, way + 1, 0);
		}
		pass(60);
		assert_string_equal(the.judgement.sign, "slow-teardown");
		assert_int_equal(the.judgement.cause,
				 way == EVENT_SENT ? CAUSE_TEARDOWN_STUCK : CAUSE_PROCESS_STUCK);
	}
	assert_int_equal(finish() + the.reports, 4);
}

static void a_slow_teardown_before_the_first_review_is_reported_once(void **state G_GNUC_UNUSED)
{
	message(EVENT_SENT, CM_REQ, 1, 0);
	message(EVENT_RECEIVED, CM_REP, 1, 0);
	message(EVENT_SENT, CM_RTU, 1, 0);
	message(EVENT_SENT, CM_DREQ, 1, 0);
	message(EVENT_SENT, CM_DREQ, 1, 0);
	pass(1);
	assert_int_equal(the.reports, 1);
	assert_null(the.judgement.sign);
	pass(60);
	assert_string_equal(the.judgement.sign, "slow-teardown");
	assert_int_equal(finish() + the.reports, 2);
}

/* Returns the bytes in use afterwards. Every other ID is held by its program, and sends nothing. */
static size_t connect_many(uint32_t first, uint32_t count)
{
	for (uint32_t id = first; id < first + count; id++) {
		if (id % 2) {
			cma(EVENT_RESOLVE, id, 0, 0);
			continue;
		}
		message(EVENT_SENT, CM_REQ, id, 0);
		message(EVENT_RECEIVED, CM_REP, id, 0);
		message(EVENT_SENT, CM_RTU, id, 0);
		if (id % 20000 == 0)
			pass(0.2);
	}
	pass(0.2);
	return mallinfo2().uordblks + mallinfo2().hblkhd;
}

static void memory_is_bounded(void **state G_GNUC_UNUSED)
{
	size_t bytes = connect_many(2, 300000);

	assert_in_range(connect_many(300002, 300000), 0, bytes + bytes / 5);
	assert_int_equal(the.reports, 300000);
	assert_in_range(finish(), 300000 - 131072, 300000);
}

/* No thread has such an ID, so it is known only by its event. */
static const struct process *process_named(struct owners *owners, int number)
{
	struct event event = { .time_us = number * 2LL * G_USEC_PER_SEC, .thread = INT32_MAX - number };

	g_snprintf(event.comm, sizeof(event.comm), "job-%d", number);
	return owners_of_thread(owners, &event);
}

static void the_names_of_processes_are_bounded(void **state G_GNUC_UNUSED)
{
	struct owners *owners = owners_new();
	int number = 1;

	while (number < 300000 && strcmp(process_named(owners, number)->comm, "?"))
		number++;
	assert_in_range(number, 262000, 262145);
	assert_int_equal(process_named(owners, number)->pid, INT32_MAX - number);
	assert_string_equal(process_named(owners, 1)->comm, "job-1");
	owners_free(owners);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(each_rej_has_its_words_and_a_fix, start),
		cmocka_unit_test_setup(errors_before_the_req_have_their_causes, start),
		cmocka_unit_test_setup(an_id_that_never_connects_is_no_failure, start),
		cmocka_unit_test_setup(the_last_try_is_no_failure_yet, start),
		cmocka_unit_test_setup(silence_is_a_failure_only_if_no_event_was_lost, start),
		cmocka_unit_test_setup(a_teardown_is_blamed_on_the_end_that_does_not_answer, start),
		cmocka_unit_test_setup(a_slow_teardown_before_the_first_review_is_reported_once, start),
		cmocka_unit_test_setup(memory_is_bounded, start),
		cmocka_unit_test(the_names_of_processes_are_bounded),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
