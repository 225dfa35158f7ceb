// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <elf.h>
#include <string.h>

#include "base/error.h"
#include "engine/guest/machine.h"
#include "engine/guest/modules.h"

/* See shim.c. */
#define ID_TAG "cmstorm_guest="

/* A cpio archive's header comes right before the file's name. */
#define CPIO_HEADER 110
#define CPIO_SIZE_AT 54
#define CPIO_DIGITS 8
#define CPIO_ALIGN 4

static GBytes *cpio_file(GBytes *archive, const char *name)
{
	size_t total, at = 0;
	const char *bytes = g_bytes_get_data(archive, &total);
	const char *found = memmem(bytes, total, name, strlen(name) + 1);

	/* The name also stands in init, where no header comes before it. */
	for (; found; found = memmem(found + 1, total - at - 1, name, strlen(name) + 1)) {
		at = found - bytes;
		if (at >= CPIO_HEADER && !memcmp(found - CPIO_HEADER, "070701", 6)) {
			g_autofree char *digits = g_strndup(found - CPIO_HEADER + CPIO_SIZE_AT, CPIO_DIGITS);
			size_t start = (at + strlen(name) + CPIO_ALIGN) / CPIO_ALIGN * CPIO_ALIGN;
			size_t size = g_ascii_strtoull(digits, NULL, 16);

			return start + size <= total ? g_bytes_new_from_bytes(archive, start, size) : NULL;
		}
	}
	return NULL;
}

/* Interned, or NULL. */
static const char *read_id(GBytes *image)
{
	size_t size;
	const char *bytes = g_bytes_get_data(image, &size);
	const char *tag = memmem(bytes, size, ID_TAG, strlen(ID_TAG));
	g_autofree char *id = tag ? g_strndup(tag, strnlen(tag, size - (tag - bytes))) : NULL;

	return g_intern_string(id);
}

static struct guest_modules *read_modules(const char *path)
{
	g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
	g_autoptr(GBytes) archive = file ? g_mapped_file_get_bytes(file) : NULL;
	g_autofree struct guest_modules *modules = g_new0(struct guest_modules, 1);

	for (enum storm_module kind = 0; archive && kind < STORM_VARIANT; kind++) {
		g_autofree char *name = g_strconcat(plan_module_names[kind], ".ko", NULL);
		g_autoptr(GBytes) image = g_bytes_get_size(archive) ? cpio_file(archive, name) : NULL;
		g_autofree char *sha256 = NULL;

		if (!image)
			return NULL;
		sha256 = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, image);
		modules->sha256[kind] = g_intern_string(sha256);
		modules->id = read_id(image);
	}
	modules->initramfs = modules->id ? g_bytes_ref(archive) : NULL;
	return modules->id ? g_steal_pointer(&modules) : NULL;
}

const struct guest_modules *guest_modules(const struct guest_options *options, GError **error)
{
	static struct guest_modules *known[PLAN_KERNEL_LATEST + 1][2];
	struct guest_modules **modules = &known[options->kernel][options->debug];
	g_autofree char *directory = *modules ? NULL : machine_directory(options, error);
	g_autofree char *path = directory ? g_build_filename(directory, "initramfs", NULL) : NULL;

	if (path)
		*modules = read_modules(path);
	if (path && !*modules)
		error_broken(error, "%s is damaged, or of another build", path);
	return *modules;
}

/* The module at @offset of a file, or NULL. Its table of sections comes last. */
static GBytes *image_at(GBytes *file, size_t offset)
{
	size_t rest = g_bytes_get_size(file) - offset, size;
	Elf64_Ehdr header;

	if (rest < sizeof(header))
		return NULL;
	memcpy(&header, (const char *)g_bytes_get_data(file, NULL) + offset, sizeof(header));
	size = header.e_shoff + (size_t)header.e_shnum * header.e_shentsize;
	if (memcmp(header.e_ident, ELFMAG, SELFMAG) || size < sizeof(header) || size > rest)
		return NULL;
	return g_bytes_new_from_bytes(file, offset, size);
}

GBytes *guest_variant_image(const struct guest_options *options, const struct plan_variant *variant,
			    GError **error)
{
	const struct guest_modules *modules = guest_modules(options, error);
	bool is_variant = false;
	size_t offset = 0;
	GBytes *image;

	if (!modules)
		return NULL;
	while ((image = image_at(variant->bytes, offset))) {
		if (read_id(image) == modules->id)
			return image;
		is_variant |= !!read_id(image);
		offset += g_bytes_get_size(image);
		g_bytes_unref(image);
	}
	if (!is_variant)
		error_refuse(error, "%s is no module from \"make variant\"", variant->path);
	else if (options->kernel == PLAN_KERNEL_LATEST)
		error_refuse(error, "%s was not built for this guest; run \"make variant\" again, with KERNEL=latest",
			     variant->path);
	else
		error_refuse(error,
			     "%s was not built for this guest; run \"make %sguest\" and \"make variant\" again. One with KERNEL=latest needs [fabric] kernel = latest",
			     variant->path, options->debug ? "debug-" : "");
	return NULL;
}
