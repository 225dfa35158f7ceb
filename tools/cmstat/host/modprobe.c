// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Reads modprobe.d in kmod's order, and then the kernel's command line.
 * libkmod would do it, but does not say which file and line set an option.
 */
#include <string.h>

#include "base/text.h"
#include "host/survey.h"

#define MAX_FILE_BYTES (1 << 20)

/* A file hides those of its name in later directories. */
static const char *const directories[] = {
	"/etc/modprobe.d", "/run/modprobe.d", "/usr/local/lib/modprobe.d",
	"/usr/lib/modprobe.d", "/lib/modprobe.d",
};

/* The options of other modules may hold secrets, and a snapshot is passed around. */
static void add_option(GPtrArray *options, const char *module, char *setting, const char *place,
		       bool commented)
{
	g_autofree char *name = g_strdelimit(g_ascii_strdown(module, -1), "-", '_');
	char *equals = strchr(setting, '=');
	struct module_option *option;

	if (strcmp(name, "ib_cm") != 0 && strcmp(name, "rdma_cm") != 0)
		return;
	if (equals)
		*equals = '\0';
	option = g_new(struct module_option, 1);
	*option = (struct module_option){
		.module = intern_printable(name),
		.name = intern_printable(g_strdelimit(setting, "-", '_')),
		.value = intern_printable(equals ? equals + 1 : ""),
		.bare = !equals,
		.place = intern_printable(place),
		.commented = commented,
	};
	g_ptr_array_add(options, option);
}

/* Splits at blanks, as the kernel does: only double quotes group, and they are dropped. */
static GPtrArray *split_words(const char *line)
{
	GPtrArray *words = g_ptr_array_new_with_free_func(g_free);

	for (const char *p = line; *p;) {
		GString *word;
		bool quoted = false;

		if (g_ascii_isspace(*p)) {
			p++;
			continue;
		}
		word = g_string_new(NULL);
		for (; *p && (quoted || !g_ascii_isspace(*p)); p++) {
			if (*p == '"')
				quoted = !quoted;
			else
				g_string_append_c(word, *p);
		}
		g_ptr_array_add(words, g_string_free(word, FALSE));
	}
	return words;
}

static void read_command(GPtrArray *options, const char *command, const char *path, int line,
			 bool marked)
{
	g_autofree char *place = g_strdup_printf("%s:%d", path, line);
	g_autoptr(GPtrArray) words = split_words(command);
	guint first = options->len;
	bool commented = false;

	if (!words->len || g_ascii_strcasecmp(words->pdata[0], "options"))
		return;
	for (guint i = 2; i < words->len; i++) {
		commented |= *(const char *)words->pdata[i] == '#';
		add_option(options, words->pdata[1], words->pdata[i], place, commented);
	}
	for (guint i = first; i < options->len; i++)
		((struct module_option *)options->pdata[i])->ignored =
			marked || !g_str_equal(words->pdata[0], "options");
}

static void read_file(const struct tree *tree, const char *path, struct cm_setup *setup)
{
	g_autofree char *local = g_strconcat(tree->root, path, NULL);
	g_autoptr(GString) command = g_string_new(NULL);
	g_autoptr(GError) error = NULL;
	struct text *text = text_read(local, MAX_FILE_BYTES, &error);
	char **lines;
	int first = 0;

	if (!text) {
		g_ptr_array_add(setup->unread, (char *)intern_printable(error->message));
		return;
	}
	lines = text->lines;
	for (int i = 0; lines[i]; i++) {
		bool continued = g_str_has_suffix(g_strchomp(lines[i]), "\\");

		g_string_append_len(command, lines[i], (gssize)strlen(lines[i]) - continued);
		if (continued && lines[i + 1])
			continue;
		read_command(setup->options, command->str, path, first + 1, text->marked && !first);
		g_string_truncate(command, 0);
		first = i + 1;
	}
	text_free(text);
}

static void read_command_line(const struct tree *tree, GPtrArray *options)
{
	const char *line = tree_line(tree, "/proc/cmdline");
	g_autoptr(GPtrArray) words = split_words(line ? line : "");

	for (guint i = 0; i < words->len; i++) {
		char *word = words->pdata[i];
		size_t length = strcspn(word, ".=");

		if (word[length] != '.')
			continue;
		word[length] = '\0';
		add_option(options, word, word + length + 1, "/proc/cmdline:1", false);
	}
}

/**
 * modprobe_read - find the options that a host gives ib_cm and rdma_cm
 * @tree: the host
 * @setup: gets them, and the files that cannot be read
 */
void modprobe_read(const struct tree *tree, struct cm_setup *setup)
{
	g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_autoptr(GList) order = NULL;

	for (size_t i = G_N_ELEMENTS(directories); i--;) {
		g_auto(GStrv) names = tree_list(tree, "%s", directories[i]);

		for (char **name = names; *name; name++)
			if (**name != '.' && g_str_has_suffix(*name, ".conf"))
				g_hash_table_insert(paths, g_strdup(*name),
						    g_build_filename(directories[i], *name, NULL));
	}
	order = g_list_sort(g_hash_table_get_keys(paths), (GCompareFunc)strcmp);
	for (const GList *name = order; name; name = name->next)
		read_file(tree, g_hash_table_lookup(paths, name->data), setup);
	read_command_line(tree, setup->options);
}
