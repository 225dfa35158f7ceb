/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Files in the user's cache directory. It only saves time, so nothing here can fail a run. */
#ifndef CMSTORM_FABRIC_CACHE_H
#define CMSTORM_FABRIC_CACHE_H

#include <glib.h>

/* A stored block begins with so many bytes that are the cache's own. */
#define CACHE_HEAD 64

/* The block that was stored under @key, for g_free(), and its @size; NULL if none is intact. */
void *cache_load(const char *key, size_t *size);

/* Fills in the head of @block and stores it. The entries that were used longest ago may go. */
void cache_store(const char *key, void *block, size_t size);

#endif /* CMSTORM_FABRIC_CACHE_H */
