// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Any bytes are either refused with a message, or give a host that can be judged and saved again. */
#include <stdlib.h>

#include "advice/finding.h"
#include "base/json.h"
#include "fuzz.h"
#include "input/sysfs/snapshot.h"

static void check_host(struct cm_host *host)
{
	g_autoptr(GPtrArray) findings = findings_new();
	struct diagnosis diagnosis = { host, false, .findings = findings };
	json_auto_t *json = snapshot_take(host);
	char *text = json_dumps(json, JSON_PRINT_FLAGS);
	struct cm_host *again = snapshot_parse("again", 1, text, NULL);

	diagnose(&diagnosis);
	g_assert(again && again->ports->len == host->ports->len);
	cm_host_free(again);
	free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	g_autofree char *text = g_utf8_make_valid(size ? (const char *)bytes : "", (gssize)size);
	GError *error = NULL;
	struct cm_host *host = snapshot_parse("snapshot", 1, text, &error);

	if (host)
		check_host(host);
	fuzz_check_outcome(host, &error);
	cm_host_free(host);
	return 0;
}
