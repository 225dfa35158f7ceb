// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Usage: late_rank SECONDS
 * An all-to-all that rank 0 joins late. Every rank sends to every other itself,
 * since MPI_Alltoall() would relay, and then only a few would connect to rank 0.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MAX_RANKS 64

/* MPI_Waitall() spins, and the ranks outnumber the CPUs. */
static void wait_for_all(int count, MPI_Request *requests)
{
	static MPI_Status statuses[2 * MAX_RANKS];
	int done = 0;

	while (MPI_Testall(count, requests, &done, statuses) == MPI_SUCCESS && !done)
		usleep(50000);
}

int main(int argc, char **argv)
{
	int rank, size, sent[MAX_RANKS], received[MAX_RANKS], count = 0, right = 0;
	MPI_Request requests[2 * MAX_RANKS];
	double start;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	if (argc != 2 || size > MAX_RANKS)
		MPI_Abort(MPI_COMM_WORLD, 2);

	start = MPI_Wtime();
	if (rank == 0)
		sleep(atoi(argv[1]));
	for (int step = 1; step < size; step++) {
		int peer = (rank + step) % size;

		sent[peer] = rank * size + peer;
		MPI_Irecv(&received[peer], 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &requests[count++]);
		MPI_Isend(&sent[peer], 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &requests[count++]);
	}
	wait_for_all(count, requests);

	for (int peer = 0; peer < size; peer++)
		right += peer != rank && received[peer] == peer * size + rank;
	printf("rank %d: %d right after %.1f s\n", rank, right, MPI_Wtime() - start);
	return MPI_Finalize();
}
