/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Holds one run of a storm to the promises of cm-mra.rst, by what it put on the wire. */
#ifndef CMSTORM_SEARCH_PROMISES_H
#define CMSTORM_SEARCH_PROMISES_H

#include "engine/storm/storm.h"

enum promise {
	PROMISE_OWN_LISTENER,	/* a request waits for its own listener alone */
	PROMISE_NOT_SOONER,	/* a client gives up no sooner than stock would */
	PROMISE_FAILOVER,	/* a hung or dead failover service is noticed in time */
	PROMISE_LOST_MAD,	/* a lost MAD costs one try */
	PROMISES
};

/* Why the module may lose a connection that stock keeps. Each is counted by connection. */
enum exception {
	EXCEPTION_SILENT_FAILOVER,	/* its server was silent for all the client's own tries */
	EXCEPTION_REBOOTED_CLIENT,	/* its server had accepted the client's earlier life */
	EXCEPTION_FULL_RING,		/* an MRA or an early retry took another MAD's place */
	EXCEPTIONS
};

/**
 * struct promises - what a run has shown
 * @checked: the connections to which each promise applied
 * @broken: those for which it did not hold
 * @excepted: those that stock kept, and that this run lost by each exception
 */
struct promises {
	unsigned int checked[PROMISES];
	unsigned int broken[PROMISES];
	unsigned int excepted[EXCEPTIONS];
};

/* The observer for one run, for promises_check(). Its data is for g_array_unref(). */
struct guest_observer promises_observer(void);

/*
 * Holds the hosts that are not stock in @plan to the promises, by what @observer has seen of the
 * run that ended in @raw. @stock is that of the same storm on stock, or NULL if this is it.
 */
struct promises promises_check(const struct guest_observer *observer, const struct plan *plan,
			       const struct raw_result *raw, const struct raw_result *stock);

#endif /* CMSTORM_SEARCH_PROMISES_H */
