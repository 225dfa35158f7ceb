// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The connections that are stuck at this moment, and the kernel's listeners. */
#include <inttypes.h>

#include <rdma/cm_services.h>

#include "advice/host/advise.h"
#include "base/table.h"

#define MOST_PROCESSES 3

static enum cause cause_of(const struct cm_id *id)
{
	switch (id->state) {
	case ID_UNANSWERED:
	case ID_UNCONFIRMED:
		return CAUSE_PROCESS_STUCK;
	case ID_CONNECTING:
	case ID_ACCEPTED:
		return CAUSE_REQUEST_STUCK;
	case ID_CLOSING:
		return CAUSE_TEARDOWN_STUCK;
	default:
		return CAUSE_NONE;
	}
}

static bool are_alike(const struct cm_id *one, const struct cm_id *other)
{
	return one->state == other->state && one->process.pid == other->process.pid &&
	       !g_strcmp0(one->process.comm, other->process.comm);
}

/* Returns 0 unless the connection at @index is the first of those that are alike. */
static unsigned int count_alike(const GPtrArray *ids, guint index)
{
	unsigned int count = 0;

	for (guint i = 0; i < ids->len; i++) {
		if (!are_alike(ids->pdata[i], ids->pdata[index]))
			continue;
		if (i < index)
			return 0;
		count++;
	}
	return count;
}

static bool is_cut(const GPtrArray *ids, enum cm_id_state state)
{
	unsigned int count = 0;

	for (guint i = 0; i < ids->len; i++)
		count += ((const struct cm_id *)ids->pdata[i])->state == state;
	return count >= SNAPSHOT_MOST_IDS;
}

static void describe(struct finding *finding, const struct cm_id *id, unsigned int count, bool cut)
{
	static const struct {
		const char *thing, *trouble, *way;
	} words[ID_STATES] = {
		[ID_CONNECTING] = { "request", "did not come up", "to" },
		[ID_UNANSWERED] = { "request", "it did not answer", "from" },
		[ID_ACCEPTED] = { "accepted request", "no RTU confirmed", "from" },
		[ID_UNCONFIRMED] = { "REP", "it did not confirm", "from" },
		[ID_CLOSING] = { "disconnection", "did not end", "with" },
	};
	g_autofree char *peer = endpoint_text(id->peer, id->peer_port);
	g_autoptr(GString) text = g_string_new(NULL);
	g_autofree char *who = process_text(&id->process);

	g_string_printf(text, "%s%s has %s%u %s%s that %s. %s is %s %s (", who,
			id->process.stopped ? " is stopped, and" : "", cut ? "at least " : "", count,
			words[id->state].thing, plural(count), words[id->state].trouble,
			count > 1 ? "One" : "It", words[id->state].way, peer);
	if (id->age_ms != TREE_ABSENT)
		g_string_append_printf(text, "%s%s%s", id->cm_state ? "" : "over ",
				       figure_seconds((double)id->age_ms / 1e3).text,
				       id->tries != TREE_ABSENT ? ", " : "");
	if (id->tries != TREE_ABSENT)
		g_string_append_printf(text, "%" PRId64 " %s", id->tries, id->tries == 1 ? "try" : "tries");
	if (id->mras > 0)
		g_string_append_printf(text, ", %" PRId64 " MRA%s", id->mras, plural(id->mras));
	finding_evidence(finding, "%s).", text->str);
}

static bool has_duplicate_reqs(const struct cm_host *host)
{
	for (guint i = 0; i < host->ports->len; i++)
		if (((const struct cm_port *)host->ports->pdata[i])->count[CM_DUPLICATES][CM_REQ])
			return true;
	return false;
}

/* Stock shows only that a connection is not up. */
static void allow_for_stock(struct finding *finding, const struct cm_host *host)
{
	if (finding_is(finding, CAUSE_REQUEST_STUCK)) {
		finding->doubt = "A request looks the same if it has failed and its program has kept it, or if that program has not taken the peer's answer.";
	} else if (!finding->id->process.stopped) {
		finding->doubt = "A request looks the same if its program has rejected it and kept it.";
		if (!has_duplicate_reqs(host))
			finding->weight = FINDING_NOTE;
	}
}

static void report(struct diagnosis *diagnosis, enum cause cause)
{
	const GPtrArray *ids = diagnosis->host->connections;
	struct finding *finding = NULL;
	unsigned int processes = 0;

	for (guint i = 0; i < ids->len; i++) {
		const struct cm_id *id = ids->pdata[i];
		unsigned int count = cause_of(id) == cause ? count_alike(ids, i) : 0;

		if (!count)
			continue;
		if (!finding) {
			finding = finding_add(diagnosis, cause, NULL);
			finding->id = id;
		}
		if (processes++ < MOST_PROCESSES)
			describe(finding, id, count, is_cut(ids, id->state));
	}
	if (processes > MOST_PROCESSES)
		finding_evidence(finding, "\"cmstat list\" has %u more.", processes - MOST_PROCESSES);
	if (finding && !finding->id->cm_state)
		allow_for_stock(finding, diagnosis->host);
}

/* A listener in the kernel is storage, whose clients have another server to turn to. */
static void check_failover(struct diagnosis *diagnosis)
{
	const struct cm_host *host = diagnosis->host;
	g_autoptr(GString) text = g_string_new(host->failover_services);
	struct finding *finding = NULL;
	struct cm_services list;

	for (guint i = 0; i < host->listeners->len && !cm_services_parse(&list, text->str); i++) {
		const struct cm_id *id = host->listeners->pdata[i];
		g_autofree char *who = process_text(&id->process);

		if (!id->process.kernel || id->port < 1 || id->port > UINT16_MAX ||
		    cm_services_has(&list, id->service_id, id->port) || list.count == CM_SERVICES_MAX)
			continue;
		if (!finding) {
			finding = finding_add(diagnosis, CAUSE_NOT_FAILOVER, NULL);
			finding->id = id;
		}
		finding_evidence(finding, "%s listens on port %" PRId64 ".", who, id->port);
		g_string_append_printf(text, "%s%" PRId64, text->len ? "," : "", id->port);
	}
	if (!finding)
		return;
	finding->hosts = "this host and its patched clients";
	finding->needs_module = true;
	finding_line(finding, IB_CM_CONF, "options ib_cm failover_services=%s", text->str);
	finding_line(finding, "shell", "echo %s > /sys/module/ib_cm/parameters/failover_services",
		     text->str);
	finding_line(finding, "shell", "%s", advice_initramfs(host));
}

/**
 * check_ids - name the processes whose connections are stuck, and storage on an unlisted port
 * @diagnosis: gets the findings
 */
void check_ids(struct diagnosis *diagnosis)
{
	report(diagnosis, CAUSE_PROCESS_STUCK);
	report(diagnosis, CAUSE_REQUEST_STUCK);
	report(diagnosis, CAUSE_TEARDOWN_STUCK);
	if (diagnosis->host->parameter[CM_PARAM_AUTO_MRA] == 1 && diagnosis->host->failover_services)
		check_failover(diagnosis);
}
