/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The guest as a process, and the socket to it. */
#ifndef CMSTORM_MACHINE_H
#define CMSTORM_MACHINE_H

#include "engine/guest/guest.h"
#include "engine/sandbox/sandbox.h"

/**
 * struct guest - a running guest
 * @options: what it was started with
 * @box: holds its process
 * @pid: that process
 * @core: where it boots and loads hosts. Each load passes to and fro between two processes,
 *	which is up to three times as fast on one core as between two.
 * @fd: the socket; readable when guest_serve() has something to do
 * @shared_bytes: of its memory, what lies in /dev/shm
 * @ready: its STORM_READY has been read
 * @in: bytes that it has sent
 * @in_start: those before this have been used
 * @in_end: how many there are
 */
struct guest {
	struct guest_options options;
	struct sandbox *box;
	int pid;
	int core;
	int fd;
	uint64_t shared_bytes;
	bool ready;
	uint8_t in[1 << 17];
	size_t in_start;
	size_t in_end;
};

/* The directory of that guest's linux and initramfs, to free. NULL, with @error set, if none. */
char *machine_directory(const struct guest_options *options, GError **error);

/* As sandbox_wait(), until there is something to read. */
int machine_poll(struct guest *guest, int timeout_ms, GError **error);

static inline bool machine_has_unread(const struct guest *guest)
{
	return guest->in_start < guest->in_end;
}

/* Both return false, with @error set, if the guest or the fabric has died. */
bool machine_read(struct guest *guest, void *data, size_t size, GError **error);
bool machine_write(struct guest *guest, const void *data, size_t size, GError **error);

#endif /* CMSTORM_MACHINE_H */
