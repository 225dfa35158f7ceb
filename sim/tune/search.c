// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Each knob is tried from its lowest value up, since a higher one is not always better: a
 * longer timeout makes each dropped MAD cost more, and a longer ring can outlast the retries.
 */
#include <rdma/cm_params.h>
#include <rdma/iba_time.h>

#include "model/timeouts.h"
#include "advice/storm/delay.h"
#include "model/result.h"
#include "tune/tuning.h"

/* A launch is slow if it takes a quarter longer than it could, and over one try longer. */
#define SLOW_FACTOR 1.25
#define SLOW_S 7

/* Below this, the packet lifetime is most of a try. */
#define LEAST_FAILOVER_EXP 14

static bool is_longer(double time_s, double best_s)
{
	return time_s > MAX(SLOW_FACTOR * best_s, best_s + SLOW_S);
}

int tune_slow_part(const struct tune_attempt *attempt, const struct tune_attempt *other)
{
	for (int part = 0; part < TUNE_PARTS; part++)
		if (is_longer(attempt->part_s[part], other->part_s[part]))
			return part;
	return -1;
}

/* Whether @attempt misses the goal, or without a goal, is much slower than @other. */
static bool is_slow(const struct tuning *tuning, const struct tune_attempt *attempt,
		    const struct tune_attempt *other)
{
	if (tuning->goal_s)
		return attempt->longest_s > tuning->goal_s;
	return is_longer(attempt->busy_s, other->busy_s) || tune_slow_part(attempt, other) >= 0;
}

/*
 * Whether no other setting can be much better. On stock, the slowest service can hold up the others
 * without making the storm longer, so a storm of several parts is perfect only if it is short.
 */
static bool is_perfect(const struct tuning *tuning, const struct tune_attempt *attempt)
{
	bool coupled = tuning->several && !attempt->setting.module;

	if (attempt->lost)
		return false;
	if (tuning->goal_s)
		return !is_slow(tuning, attempt, attempt);
	return !is_longer(attempt->busy_s, coupled ? 0 : delay_floor_s(tuning->storm->plan));
}

static bool is_better(const struct tuning *tuning, const struct tune_attempt *one,
		      const struct tune_attempt *other)
{
	if (one->only_slowed != other->only_slowed && one->lost && other->lost)
		return one->only_slowed;
	if (one->lost != other->lost)
		return one->lost < other->lost;
	return is_slow(tuning, other, one) && (!tuning->goal_s || one->longest_s < other->longest_s);
}

/* Tries each larger ring on top of @best, and returns the best of all. */
static const struct tune_attempt *try_rings(struct tuning *tuning, const struct tune_attempt *best)
{
	struct tune_setting setting = best->setting;

	for (unsigned int ring = MIN_RECV_QUEUE_SIZE;
	     tuning->ring && ring <= MAX_RECV_QUEUE_SIZE && !is_perfect(tuning, best); ring *= 2) {
		const struct tune_attempt *attempt;

		if (ring <= tuning->ring)
			continue;
		setting.values[FIX_RING] = ring;
		attempt = tune_attempt(tuning, setting);
		best = is_better(tuning, attempt, best) ? attempt : best;
		if (!attempt->lost && !attempt->result->mads.dropped)
			break;
	}
	return best;
}

/* The stock kernel's settings on top of @plain: each alone, and both. */
static const struct tune_attempt *try_stock_knobs(struct tuning *tuning,
						  const struct tune_attempt *plain)
{
	const struct tune_attempt *best = try_rings(tuning, plain), *other;
	struct tune_setting setting = plain->setting;

	/* The module keeps the requests that a full backlog refuses, so it rarely needs a larger one. */
	if (!tuning->backlog || (setting.module && is_perfect(tuning, best)))
		return best;
	setting.values[FIX_BACKLOG] = tuning->backlog;
	other = tune_attempt(tuning, setting);
	if (!is_perfect(tuning, best))
		other = try_rings(tuning, other);
	return is_better(tuning, other, best) ? other : best;
}

static bool stays_down(const struct plan *plan, unsigned int host)
{
	for (unsigned int i = 0; i < plan->n_events; i++)
		if (plan->events[i].host == host && plan->events[i].action == STORM_REBOOT)
			return false;
	return true;
}

static bool waiting_may_help(const struct tuning *tuning, struct loss loss)
{
	if (loss.cause == CAUSE_HOST_DOWN)
		return !stays_down(tuning->storm->plan, loss.host);
	return loss.cause != CAUSE_PATH && loss.cause != CAUSE_HOST_REJECTS &&
	       loss.cause != CAUSE_REPLIES_REJECTED && loss.cause != CAUSE_LISTENER_REFUSES;
}

/* Tries longer MRAs until one holds, or until a longer one changes nothing. */
static const struct tune_attempt *try_mras(struct tuning *tuning, const struct tune_attempt *last)
{
	struct tune_setting setting = last->setting;

	for (int exp = cm_params[CM_PARAM_MRA_TIMEOUT].initial + 1; last->lost && exp <= IBA_TIME_MAX;
	     exp++) {
		const struct tune_attempt *earlier = last;

		setting.values[FIX_MRA_TIMEOUT] = exp;
		last = tune_attempt(tuning, setting);
		if (last->lost && !last->only_slowed && result_equal(last->result, earlier->result))
			break;
	}
	return last;
}

/*
 * The response timeout is the last resort, since it lengthens the wait for every dead peer. It
 * applies to all programs of the host, so it is never less than any of them or rdma_cm asks for.
 */
static bool try_timeouts(struct tuning *tuning, const struct tune_attempt *base)
{
	unsigned int exp = MAX(tuning->least_timeout + 1, MAX(tuning->most_timeout, RDMA_CM_TIMEOUT_EXP));
	const struct tune_attempt *last = try_mras(tuning, base);
	struct tune_setting setting = base->setting;

	for (; last->lost && exp <= IBA_TIME_MAX; exp++) {
		setting.values[FIX_RESPONSE_TIMEOUT] = exp;
		last = try_mras(tuning, tune_attempt(tuning, setting));
	}
	return !last->lost;
}

/* Raises max_pending and the retries where needed. Only 15 retries take none from other programs. */
static const struct tune_attempt *try_counts(struct tuning *tuning, const struct tune_attempt *base)
{
	struct tune_setting setting = base->setting;

	if (tuning->least_retries < IBA_CM_MAX_RETRIES)
		setting.values[FIX_RETRIES] = IBA_CM_MAX_RETRIES;
	if (tuning->most_requests > (unsigned int)cm_params[CM_PARAM_MAX_PENDING].initial)
		setting.values[FIX_MAX_PENDING] = power_of_two_for(tuning->most_requests);
	if (!setting.values[FIX_RETRIES] && !setting.values[FIX_MAX_PENDING])
		return base;
	return tune_attempt(tuning, setting);
}

static void try_module(struct tuning *tuning)
{
	const struct tune_attempt *plain = tune_attempt(tuning, (struct tune_setting){ .module = true });
	const struct tune_attempt *best = try_stock_knobs(tuning, plain);
	struct tune_setting widest = plain->setting;

	if (!best->lost || !waiting_may_help(tuning, best->loss) ||
	    try_timeouts(tuning, try_counts(tuning, plain)))
		return;
	if (best != plain && try_timeouts(tuning, try_counts(tuning, best)))
		return;
	widest.values[FIX_BACKLOG] = tuning->backlog;
	widest.values[FIX_RING] = tuning->ring && tuning->ring < MAX_RECV_QUEUE_SIZE ?
				   MAX_RECV_QUEUE_SIZE : 0;
	if (memcmp(widest.values, best->setting.values, sizeof(widest.values)) != 0 &&
	    (widest.values[FIX_BACKLOG] || widest.values[FIX_RING]))
		try_timeouts(tuning, try_counts(tuning, tune_attempt(tuning, widest)));
}

/* From the cheapest up: a sysctl, a reboot, the module, longer waits, and a change to the program. */
static unsigned int effort(const struct tuning *tuning, const struct tune_setting *setting)
{
	const unsigned int *values = setting->values;

	return !!values[FIX_BACKLOG] * (tuning->own_backlog ? 32 : 1) + 2 * !!values[FIX_RING] +
	       4 * setting->module + 8 * !!values[FIX_MRA_TIMEOUT] +
	       16 * !!values[FIX_RESPONSE_TIMEOUT];
}

static int by_effort(const void *a, const void *b, void *tuning)
{
	return (int)effort(tuning, &(*(struct tune_attempt *const *)a)->setting) -
	       (int)effort(tuning, &(*(struct tune_attempt *const *)b)->setting);
}

static bool includes_a_fix(const struct tuning *tuning, const struct tune_setting *setting)
{
	for (guint i = 0; i < tuning->fixes->len; i++) {
		const struct tune_setting *fix = &((struct tune_attempt *)tuning->fixes->pdata[i])->setting;
		bool includes = setting->module >= fix->module;

		for (enum fix knob = 0; knob < FIXES; knob++)
			includes &= setting->values[knob] >= fix->values[knob];
		if (includes)
			return true;
	}
	return false;
}

static bool keeps_limit(const struct tuning *tuning, const struct tune_attempt *attempt)
{
	return !tuning->failover_limit_s || tune_failover_s(tuning, attempt) <= tuning->failover_limit_s;
}

/* @attempt with a failover_timeout, if that holds too; else NULL. */
static struct tune_attempt *try_failover(struct tuning *tuning, const struct tune_attempt *attempt,
					 unsigned int exp)
{
	struct tune_setting setting = attempt->setting;
	struct tune_attempt *other;

	setting.values[FIX_FAILOVER_TIMEOUT] = exp;
	other = tune_attempt(tuning, setting);
	if (other->lost || is_slow(tuning, other, attempt))
		return NULL;
	tune_measure_cost(tuning, other);
	return other;
}

/*
 * Adds @attempt to the fixes if it keeps the failover limit. With a longer response timeout, it first
 * tries a failover_timeout that leaves storage as it was, and then lower ones until the limit is kept.
 */
static void admit(struct tuning *tuning, struct tune_attempt *attempt)
{
	unsigned int exp = tune_storage_timeout(tuning);
	struct tune_attempt *other = attempt;

	if (attempt->setting.values[FIX_RESPONSE_TIMEOUT] > exp)
		other = try_failover(tuning, attempt, exp);
	attempt = other ?: attempt;
	tune_measure_cost(tuning, attempt);
	while (other && other->setting.module && !keeps_limit(tuning, other))
		other = --exp < LEAST_FAILOVER_EXP ? NULL : try_failover(tuning, other, exp);
	attempt = other ?: attempt;
	if (keeps_limit(tuning, attempt))
		g_ptr_array_add(tuning->fixes, attempt);
	else if (!tuning->over_limit)
		tuning->over_limit = attempt;
}

/* A peer that is gone loses no connection, but holds up each disconnect. */
static void try_quick_teardown(struct tuning *tuning)
{
	tuning->quick_teardown = tune_prepare(tuning, &(struct tune_setting){}, 0);
	if (!tuning->quick_teardown)
		return;
	plan_set_modules(tuning->quick_teardown->plan, QUICK_TEARDOWN);
	runner_run(tuning->runner, &tuning->quick_teardown, 1, NULL, &tuning->error);
}

static double all_times_s(const struct tune_attempt *attempt)
{
	double sum_s = attempt->busy_s;

	for (int part = 0; part < TUNE_PARTS; part++)
		sum_s += attempt->part_s[part];
	return sum_s;
}

/* The fastest attempt that loses nothing, or NULL. */
static const struct tune_attempt *find_fastest(const GPtrArray *attempts, bool with_module)
{
	const struct tune_attempt *best = NULL;

	for (guint i = 0; i < attempts->len; i++) {
		const struct tune_attempt *attempt = attempts->pdata[i];

		if (!attempt->lost && (with_module || !attempt->setting.module) &&
		    (!best || all_times_s(attempt) < all_times_s(best)))
			best = attempt;
	}
	return best;
}

static void choose_fixes(struct tuning *tuning, bool with_module)
{
	g_autoptr(GPtrArray) sorted = g_ptr_array_new();

	tuning->fastest = find_fastest(tuning->attempts, with_module);
	g_ptr_array_extend(sorted, tuning->attempts, NULL, NULL);
	g_ptr_array_sort_with_data(sorted, by_effort, tuning);
	for (guint i = 0; i < sorted->len; i++) {
		struct tune_attempt *attempt = sorted->pdata[i];

		if (!attempt->lost && (with_module || !attempt->setting.module) &&
		    !is_slow(tuning, attempt, tuning->fastest) &&
		    !includes_a_fix(tuning, &attempt->setting))
			admit(tuning, attempt);
	}
}

static enum tune_answer answer_without_fix(struct tuning *tuning)
{
	tuning->chosen = tune_stock(tuning);
	for (guint i = 0; i < tuning->attempts->len; i++) {
		const struct tune_attempt *attempt = tuning->attempts->pdata[i];

		if (!is_better(tuning, tuning->chosen, attempt))
			tuning->chosen = attempt;
	}
	if (!tuning->chosen->lost && !tuning->over_limit)
		return TUNE_TOO_SLOW;
	return tuning->chosen->only_slowed ? TUNE_NO_MARGIN : TUNE_HOPELESS;
}

static enum tune_answer answer(struct tuning *tuning)
{
	if (!tuning->fixes->len)
		return answer_without_fix(tuning);
	tuning->chosen = tuning->fixes->pdata[0];
	if (tuning->chosen == tune_stock(tuning)) {
		g_ptr_array_set_size(tuning->fixes, 0);
		return TUNE_STOCK;
	}
	for (guint i = 0; i < tuning->fixes->len; i++) {
		const struct tune_attempt *fix = tuning->fixes->pdata[i];

		if (!fix->setting.module)
			continue;
		tuning->chosen = fix;
		for (enum fix knob = 0; knob < FIXES; knob++)
			if (fix->setting.values[knob])
				return TUNE_SETTINGS;
		return TUNE_DEFAULTS;
	}
	return TUNE_NO_MODULE;
}

static void free_attempt(void *data)
{
	result_free(((struct tune_attempt *)data)->result);
	g_free(data);
}

bool tune_search(struct tuning *tuning, GError **error)
{
	struct tune_attempt *stock;

	tuning->attempts = g_ptr_array_new_with_free_func(free_attempt);
	tuning->fixes = g_ptr_array_new();
	if (tuning->goal_s && tuning->load.accepts_ns > tuning->goal_s * 1e9) {
		tuning->answer = TUNE_OUT_OF_REACH;
		return true;
	}
	stock = tune_attempt(tuning, (struct tune_setting){});
	if (!is_perfect(tuning, stock))
		try_stock_knobs(tuning, stock);
	tune_measure_cost(tuning, stock);
	if ((!is_perfect(tuning, stock) || !keeps_limit(tuning, stock)) && !tuning->no_module)
		try_module(tuning);
	if (stock->result->teardown.timed_out && !tuning->no_module)
		try_quick_teardown(tuning);
	choose_fixes(tuning, true);
	/* A slower launch is better than one that breaks the limit. */
	if (!tuning->fixes->len && tuning->over_limit)
		choose_fixes(tuning, false);
	tuning->answer = answer(tuning);
	if (tuning->error)
		g_propagate_error(error, tuning->error);
	return !tuning->error;
}
