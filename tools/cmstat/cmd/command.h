/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* cmstat's commands, and the options that they take. */
#ifndef CMSTAT_COMMAND_H
#define CMSTAT_COMMAND_H

#include "print/print.h"

/* A number is 0, and a string NULL, unless its option was given or has a default. */
struct cmstat_options {
	const char *root;
	bool json;
	bool prometheus;
	int64_t interval_us;
	int64_t count;
	const char *snapshot;
	const char *since;
	const char *file;
	const char *names;
	bool all;
	int64_t slow_us;
	int64_t subsystems;
	int64_t queues;
	int64_t queue_size;
	int64_t max_mr;
	const char *device;
	int64_t port;
	int64_t pid;
	const char *write;
	bool failed;
	int64_t slower_than_us;
	int64_t duration_us;
};

/* Each returns the exit status. An @error is printed after its output. */
enum cmstat_exit cmstat_show(const struct cmstat_options *options, GError **error);
enum cmstat_exit cmstat_watch(const struct cmstat_options *options, GError **error);
enum cmstat_exit cmstat_check(const struct cmstat_options *options, GError **error);
enum cmstat_exit cmstat_list(const struct cmstat_options *options, GError **error);
enum cmstat_exit cmstat_trace(const struct cmstat_options *options, GError **error);
enum cmstat_exit cmstat_fleet(const struct cmstat_options *options, GError **error);
enum cmstat_exit cmstat_capture(const struct cmstat_options *options, GError **error);
enum cmstat_exit cmstat_nvme(const struct cmstat_options *options, GError **error);

void prometheus_print(const struct cm_host *host);
void prometheus_print_findings(const struct diagnosis *diagnosis);

#endif /* CMSTAT_COMMAND_H */
