// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* cmstat: shows what a host's InfiniBand connection manager does, and what to change. */
#include "cmd/command.h"

int main(int argc, char **argv)
{
	return cmstat_main(argc, argv);
}
