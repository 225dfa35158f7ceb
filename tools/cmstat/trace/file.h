/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The pcap of a trace. It is whole after each flush, so it survives SIGKILL. */
#ifndef TRACE_FILE_H
#define TRACE_FILE_H

#include "input/capture/erf.h"

struct trace_file;

struct trace_file *trace_file_open(const char *path, GError **error);
void trace_file_add(struct trace_file *file, int64_t time_us, const struct erf_frame *frame);
bool trace_file_flush(struct trace_file *file, GError **error);
void trace_file_close(struct trace_file *file);

#endif
