/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The modules that a guest has, and the variants that fit it. */
#ifndef CMSTORM_GUEST_MODULES_H
#define CMSTORM_GUEST_MODULES_H

#include "engine/guest/guest.h"

/**
 * struct guest_modules - what a guest's initramfs says of its ib_cm
 * @sha256: of the patched and of the stock one, in hexadecimal
 * @id: a line of their .modinfo, which a variant must have too
 * @initramfs: the whole file
 */
struct guest_modules {
	const char *sha256[STORM_VARIANT];
	const char *id;
	GBytes *initramfs;
};

/* It is read once, and lasts. NULL, with @error set, if there is no such guest. */
const struct guest_modules *guest_modules(const struct guest_options *options, GError **error);

/* The part of a variant's file that is for that guest, to unref. NULL, with @error set, if none. */
GBytes *guest_variant_image(const struct guest_options *options, const struct plan_variant *variant,
			    GError **error);

#endif /* CMSTORM_GUEST_MODULES_H */
