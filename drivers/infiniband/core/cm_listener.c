// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A listener's queue: when each request is offered to the consumer, and which MRA
 * its duplicates get. The lock nests inside an ID's.
 *
 * Requests are offered in order, one at a time. One that a full backlog refuses is
 * parked, and offered again at each of its sender's tries. New requests do not wait
 * behind parked ones: that would be a backlog without end, in which every request
 * misses its client's deadline. Parked ones only fill the listener's idle time.
 */
#include <linux/module.h>
#include <linux/slab.h>

#include "cm_listener.h"
#include "cm_param.h"

/* Callbacks of one listener that may run at once, if each has outlasted a try */
#define CM_MAX_RUNNING 8
/* After a client has withdrawn a request, parked ones may be near their deadline. */
#define CM_HURRIED (60 * HZ)
/* The pace is a mean over about so many answers. */
#define CM_PACE_ANSWERS 256
/* Behind a deep queue that moves, an MRA may ask for 2^this times the usual wait. */
#define CM_DEEP_SHIFT 3

module_param_cb(mra_service_timeout, &cm_param_ops, CM_PARAM_ARG(MRA_TIMEOUT), 0644);
MODULE_PARM_DESC(mra_service_timeout,
		 "Time that a long MRA asks for: 8-31 (4.096us * 2^n) or a duration such as 60s (default: 24)");

module_param_cb(max_pending, &cm_param_ops, CM_PARAM_ARG(MAX_PENDING), 0644);
MODULE_PARM_DESC(max_pending,
		 "Most requests that a listener holds queued, and most that it holds parked (default: 65536)");

/* The requests of a listening ID. Times are in jiffies. */
struct cm_listener {
	spinlock_t lock;		/* guards the rest; taken with interrupts off */
	refcount_t refs;		/* the ID's until it closes, and each request's */
	struct workqueue_struct *wq;
	struct list_head waiting;	/* requests that have not left, oldest first */
	struct list_head aside;		/* or those whose senders seem to have given up */
	struct list_head queue;		/* those that wait, and are to be offered */
	struct cm_request *latest;	/* the last to be chosen, until its callback returns */
	u32 n_waiting, n_queued;	/* in waiting and aside; in queue */
	u32 running;			/* requests that are chosen or offered */
	u32 load;			/* those, and what the consumer has not answered */
	u32 window;			/* parked requests are offered while the load is less */
	u32 offers, answers;		/* counts, which wrap */
	u32 last_answered;		/* that request's number */
	u32 pace_answers;		/* answers since the listener was last idle */
	unsigned long pace_time;	/* what those took */
	unsigned long moved;		/* the last answer, or the end of idle time */
	unsigned long withdrawn;	/* when a client last took a request back */
	bool arms;			/* the consumer has asked for an MRA of its own */
	bool closed;
};

static void cm_listener_put(struct cm_listener *listener)
{
	if (refcount_dec_and_test(&listener->refs))
		kfree(listener);
}

/**
 * cm_request_put - drop a reference
 * @request: the request
 */
void cm_request_put(struct cm_request *request)
{
	if (!refcount_dec_and_test(&request->refs))
		return;
	cm_listener_put(request->listener);
	kfree(request);
}

/* How long its sender waits with this timeout */
static unsigned long cm_request_wait(const struct cm_request *request, u8 timeout_exp)
{
	return msecs_to_jiffies(iba_time_to_ms(timeout_exp) + iba_time_to_ms(request->transit_exp));
}

/* One try after the request was last chosen */
static unsigned long cm_request_try_ends(const struct cm_request *request)
{
	return request->offered + cm_request_wait(request, request->timeout_exp);
}

/* When its sender has been silent for so many tries. Timers are up to an eighth late. */
static unsigned long cm_request_silent_at(const struct cm_request *request, int tries)
{
	return request->heard + tries * (request->period + request->period / 8);
}

static __cold void cm_request_wake_at(struct cm_request *request, unsigned long due)
{
	mod_delayed_work(request->listener->wq, &request->work, max_t(long, due - jiffies, 0));
}

/* A long MRA has silenced its sender, so the timer stands in for the sender's tries. */
static bool cm_request_has_own_tries(const struct cm_request *request)
{
	return request->refused && request->told_long && !request->aside &&
	       list_empty(&request->turn);
}

static __cold void cm_request_set_timer(struct cm_request *request)
{
	cm_request_wake_at(request, cm_request_has_own_tries(request) ?
				    cm_request_try_ends(request) :
				    cm_request_silent_at(request, request->retries + 1));
}

static void cm_request_enqueue(struct cm_request *request, bool first)
{
	struct cm_listener *listener = request->listener;

	if (!list_empty(&request->turn))
		return;
	list_add_tail(&request->turn, first ? listener->queue.next : &listener->queue);
	listener->n_queued++;
}

static void cm_request_dequeue(struct cm_request *request)
{
	request->listener->n_queued -= !list_empty(&request->turn);
	list_del_init(&request->turn);
}

/* No accept is spent on a client that has run out of tries, or that need not have been kept. */
static bool cm_request_is_deserted(const struct cm_request *request)
{
	int tries = request->refused && !request->told_long ? 1 :
		    max_t(int, request->retries + 2 - request->tries, 1);

	return request->withdrawn || time_after(jiffies, cm_request_silent_at(request, tries));
}

/* A client also withdraws a request that has crossed its peer's, so parked ones never stop. */
static u32 cm_listener_window(const struct cm_listener *listener)
{
	if (time_in_range(jiffies, listener->withdrawn, listener->withdrawn + CM_HURRIED))
		return 1;
	return listener->window;
}

static struct cm_request *cm_listener_next(struct cm_listener *listener)
{
	struct cm_request *request;

	if (listener->n_queued)
		return list_first_entry(&listener->queue, struct cm_request, turn);
	if (listener->load >= cm_listener_window(listener))
		return NULL;
	list_for_each_entry(request, &listener->waiting, node)
		if (request->state == CM_REQUEST_WAITING)
			return request;
	return NULL;
}

static void __cm_listener_dispatch(struct cm_listener *listener)
{
	struct cm_request *request, *latest;

	while (listener->n_waiting > listener->running && listener->running < CM_MAX_RUNNING &&
	       !listener->closed && (request = cm_listener_next(listener))) {
		if (cm_request_is_deserted(request)) {
			cm_request_dequeue(request);
			list_move(&request->node, &listener->aside);
			request->aside = true;
			continue;
		}
		/* rdma_cm shares one ID among listeners, so a hung callback must not stop all. */
		latest = listener->latest;
		if (latest && time_before(jiffies, cm_request_try_ends(latest))) {
			cm_request_wake_at(request, cm_request_try_ends(latest));
			return;
		}
		request->filler = list_empty(&request->turn);
		cm_request_dequeue(request);
		request->state = CM_REQUEST_CHOSEN;
		request->offered = jiffies;
		request->number = ++listener->offers;
		request->load = listener->load++;
		request->loads = true;
		listener->running++;
		listener->latest = request;
		mod_delayed_work(listener->wq, &request->work, 0);
	}
}

/* Starts the next callback if one is due. Every change to the listener ends with this. */
static void cm_listener_dispatch(struct cm_listener *listener)
{
	if (listener->n_waiting > listener->running)
		__cm_listener_dispatch(listener);
}

static __cold struct cm_listener *cm_listener_create(struct workqueue_struct *wq)
{
	struct cm_listener *listener = kzalloc(sizeof(*listener), GFP_ATOMIC | __GFP_NOWARN);

	if (!listener)
		return NULL;
	spin_lock_init(&listener->lock);
	refcount_set(&listener->refs, 1);
	listener->wq = wq;
	INIT_LIST_HEAD(&listener->waiting);
	INIT_LIST_HEAD(&listener->aside);
	INIT_LIST_HEAD(&listener->queue);
	listener->withdrawn = jiffies - CM_HURRIED - 1;
	return listener;
}

/**
 * cm_listener_close - end what waits for a listener, and drop its ID's reference
 * @listener: the listener; interrupts are off
 */
void cm_listener_close(struct cm_listener *listener)
{
	struct cm_request *request;

	spin_lock(&listener->lock);
	listener->closed = true;
	list_splice_init(&listener->aside, &listener->waiting);
	list_for_each_entry(request, &listener->waiting, node)
		if (request->state == CM_REQUEST_WAITING)
			mod_delayed_work(listener->wq, &request->work, 0);
	spin_unlock(&listener->lock);
	cm_listener_put(listener);
}

/**
 * cm_listener_count - how many requests a listener holds
 * @listener: the listener; interrupts are off
 * @queued: gets those that wait for their turn
 * @parked: gets the others that wait
 * @running: gets those whose callback has not returned
 */
void cm_listener_count(struct cm_listener *listener, u32 *queued, u32 *parked, u32 *running)
{
	spin_lock(&listener->lock);
	*queued = listener->n_queued;
	*running = listener->running;
	*parked = listener->n_waiting - *queued - *running;
	spin_unlock(&listener->lock);
}

/**
 * cm_request_join - queue a new request
 * @request: the request; interrupts are off
 * @slot: where its listening ID keeps the listener, which is made for the first request
 * @wq: where callbacks are to run
 *
 * Return: how many are ahead of it, or -ENOSPC or -ENOMEM.
 */
int cm_request_join(struct cm_request *request, struct cm_listener **slot,
		    struct workqueue_struct *wq)
{
	struct cm_listener *listener = *slot ?: cm_listener_create(wq);
	int ahead = -ENOSPC;

	if (!listener)
		return -ENOMEM;
	*slot = listener;
	refcount_set(&request->refs, 2);
	INIT_LIST_HEAD(&request->turn);
	request->listener = listener;
	request->heard = jiffies;
	request->tries = 1;
	request->period = cm_request_wait(request,
					  request->datagram ? IBA_TIME_MAX : request->timeout_exp);
	spin_lock(&listener->lock);
	if (listener->n_queued < cm_param_read(CM_PARAM_MAX_PENDING)) {
		ahead = listener->n_queued + listener->running;
		if (!listener->n_waiting++)
			listener->window = 1;
		if (listener->n_waiting == 1 && !listener->load) {
			listener->moved = request->heard;
			listener->pace_answers = 0;
			listener->pace_time = 0;
		}
		refcount_inc(&listener->refs);
		request->answers = listener->answers;
		list_add_tail(&request->node, &listener->waiting);
		cm_request_enqueue(request, false);
		if (ahead)
			cm_request_set_timer(request);
		cm_listener_dispatch(listener);
	}
	spin_unlock(&listener->lock);
	return ahead;
}

static void cm_request_unload(struct cm_request *request)
{
	request->listener->load -= request->loads;
	request->loads = false;
}

/* Its callback has returned, or will not be called after all. */
static void cm_request_stop_running(struct cm_request *request)
{
	request->listener->running--;
	if (request->listener->latest == request)
		request->listener->latest = NULL;
}

static void cm_request_leave(struct cm_request *request)
{
	cm_request_dequeue(request);
	list_del(&request->node);
	request->listener->n_waiting--;
	request->state = CM_REQUEST_LEFT;
}

static enum cm_turn cm_request_decide(const struct cm_request *request)
{
	if (request->withdrawn)
		return CM_TURN_SILENT;
	if (request->listener->closed)
		return request->refused && !request->told_long ? CM_TURN_CLOSED : CM_TURN_REJECT;
	if (request->state == CM_REQUEST_CHOSEN)
		return CM_TURN_OFFER;
	if (time_after_eq(jiffies, cm_request_silent_at(request, request->retries + 1)))
		return CM_TURN_SILENT;
	return CM_TURN_WAIT;
}

/**
 * cm_request_turn - what a request's work is to do, now that it runs
 * @request: the request
 *
 * Return: the turn. CM_TURN_OFFER must be followed by cm_request_offered().
 */
enum cm_turn cm_request_turn(struct cm_request *request)
{
	struct cm_listener *listener = request->listener;
	enum cm_turn turn;

	spin_lock_irq(&listener->lock);
	turn = cm_request_decide(request);
	if (turn == CM_TURN_WAIT) {
		if (cm_request_has_own_tries(request) &&
		    time_after_eq(jiffies, cm_request_try_ends(request)))
			cm_request_enqueue(request, false);
		cm_request_set_timer(request);
	} else if (turn == CM_TURN_OFFER) {
		request->state = CM_REQUEST_OFFERED;
	} else {
		if (request->state == CM_REQUEST_CHOSEN)
			cm_request_stop_running(request);
		cm_request_unload(request);
		cm_request_leave(request);
	}
	/* It may have been set again while it waited for the lock. */
	if (turn != CM_TURN_WAIT && delayed_work_pending(&request->work))
		cancel_delayed_work(&request->work);
	cm_listener_dispatch(listener);
	spin_unlock_irq(&listener->lock);
	return turn;
}

/* -ENOMEM from a consumer that has no other request is no full backlog, and may last. */
static __cold enum cm_offer cm_request_refused(struct cm_request *request)
{
	struct cm_listener *listener = request->listener;

	cm_request_unload(request);
	listener->window = clamp(request->load, 1U, listener->window);
	if (!request->load || listener->closed)
		return CM_OFFER_REFUSED;
	if (listener->n_waiting - listener->n_queued > cm_param_read(CM_PARAM_MAX_PENDING))
		return CM_OFFER_FULL;
	request->state = CM_REQUEST_WAITING;
	request->refused = true;
	cm_request_set_timer(request);
	return CM_OFFER_PARKED;
}

/**
 * cm_request_offered - a request's callback has returned
 * @request: the request; interrupts are off
 * @offer: CM_OFFER_TAKEN, CM_OFFER_ARMED or CM_OFFER_REFUSED
 * @mra_due: set to whether a copy now gets its MRA: the consumer's if armed, else a short one
 *
 * Return: what has become of the request. It has left, unless that is CM_OFFER_PARKED.
 */
enum cm_offer cm_request_offered(struct cm_request *request, enum cm_offer offer, bool *mra_due)
{
	struct cm_listener *listener = request->listener;

	spin_lock(&listener->lock);
	cm_request_stop_running(request);
	if (offer == CM_OFFER_REFUSED)
		offer = cm_request_refused(request);
	if (offer != CM_OFFER_PARKED)
		cm_request_leave(request);
	listener->arms |= offer == CM_OFFER_ARMED;
	*mra_due = offer == CM_OFFER_ARMED ? request->mra_if_armed :
					     offer == CM_OFFER_PARKED && request->mra_if_refused;
	request->mra_if_refused = false;
	request->mra_if_armed = false;
	cm_listener_dispatch(listener);
	spin_unlock(&listener->lock);
	return offer;
}

/**
 * cm_long_mra - the usual value of a long MRA
 * @timeout_exp: the sender's own timeout
 * @consumer_exp: the value of the consumer's MRA, or 0
 *
 * Return: the exponent.
 */
u8 cm_long_mra(u8 timeout_exp, u8 consumer_exp)
{
	return clamp_t(int, max(timeout_exp + 1, (int)consumer_exp),
		       cm_param_read(CM_PARAM_MRA_TIMEOUT), IBA_TIME_MAX);
}

/* A sender may honour only its first MRA, so eight of those should outlast the queue. */
static u8 cm_request_long_mra(struct cm_request *request, u8 consumer_exp)
{
	const struct cm_listener *listener = request->listener;
	int exp = cm_long_mra(request->timeout_exp, consumer_exp);
	int most_exp = min(cm_param_read(CM_PARAM_MRA_TIMEOUT) + CM_DEEP_SHIFT, IBA_TIME_MAX);
	u64 pace_us = div_u64((u64)jiffies_to_msecs(listener->pace_time) * USEC_PER_MSEC,
			      listener->pace_answers ?: 1);
	int deep_exp = iba_time_from_us(pace_us * (listener->n_waiting + listener->load) / 8);
	unsigned long still = jiffies - listener->moved;

	if (still <= request->period || still * listener->pace_answers <= 2 * listener->pace_time)
		exp = max(exp, min(deep_exp, most_exp));
	request->told_long = true;
	request->period = max(request->period, cm_request_wait(request, exp));
	return exp;
}

/* A failover service's client is kept only while the listener makes progress. */
static u8 cm_request_short_mra(struct cm_request *request)
{
	const struct cm_listener *listener = request->listener;
	bool with_consumer = request->state != CM_REQUEST_WAITING;

	request->mra_if_armed = !request->refused;
	/* A consumer that answers later requests has lost this one. */
	if (request->answers == listener->answers ||
	    (with_consumer && (s32)(listener->last_answered - request->number) > 0))
		return 0;
	/* iPXE takes an MRA for an error, so none is sent that is not needed soon. */
	if (request->tries <= (request->retries + 1) / 4)
		return 0;
	/* A sender that honours only its first MRA would ignore the consumer's long one. */
	if ((listener->arms || request->refused) && request->tries < request->retries)
		return 0;
	if (!request->refused || request->state == CM_REQUEST_LEFT)
		return request->timeout_exp;
	request->mra_if_refused = true;
	return 0;
}

/**
 * cm_request_repeated - a copy of a REQ has arrived
 * @request: the request; interrupts are off
 * @consumer_exp: the value of the consumer's own MRA, or 0
 *
 * Return: the value of the MRA that it gets, or 0.
 */
__cold u8 cm_request_repeated(struct cm_request *request, u8 consumer_exp)
{
	struct cm_listener *listener = request->listener;
	unsigned long gap;
	bool paused;
	u8 exp;

	spin_lock(&listener->lock);
	exp = request->mra_spent ? 0 : consumer_exp;
	gap = jiffies - request->heard;
	paused = exp && !cm_copy_is_early(jiffies_to_msecs(gap), exp);
	request->heard = jiffies;
	if (!cm_copy_is_early(jiffies_to_msecs(gap), request->timeout_exp)) {
		request->tries += paused ? 1 :
				  clamp(DIV_ROUND_CLOSEST(gap, request->period), 1UL, 3UL);
		/* Once the consumer's MRA is all but used up, short ones take over. */
		if (request->failover && paused && request->tries > request->retries) {
			request->mra_spent = true;
			exp = 0;
		} else if (!request->failover) {
			exp = cm_request_long_mra(request, consumer_exp);
		} else if (!exp) {
			exp = cm_request_short_mra(request);
		}
		request->answers = listener->answers;
	}
	if (request->state == CM_REQUEST_WAITING && !listener->closed) {
		if (request->aside)
			list_move(&request->node, &listener->waiting);
		cm_request_enqueue(request, request->aside);
		request->aside = false;
		cm_listener_dispatch(listener);
	}
	spin_unlock(&listener->lock);
	return exp;
}

/**
 * cm_request_withdraw - a request's sender has taken it back, or has sent another in its place
 * @request: the request; interrupts are off
 * @by_rej: the former
 *
 * Return: false if the consumer has it. Else it will not be offered.
 */
bool cm_request_withdraw(struct cm_request *request, bool by_rej)
{
	struct cm_listener *listener = request->listener;
	bool waiting;

	spin_lock(&listener->lock);
	waiting = request->state == CM_REQUEST_WAITING || request->state == CM_REQUEST_CHOSEN;
	if (waiting)
		mod_delayed_work(listener->wq, &request->work, 0);
	request->withdrawn |= waiting;
	if (by_rej)
		listener->withdrawn = jiffies;
	spin_unlock(&listener->lock);
	return waiting;
}

/**
 * cm_request_end - drop the reference of a request's ID
 * @request: the request; interrupts are off
 * @answered: else the ID is being destroyed
 */
void cm_request_end(struct cm_request *request, bool answered)
{
	struct cm_listener *listener = request->listener;

	spin_lock(&listener->lock);
	if (answered && request->loads) {
		listener->answers++;
		listener->last_answered = request->number;
		listener->window += request->filler;
		listener->pace_time += jiffies - listener->moved;
		listener->moved = jiffies;
		if (++listener->pace_answers == 2 * CM_PACE_ANSWERS) {
			listener->pace_answers /= 2;
			listener->pace_time /= 2;
		}
	}
	cm_request_unload(request);
	cm_listener_dispatch(listener);
	spin_unlock(&listener->lock);
	cm_request_put(request);
}
