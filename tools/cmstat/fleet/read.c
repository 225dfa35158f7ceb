// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Reads snapshots as clush, pdsh and srun leave them: a file a host, lines with a label, blocks
 * under a heading, or one after the other. Prompts and warnings may stand anywhere between them.
 */
#include <string.h>

#include "base/hostlist.h"
#include "fleet/load.h"
#include "input/sysfs/snapshot.h"

/* One file may hold the labelled output of a whole subnet. */
#define MAX_FILE_BYTES (512 << 20)
#define LABEL_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_."
#define HOSTNAME_KEY "\"hostname\":"
#define CLUSH_RULE "---------------"

/**
 * struct output - what one source has printed
 * @source: a label, the hosts of a heading, or the name of the file
 * @place: what messages call it
 * @json: the snapshot that it is in the middle of, or NULL
 * @line: of the file, where that began
 * @is_host: even if it has printed no snapshot
 * @count: the snapshots that it has printed
 */
struct output {
	char *source;
	char *place;
	GString *json;
	unsigned int line;
	bool is_host;
	unsigned int count;
};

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

/* Adds a host of which only @source, a name, is known. */
struct member *members_add(GPtrArray *members, const char *source)
{
	struct member *member = g_new0(struct member, 1);

	member->source = text_printable(source);
	member->name = host_short_name(source);
	member->diagnosis.findings = findings_new();
	g_ptr_array_add(members, member);
	return member;
}

/* Even a snapshot that is cut off has its host's name near its start. */
static char *find_hostname(const char *text)
{
	const char *key = strstr(text, HOSTNAME_KEY), *value = key ? key + strlen(HOSTNAME_KEY) : "";
	size_t length;

	value += strspn(value, " ");
	length = *value == '"' ? strspn(value + 1, LABEL_CHARACTERS) : 0;
	return length && value[1 + length] == '"' ? g_strndup(value + 1, length) : NULL;
}

static void end_snapshot(GPtrArray *members, struct output *output)
{
	g_autofree char *hostname = NULL;
	g_autoptr(GError) error = NULL;
	struct member *member;

	if (!output->json)
		return;
	member = members_add(members, output->source);
	member->diagnosis.host = snapshot_parse(output->place, output->line, output->json->str, &error);
	if (error)
		member->damage = text_printable(error->message);
	hostname = error ? find_hostname(output->json->str) : g_strdup(member->diagnosis.host->hostname);
	if (hostname && *hostname) {
		g_free(member->name);
		member->name = host_short_name(hostname);
	}
	g_string_free(g_steal_pointer(&output->json), true);
	output->count++;
}

/* Only the brace that begins a snapshot is followed by nothing, or by a key, and has no indent. */
static void take_line(GPtrArray *members, struct output *output, const char *line,
		      unsigned int number)
{
	const char *start = line + strspn(line, " \t");

	if (*start == '{' && (start - line < 2 || !output->json) &&
	    strchr("\"", start[1 + strspn(start + 1, " \t")])) {
		end_snapshot(members, output);
		output->json = g_string_new(NULL);
		output->line = number;
	}
	if (output->json)
		g_string_append_c(g_string_append(output->json, strchr("{}[]\"", *start) ? line : ""),
				  '\n');
}

static void end_output(GPtrArray *members, struct output *output)
{
	g_auto(GStrv) names = NULL;

	end_snapshot(members, output);
	if (!output->count && output->is_host)
		names = hostlist_expand(output->source, NULL) ?:
			g_strdupv((char *[]){ output->source, NULL });
	for (char **name = names; name && *name; name++)
		members_add(members, *name);
	g_free(output->source);
	g_free(output->place);
	g_free(output);
}

static struct output *add_output(GPtrArray *outputs, const struct text *text, char *source,
				 bool labelled, bool is_host)
{
	struct output *output = g_new(struct output, 1);

	*output = (struct output){
		source, labelled ? g_strdup_printf("%s, the lines of %s", text->name, source) :
				   g_strdup(text->name),
		.is_host = is_host,
	};
	g_ptr_array_add(outputs, output);
	return output;
}

/* Programs put their own names, and words such as "Warning", in front of their messages. */
static bool may_be_host(const char *label)
{
	static const char *const programs[] = {
		"clush", "pdsh", "srun", "slurmstepd", "ssh", "sudo", "bash", "sh", "cmstat", "warning",
		"error", "debug1", "kex_exchange_identification", NULL
	};

	return !g_strv_contains(programs, label) &&
	       (!g_ascii_isupper(*label) || strpbrk(label, G_CSET_DIGITS));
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
		char *label, *rest = after_label(*line, &label);

		if (rest && rest[strspn(rest, " ")] == '{')
			return true;
	}
	return false;
}

static void read_labelled(GPtrArray *members, GPtrArray *outputs, const struct text *text)
{
	g_autoptr(GHashTable) by_label = g_hash_table_new(g_str_hash, g_str_equal);

	for (char **line = text->lines; *line; line++) {
		char *label, *rest = after_label(*line, &label);
		struct output *output;

		if (!rest)
			continue;
		rest[-1] = '\0';
		output = g_hash_table_lookup(by_label, label);
		if (!output) {
			output = add_output(outputs, text, g_strdup(label), true, may_be_host(label));
			g_hash_table_insert(by_label, label, output);
		}
		take_line(members, output, rest, 1);
	}
}

/* "clush -b" and dshbak put the hosts between two rules, as in "cn[1-2] (2)". */
static void read_blocks(GPtrArray *members, GPtrArray *outputs, const struct text *text,
			struct output *whole)
{
	struct output *output = whole;

	for (char **lines = text->lines; *lines; lines++) {
		if (g_str_has_prefix(lines[0], CLUSH_RULE) && lines[1] && lines[2] &&
		    g_str_has_prefix(lines[2], CLUSH_RULE)) {
			whole->is_host = false;
			output = add_output(outputs, text, g_strndup(lines[1], strcspn(lines[1], " ")),
					    false, true);
			lines += 2;
		} else {
			take_line(members, output, *lines, lines - text->lines + 1);
		}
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
	g_autoptr(GPtrArray) outputs = g_ptr_array_new();
	g_autoptr(GError) error = NULL;
	struct text *text = text_read(path, MAX_FILE_BYTES, &error);

	if (!text) {
		members_add(members, source)->damage = text_printable(error->message);
		return;
	}
	text_strip_escapes(text);
	if (has_labels(text))
		read_labelled(members, outputs, text);
	else
		read_blocks(members, outputs, text,
			    add_output(outputs, text, g_steal_pointer(&source), false, true));
	for (guint i = 0; i < outputs->len; i++)
		end_output(members, outputs->pdata[i]);
	text_free(text);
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
	g_ptr_array_sort(files, text_by_name);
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
