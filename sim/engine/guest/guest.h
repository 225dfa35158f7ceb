/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The User-Mode Linux guest that runs every host's ib_cm, as cmstorm drives it. */
#ifndef CMSTORM_GUEST_H
#define CMSTORM_GUEST_H

#include <stdio.h>

#include "engine/fabric/fabric.h"
#include "model/raw_result.h"
#include "model/host.h"

struct guest;
struct guest_run;

/* How a simulated host's boot ID begins. */
#define GUEST_BOOT_ID "cmstorm-"

/**
 * struct mad_record - a CM MAD as it leaves its HCA
 * @at_ns: virtual time
 * @mad: its STORM_MAD_SIZE bytes
 * @kind: what it is
 * @from: the sending host
 * @to: the host that it is addressed to
 * @slid: the sender's LID
 * @dlid: the receiver's
 * @request: the index in the plan of the connection that it belongs to, or -1
 * @lost: the fabric lost it or had no route; the receiver may yet drop one that is not lost
 * @doubled: the fabric delivers it twice
 */
struct mad_record {
	long long at_ns;
	const uint8_t *mad;
	enum cm_message kind;
	unsigned int from;
	unsigned int to;
	uint16_t slid;
	uint16_t dlid;
	int request;
	bool lost;
	bool doubled;
};

/**
 * struct logged_mad - a MAD of a connection, in brief
 * @at_ns: when it was sent
 * @request: its connection
 * @from: the sending host; a subnet has fewer than 2^16
 * @kind: enum cm_message
 * @lost: the fabric lost it
 */
struct logged_mad {
	int64_t at_ns;
	uint32_t request;
	uint16_t from;
	uint8_t kind;
	uint8_t lost;
};

/**
 * struct guest_observer - calls made during a storm; each may be NULL
 * @mad: for each MAD, in order
 * @progress: often, with the hosts loaded and the virtual time
 * @host: for each host before the storm, and again after it, with what its sysfs holds.
 *	It may edit that. A host that has crashed or lost its HCA is NULL.
 * @data: passed to all
 * @log: gets a struct logged_mad for each MAD of a connection
 * @in_step: the guest must stand still during @mad, which is slower
 * @shown: the progress bar is this storm's
 */
struct guest_observer {
	void (*mad)(void *data, const struct mad_record *record);
	void (*progress)(void *data, unsigned int loaded, long long now_ns);
	void (*host)(void *data, unsigned int index, bool after, struct cm_host *host);
	void *data;
	FILE *log;
	bool in_step;
	bool shown;
};

/**
 * struct guest_options - which guest to boot
 * @memory: bytes, from guest_memory_size()
 * @kernel: that of the plans which it will run
 * @debug: the kernel with KASAN, lockdep and kmemleak; any report of theirs fails the run
 * @reusable: take every host apart after each storm, so that another can follow
 */
struct guest_options {
	uint64_t memory;
	enum plan_kernel kernel;
	bool debug;
	bool reusable;
};

/* Bytes of guest memory that a plan is sure to need. Its @requests and @events are not read. */
uint64_t guest_memory_estimate(const struct plan *plan, bool debug);

/* Bytes to give its guest: enough for a collapse, as far as the machine has them. */
uint64_t guest_memory_size(const struct plan *plan, bool debug);

/* Bytes that the guests of this process may have together. */
uint64_t guest_memory_budget(void);

/* Boots a guest. NULL, with @error set, on failure. */
struct guest *guest_start(const struct guest_options *options, GError **error);

/*
 * Begins a storm on a guest that is new or reusable. It runs in steps, so that one thread can
 * serve several guests. After a failure, the guest can only be stopped.
 */
struct guest_run *guest_begin(struct guest *guest, const struct topology *topology,
			      const struct plan *plan, const struct guest_observer *observer,
			      GError **error);

/* Waits for the guest's boot and has it load its hosts, which needs no fabric yet. Optional. */
bool guest_load(struct guest_run *run, GError **error);

/**
 * guest_serve - answer all that the guest has sent
 * @run: from guest_begin()
 * @fabric: carries its MADs; the same in every call
 * @timeout_ms: how long to wait for it to send anything, or -1
 * @error: set on failure
 *
 * Return: 1 while the storm goes on, 0 once it is over, -1 on failure.
 */
int guest_serve(struct guest_run *run, struct fabric *fabric, int timeout_ms, GError **error);

/* Frees @run. Returns the outcome if the storm is over, else NULL. */
struct raw_result *guest_end(struct guest_run *run);

/* Has a reusable debug guest look for leaks, after its last storm. False if it broke. */
bool guest_finish(struct guest *guest, GError **error);

/* @guest may be NULL. */
void guest_stop(struct guest *guest);

#endif /* CMSTORM_GUEST_H */
