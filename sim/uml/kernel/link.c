// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The socket to cmstorm. These are blocking calls of the host's, so the whole
 * guest stands still in them. All goes through buffers in linear memory: the host
 * cannot fault a vmalloc'ed page in.
 */
#include <linux/sizes.h>
#include <os.h>

#include "uml.h"

#define LINK_BUFFER_SIZE SZ_128K
/* The longest batch of MADs still fits then, so cmstorm is never left with half of one. */
#define LINK_FLUSH_SIZE SZ_32K

static u8 *out, *in;
static size_t out_length, in_start, in_end;

static size_t link_moved(int result)
{
	if (result == -EINTR)
		return 0;
	if (result <= 0)
		storm_die("cmstorm has gone (%d)", result);
	return result;
}

void link_flush(void)
{
	size_t done = 0;

	while (done < out_length)
		done += link_moved(os_write_file(STORM_FD, out + done, out_length - done));
	out_length = 0;
}

void link_write(const void *data, size_t size)
{
	size_t part;

	for (; size; size -= part, data += part) {
		if (out_length == LINK_BUFFER_SIZE)
			link_flush();
		part = min(size, LINK_BUFFER_SIZE - out_length);
		memcpy(out + out_length, data, part);
		out_length += part;
	}
}

void link_read(void *data, size_t size)
{
	size_t part;

	for (; size; size -= part, data += part) {
		if (in_start == in_end) {
			link_flush();
			in_start = 0;
			in_end = link_moved(os_read_file(STORM_FD, in, LINK_BUFFER_SIZE));
		}
		part = min(size, in_end - in_start);
		memcpy(data, in + in_start, part);
		in_start += part;
	}
}

/* Begins a message. It leaves with the next link_flush() or link_read(), at the latest. */
void link_begin(enum storm_message type, u32 count)
{
	const struct storm_header header = {
		.now_ns = clock_now(),
		.type = type,
		.count = count,
		.loaded = storm.loaded,
		.answered = storm.answered,
	};

	if (out_length >= LINK_FLUSH_SIZE)
		link_flush();
	link_write(&header, sizeof(header));
}

void link_init(void)
{
	out = storm_need(kmalloc(LINK_BUFFER_SIZE, GFP_KERNEL));
	in = storm_need(kmalloc(LINK_BUFFER_SIZE, GFP_KERNEL));
}
