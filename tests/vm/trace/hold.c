// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Usage: hold ADDRESS PORT
 * Connects, prints a line, and at the end of its input disconnects and waits for the DREP.
 */
#include <rdma/rdma_cma.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	struct ibv_qp_init_attr qp = { .cap = { 1, 1, 1, 1 }, .qp_type = IBV_QPT_RC };
	struct rdma_addrinfo hints = { .ai_port_space = RDMA_PS_TCP }, *peer;
	struct rdma_cm_id *id;

	if (argc != 3 || rdma_getaddrinfo(argv[1], argv[2], &hints, &peer) ||
	    rdma_create_ep(&id, peer, NULL, &qp) || rdma_connect(id, NULL)) {
		perror("hold");
		return 1;
	}
	puts("up");
	fflush(stdout);
	while (getchar() != EOF)
		;
	return !!rdma_disconnect(id);
}
