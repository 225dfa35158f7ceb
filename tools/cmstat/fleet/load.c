// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Reads snapshots as clush, pdsh and srun leave them: a file a host, or lines with a label. */
#include <stdlib.h>
#include <string.h>

#include "base/hostlist.h"
#include "fleet/load.h"
#include "host/since.h"
#include "input/sysfs/snapshot.h"

/* One file may hold the labelled output of a whole subnet. */
#define MAX_FILE_BYTES (512 << 20)

#define LABEL_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_."

static void free_member(void *data)
{
	struct member *member = data;

	cm_host_free(member->diagnosis.host);
	g_ptr_array_unref(member->diagnosis.findings);
	g_free(member->name);
	g_free(member->source);
	g_free(member->damage);
	g_free(member);
}

static struct member *add_member(GPtrArray *members, const char *source)
{
	struct member *member = g_new0(struct member, 1);

	member->source = text_printable(source);
	member->name = host_short_name(source);
	member->diagnosis.findings = findings_new();
	g_ptr_array_add(members, member);
	return member;
}

static void take_snapshot(struct member *member, const char *place, char *text)
{
	g_autoptr(GError) error = NULL;
	struct cm_host *host = NULL;

	if (text[strspn(text, " \t\n")])
		host = snapshot_parse(place, text, &error);
	if (error)
		member->damage = text_printable(error->message);
	member->diagnosis.host = host;
	if (host && host->hostname && *host->hostname) {
		g_free(member->name);
		member->name = host_short_name(host->hostname);
	}
}

/* Cuts "cn01: text" in two. Returns the text, or NULL if @line has no label. */
static char *after_label(char *line, char **label)
{
	char *end;

	*label = line + strspn(line, " ");
	end = *label + strspn(*label, LABEL_CHARACTERS);
	return end > *label && *end == ':' ? end + 1 : NULL;
}

static bool has_labels(const struct text *text)
{
	for (char **line = text->lines; *line; line++) {
		char *label, *rest;

		if (!strchr(*line, '{'))
			continue;
		rest = after_label(*line, &label);
		return rest && rest[strspn(rest, " ")] == '{';
	}
	return false;
}

static void free_string(void *string)
{
	g_string_free(string, true);
}

static void read_labelled(GPtrArray *members, const struct text *text)
{
	static const char *const launchers[] = { "clush", "pdsh", "srun", "slurmstepd", NULL };
	g_autoptr(GHashTable) outputs = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_string);
	g_autoptr(GPtrArray) labels = g_ptr_array_new();

	for (char **line = text->lines; *line; line++) {
		char *label, *rest = after_label(*line, &label);
		GString *output;

		if (!rest)
			continue;
		rest[-1] = '\0';
		if (g_strv_contains(launchers, label))
			continue;
		output = g_hash_table_lookup(outputs, label);
		if (!output) {
			output = g_string_new(NULL);
			g_hash_table_insert(outputs, label, output);
			g_ptr_array_add(labels, label);
		}
		g_string_append_c(g_string_append(output, rest), '\n');
	}
	for (guint i = 0; i < labels->len; i++) {
		const char *label = labels->pdata[i];
		g_autofree char *place = g_strdup_printf("%s, the lines of %s", text->name, label);
		const GString *output = g_hash_table_lookup(outputs, label);

		take_snapshot(add_member(members, label), place, output->str);
	}
}

static const char *find_suffix(const char *file)
{
	return strcasestr(file, ".json");
}

/* "cn01.json" and "cn01"; "clush --rcopy" makes "cm.json.cn01". */
static char *host_in_file_name(const char *path)
{
	g_autofree char *file = g_path_get_basename(path);
	const char *suffix = find_suffix(file);

	if (suffix && suffix[strlen(".json")] == '.')
		return g_strdup(suffix + strlen(".json."));
	return g_strndup(file, suffix ? (size_t)(suffix - file) : strlen(file));
}

static void read_file(GPtrArray *members, const char *path)
{
	g_autofree char *source = host_in_file_name(path);
	g_autofree char *joined = NULL;
	g_autoptr(GError) error = NULL;
	struct text *text = text_read(path, MAX_FILE_BYTES, &error);

	if (!text) {
		add_member(members, source)->damage = text_printable(error->message);
		return;
	}
	text_strip_escapes(text);
	if (has_labels(text)) {
		read_labelled(members, text);
	} else {
		joined = g_strjoinv("\n", text->lines);
		take_snapshot(add_member(members, source), path, joined);
	}
	text_free(text);
}

static int by_name(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

/* Where some files are called .json, the others are something else. */
static bool read_directory(GPtrArray *members, const char *path, GError **error)
{
	g_autoptr(GPtrArray) named = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GDir) directory = g_dir_open(path, 0, error);
	GPtrArray *files;
	const char *name;

	if (!directory)
		return false;
	while ((name = g_dir_read_name(directory))) {
		g_autofree char *file = g_build_filename(path, name, NULL);

		if (*name != '.' && g_file_test(file, G_FILE_TEST_IS_REGULAR))
			g_ptr_array_add(find_suffix(name) ? named : others, g_steal_pointer(&file));
	}
	files = named->len ? named : others;
	g_ptr_array_sort(files, by_name);
	for (guint i = 0; i < files->len; i++)
		read_file(members, files->pdata[i]);
	return true;
}

static bool is_same_host(const struct cm_host *a, const struct cm_host *b)
{
	return a && b && a->boot_id && !g_strcmp0(a->boot_id, b->boot_id) &&
	       !g_strcmp0(a->hostname, b->hostname);
}

/* Several tasks on a node give several snapshots of it. Other hosts of one name are kept apart. */
static void make_unique(GPtrArray *members)
{
	g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);

	for (guint i = 0; i < members->len;) {
		struct member *member = members->pdata[i];
		struct member *first = g_hash_table_lookup(taken, member->name);

		if (!first) {
			g_hash_table_insert(taken, member->name, member);
			i++;
		} else if (is_same_host(first->diagnosis.host, member->diagnosis.host)) {
			if (member->diagnosis.host->time_s > first->diagnosis.host->time_s) {
				cm_host_free(first->diagnosis.host);
				first->diagnosis.host = g_steal_pointer(&member->diagnosis.host);
			}
			g_ptr_array_remove_index_fast(members, i);
		} else {
			g_autofree char *name = member->name;

			member->name = g_strdup_printf("%s(%s)", name, member->source);
		}
	}
}

/**
 * members_load - read snapshots
 * @path: a directory of them, or one file
 * @error: why none can be listed
 *
 * Return: a struct member for each, also for one that is damaged; or NULL.
 */
GPtrArray *members_load(const char *path, GError **error)
{
	g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func(free_member);

	if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_DIR))
		read_file(members, path);
	else if (!read_directory(members, path, error))
		return NULL;
	make_unique(members);
	return g_steal_pointer(&members);
}

static void interrupt(struct member *member, enum cause cause, const char *evidence)
{
	struct finding *finding = finding_add(&member->diagnosis, cause, NULL);

	if (evidence)
		finding_evidence(finding, "%s.", evidence);
	member->interrupted = true;
}

static void compare_with(struct member *member, const struct cm_host *before)
{
	struct cm_host *host = member->diagnosis.host;

	if (member->damage)
		interrupt(member, CAUSE_SNAPSHOT_DAMAGED, member->damage);
	else if (!host)
		interrupt(member, CAUSE_SNAPSHOT_MISSING, NULL);
	else if (before && !since_same_boot(host, before))
		interrupt(member, CAUSE_HOST_REBOOTED, NULL);
	else if (before && !since_subtract(host, before))
		interrupt(member, CAUSE_COUNTERS_RESTARTED, NULL);
	member->diagnosis.since = before;
}

static void match(GPtrArray *members, const GPtrArray *earlier)
{
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) sources = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) matched = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < earlier->len; i++) {
		struct member *before = earlier->pdata[i];

		g_hash_table_insert(names, before->name, before);
		g_hash_table_insert(sources, before->source, before);
	}
	for (guint i = 0; i < members->len; i++) {
		struct member *member = members->pdata[i];
		struct member *before = g_hash_table_lookup(names, member->name);

		/* A file that is cut off may be known only by a task's number. */
		if (!before && !member->diagnosis.host)
			before = g_hash_table_lookup(sources, member->source);
		if (before && !member->diagnosis.host) {
			g_free(member->name);
			member->name = g_strdup(before->name);
		}
		g_hash_table_add(matched, before);
		compare_with(member, before ? before->diagnosis.host : NULL);
	}
	for (guint i = 0; i < earlier->len; i++) {
		const struct member *before = earlier->pdata[i];

		if (!g_hash_table_contains(matched, before))
			compare_with(add_member(members, before->name), NULL);
	}
}

/**
 * fleet_load - read a job's snapshots
 * @path: as for members_load()
 * @since: the same from before the job. NULL takes its directory "before", if it has one.
 * @error: why there is nothing to judge
 *
 * Return: the fleet, with the earlier counts taken off; or NULL.
 */
struct fleet *fleet_load(const char *path, const char *since, GError **error)
{
	g_autofree char *inside = g_build_filename(path, SNAPSHOTS_BEFORE, NULL);
	g_autoptr(GPtrArray) members = members_load(path, error);
	g_autoptr(GPtrArray) earlier = NULL;
	bool given = since;
	struct fleet *fleet;

	if (!since && g_file_test(inside, G_FILE_TEST_IS_DIR))
		since = inside;
	if (members)
		earlier = since ? members_load(since, error) : g_ptr_array_new();
	if (!earlier)
		return NULL;
	match(members, earlier);
	if (!members->len || (given && !earlier->len)) {
		error_refuse(error, "%s has no snapshot; each host writes one with \"cmstat --json\"",
			     members->len ? since : path);
		return NULL;
	}
	fleet = g_new0(struct fleet, 1);
	fleet->members = g_steal_pointer(&members);
	fleet->diagnosis.since = earlier->len;
	fleet->diagnosis.findings = findings_new();
	return fleet;
}

/**
 * fleet_free - release a fleet
 * @fleet: the fleet
 */
void fleet_free(struct fleet *fleet)
{
	g_ptr_array_unref(fleet->diagnosis.findings);
	g_ptr_array_unref(fleet->members);
	g_free(fleet);
}
