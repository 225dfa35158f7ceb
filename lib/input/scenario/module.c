// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "base/value.h"
#include "input/scenario/module.h"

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

static bool add_variant(struct plan *plan, const char *path, GError **error)
{
	g_autofree char *base = g_path_get_basename(path), *name = text_printable(base);
	g_autofree char *sha256 = NULL;
	GBytes *bytes;

	if (plan->n_variants == STORM_MAX_VARIANTS)
		return error_refuse(error, "the storm passes the limit of %d files of modules",
				    STORM_MAX_VARIANTS);
	bytes = read_module(path, error);
	if (!bytes)
		return false;
	sha256 = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
	plan->variants[plan->n_variants++] = (struct plan_variant){
		g_intern_string(path), g_intern_string(name), g_intern_string(sha256), bytes,
	};
	return true;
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
