// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Sets each host of a job beside its snapshot from before the job. */
#include <stdlib.h>
#include <string.h>

#include "fleet/load.h"
#include "input/sysfs/snapshot.h"

static void interrupt(struct member *member, enum cause cause, const char *evidence)
{
	struct finding *finding = finding_add(&member->diagnosis, cause, NULL);

	if (evidence)
		finding_evidence(finding, "%s.", evidence);
	member->interrupted = true;
}

static void compare_with(struct member *member, const struct cm_host *before, bool others_have)
{
	struct cm_host *host = member->diagnosis.host;

	if (member->damage) {
		interrupt(member, CAUSE_SNAPSHOT_DAMAGED, member->damage);
	} else if (!host) {
		interrupt(member, CAUSE_SNAPSHOT_MISSING, NULL);
	} else if (!before && others_have) {
		interrupt(member, CAUSE_NO_EARLIER_SNAPSHOT, NULL);
		g_ptr_array_set_size(host->ports, 0);
	} else if (before && !since_same_boot(host, before)) {
		interrupt(member, CAUSE_HOST_REBOOTED, NULL);
	} else if (before && !since_subtract(host, before)) {
		interrupt(member, CAUSE_COUNTERS_RESTARTED, NULL);
	}
	member->diagnosis.since = before;
}

/* What may show that two snapshots are of one host, the surest first. NULL if it is not known. */
enum { BY_BOOT, BY_HOSTNAME, BY_NAME, BY_SOURCE, KEYS };

static char *key_of(const struct member *member, int by)
{
	const struct cm_host *host = member->diagnosis.host;

	if (by == BY_BOOT)
		return host && host->boot_id ? g_strconcat(host->boot_id, host->hostname, NULL) : NULL;
	if (by == BY_HOSTNAME)
		return host ? g_strdup(host->hostname) : NULL;
	return g_strdup(by == BY_NAME ? member->name : member->source);
}

/* Those of @members that have no partner yet, by their keys. A key that two share has NULL. */
static GHashTable *index_by(const GPtrArray *members, GHashTable *partners, int by)
{
	GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (guint i = 0; i < members->len; i++) {
		char *key = g_hash_table_contains(partners, members->pdata[i]) ? NULL :
			    key_of(members->pdata[i], by);

		if (key)
			g_hash_table_insert(index, key,
					    g_hash_table_contains(index, key) ? NULL : members->pdata[i]);
	}
	return index;
}

static void pair_by(const GPtrArray *members, const GPtrArray *earlier, GHashTable *partners, int by)
{
	g_autoptr(GHashTable) later = index_by(members, partners, by);
	g_autoptr(GHashTable) former = index_by(earlier, partners, by);
	struct member *member, *before;
	GHashTableIter each;
	void *key;

	g_hash_table_iter_init(&each, later);
	while (g_hash_table_iter_next(&each, &key, (void **)&member)) {
		before = g_hash_table_lookup(former, key);
		/* Two whole snapshots with other names are of other hosts, whatever their files are called. */
		if (!member || !before || (by >= BY_NAME && member->diagnosis.host &&
					   before->diagnosis.host && before->diagnosis.host->hostname))
			continue;
		g_hash_table_insert(partners, member, before);
		g_hash_table_insert(partners, before, member);
	}
}

static void match(GPtrArray *members, const GPtrArray *earlier)
{
	g_autoptr(GHashTable) partners = g_hash_table_new(NULL, NULL);

	for (int by = 0; by < KEYS; by++)
		pair_by(members, earlier, partners, by);
	for (guint i = 0; i < members->len; i++) {
		struct member *member = members->pdata[i];
		const struct member *before = g_hash_table_lookup(partners, member);

		/* A file that is cut off may be known only by a task's number. */
		if (before && !member->diagnosis.host) {
			g_free(member->name);
			member->name = g_strdup(before->name);
		}
		compare_with(member, before ? before->diagnosis.host : NULL, earlier->len);
	}
	for (guint i = 0; i < earlier->len; i++) {
		const struct member *before = earlier->pdata[i];

		if (!g_hash_table_contains(partners, before))
			compare_with(members_add(members, before->name), NULL, true);
	}
}

/**
 * fleet_load - read a job's snapshots
 * @fleet: gets its members, with the earlier counts taken off
 * @path: as for members_load()
 * @since: the same from before the job. NULL takes its directory "before", if it has one.
 * @error: why there is nothing to judge
 *
 * Return: false on bad input.
 */
bool fleet_load(struct fleet *fleet, const char *path, const char *since, GError **error)
{
	g_autofree char *inside = g_build_filename(path, SNAPSHOTS_BEFORE, NULL);
	g_autoptr(GPtrArray) members = members_load(path, error);
	g_autoptr(GPtrArray) earlier = NULL;
	bool given = since;

	if (!since && g_file_test(inside, G_FILE_TEST_IS_DIR))
		since = inside;
	if (members)
		earlier = since ? members_load(since, error) : g_ptr_array_new();
	if (!earlier)
		return false;
	match(members, earlier);
	if (!members->len || (given && !earlier->len))
		return error_refuse(error, "%s has no snapshot; each host writes one with \"cmstat --json\"",
				    members->len ? since : path);
	fleet->members = g_steal_pointer(&members);
	fleet->diagnosis.since = earlier->len;
	return true;
}
