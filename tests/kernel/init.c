// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The first process of the guest that runs KUnit: loading the module runs its tests. */
#include <fcntl.h>
#include <sys/reboot.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void)
{
	syscall(SYS_finit_module, open("/ib_cm_test.ko", O_RDONLY), "", 0);
	return reboot(RB_POWER_OFF);
}
