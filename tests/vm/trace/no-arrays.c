// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* For LD_PRELOAD: refuses a kprobe with an array, as the kernel of EL 8 does. */
#define _GNU_SOURCE
#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

ssize_t write(int fd, const void *bytes, size_t size)
{
	if (!memmem(bytes, size, ":x64[", 5))
		return syscall(SYS_write, fd, bytes, size);
	errno = EINVAL;
	return -1;
}
