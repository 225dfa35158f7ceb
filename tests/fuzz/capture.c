// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Any bytes are either refused with a message, or give connections that can be judged. */
#include <sys/mman.h>
#include <unistd.h>

#include "advice/capture.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	int fd = memfd_create("capture", 0);
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
	struct judgement judgement;
	struct cm_trace *trace;
	GError *error = NULL;

	g_assert(write(fd, bytes, size) == (ssize_t)size);
	trace = cm_trace_read(path, &error);
	for (guint i = 0; trace && i < trace->connections->len; i++) {
		connection_judge(trace->connections->pdata[i], trace->end_us, G_USEC_PER_SEC, &judgement);
		connection_judge_teardown(trace->connections->pdata[i], &judgement);
		g_assert(*judgement.reason && !judgement.sign == !judgement.cause);
	}
	fuzz_check_outcome(trace, &error);
	g_clear_pointer(&trace, cm_trace_free);
	close(fd);
	return 0;
}
