// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "base/value.h"
#include "input/scenario/keys.h"

#define MAX_FILE_BYTES (32 << 20)

bool module_is_file(const char *text)
{
	return strchr(text, '/') || g_str_has_suffix(text, ".ko");
}

bool module_parse(const char *text, struct module_choice *choice, GError **error)
{
	const char *const words[] = {
		plan_module_names[STORM_PATCHED], plan_module_names[STORM_STOCK], "FILE.ko", NULL
	};
	int kind = module_is_file(text) ? STORM_VARIANT : value_find_word(text, words);

	if (kind < 0)
		return value_unknown(error, "value", text, words);
	*choice = (struct module_choice){ kind, kind == STORM_VARIANT ? text : NULL };
	return true;
}

static GBytes *read_module(const char *path, GError **error)
{
	g_autoptr(GError) cause = NULL;
	g_autofree char *bytes = NULL;
	struct stat status;
	size_t size = 0;

	if (stat(path, &status))
		error_refuse(error, "cannot read %s: %s", path, g_strerror(errno));
	else if (S_ISREG(status.st_mode) && status.st_size <= MAX_FILE_BYTES &&
		 !g_file_get_contents(path, &bytes, &size, &cause))
		error_refuse(error, "%s", cause->message);
	else if (size < SELFMAG || memcmp(bytes, ELFMAG, SELFMAG))
		error_refuse(error, "%s is no module from \"make variant\"", path);
	else
		return g_bytes_new_take(g_steal_pointer(&bytes), size);
	return NULL;
}

/* A process reads a file once, so all its storms have the same module, and hash it only once. */
static const struct plan_variant *find_variant(const char *path, GError **error)
{
	static GHashTable *known;
	g_autofree char *base = g_path_get_basename(path), *name = text_printable(base);
	struct plan_variant *variant;
	GBytes *bytes;

	known = known ?: g_hash_table_new(g_str_hash, g_str_equal);
	variant = g_hash_table_lookup(known, path);
	bytes = variant ? NULL : read_module(path, error);
	if (!bytes)
		return variant;
	variant = g_new(struct plan_variant, 1);
	*variant = (struct plan_variant){
		g_intern_string(path), g_intern_string(name),
		g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes), bytes,
	};
	g_hash_table_insert(known, (char *)variant->path, variant);
	return variant;
}

static bool add_variant(struct plan *plan, const char *path, GError **error)
{
	const struct plan_variant *variant;

	if (plan->n_variants == STORM_MAX_VARIANTS)
		return error_refuse(error, "the storm passes the limit of %d files of modules",
				    STORM_MAX_VARIANTS);
	variant = find_variant(path, error);
	if (variant)
		plan->variants[plan->n_variants++] = *variant;
	return variant;
}

bool module_assign(struct plan *plan, struct storm_host *host, struct module_choice choice,
		   GError **error)
{
	host->module = choice.kind;
	for (host->variant = 0; choice.path && host->variant < plan->n_variants; host->variant++)
		if (!strcmp(plan->variants[host->variant].path, choice.path))
			return true;
	return !choice.path || add_variant(plan, choice.path, error);
}
