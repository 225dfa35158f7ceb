// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Where a pattern is symmetric, the higher rank of a pair is the client. */
#include "input/scenario/pattern.h"

const char *const pattern_names[] = {
	"incast", "mesh", "ring", "halo3d", "tree", "butterfly", "client-server", "pairs", "none",
	NULL
};

struct walk {
	const struct pattern *pattern;
	unsigned int ranks;
	unsigned int grid[3];
	void (*visit)(void *data, struct rank_pair pair);
	void *data;
};

static void visit_pair(const struct walk *walk, struct rank_pair pair)
{
	if (pair.from / walk->pattern->ranks_per_host != pair.to / walk->pattern->ranks_per_host)
		walk->visit(walk->data, pair);
}

static void request(const struct walk *walk, unsigned int from, unsigned int to)
{
	visit_pair(walk, (struct rank_pair){ .from = from, .to = to });
}

/* The two neighbours on a ring of @length ranks that lie @stride apart. */
static void list_axis(const struct walk *walk, unsigned int rank, unsigned int stride,
		      unsigned int length)
{
	unsigned int place = rank / stride % length;

	if (place)
		request(walk, rank, rank - stride);
	if (length > 2 && place == length - 1)
		request(walk, rank, rank - place * stride);
}

static void list_rank(const struct walk *walk, unsigned int rank)
{
	unsigned int per_host = walk->pattern->ranks_per_host, servers = walk->pattern->servers;

	switch (walk->pattern->kind) {
	case PATTERN_INCAST:
		request(walk, rank, 0);
		break;
	case PATTERN_MESH:
		for (unsigned int peer = 0; peer < rank - rank % per_host; peer++)
			request(walk, rank, peer);
		break;
	case PATTERN_RING:
		list_axis(walk, rank, 1, walk->ranks);
		break;
	case PATTERN_HALO3D:
		for (unsigned int axis = 0, stride = 1; axis < 3; stride *= walk->grid[axis++])
			list_axis(walk, rank, stride, walk->grid[axis]);
		break;
	case PATTERN_TREE:
		/* A binomial tree: the parent is the rank without its lowest bit. */
		request(walk, rank, rank & (rank - 1));
		break;
	case PATTERN_BUTTERFLY:
		/* Recursive doubling: the ranks that differ in one bit. */
		for (unsigned int bit = 1; bit <= rank; bit <<= 1)
			if (rank & bit)
				request(walk, rank, rank ^ bit);
		break;
	case PATTERN_CLIENT_SERVER:
		for (unsigned int server = 0; rank / per_host >= servers && server < servers; server++)
			request(walk, rank, server * per_host);
		break;
	default:
		break;
	}
}

/* The three factors of @ranks that lie closest together, the least first. */
static void choose_grid(unsigned int ranks, unsigned int *grid)
{
	unsigned int least_gap = G_MAXUINT;

	for (unsigned int x = 1; x * x * x <= ranks; x++) {
		for (unsigned int y = x; ranks % x == 0 && x * y * y <= ranks; y++) {
			unsigned int z = ranks / x / y;

			if (x * y * z != ranks || z - x >= least_gap)
				continue;
			least_gap = z - x;
			grid[0] = x;
			grid[1] = y;
			grid[2] = z;
		}
	}
}

void pattern_walk(const struct pattern *pattern,
		  void (*visit)(void *data, struct rank_pair pair), void *data)
{
	struct walk walk = {
		pattern, pattern->hosts * pattern->ranks_per_host, { 1, 1, 1 }, visit, data
	};

	if (pattern->kind == PATTERN_PAIRS) {
		const struct rank_pair *pairs = (const void *)pattern->pairs->data;

		for (unsigned int i = 0; i < pattern->pairs->len; i++)
			visit_pair(&walk, pairs[i]);
		return;
	}
	choose_grid(walk.ranks, walk.grid);
	for (unsigned int rank = 0; rank < walk.ranks; rank++)
		list_rank(&walk, rank);
}

static void count_pair(void *data, G_GNUC_UNUSED struct rank_pair pair)
{
	++*(uint64_t *)data;
}

uint64_t pattern_count(const struct pattern *pattern)
{
	uint64_t per_host = pattern->ranks_per_host, ranks = pattern->hosts * per_host;
	uint64_t count = 0;

	if (pattern->kind == PATTERN_MESH)
		return ranks * (ranks - per_host) / 2;
	if (pattern->kind == PATTERN_CLIENT_SERVER)
		return (ranks - pattern->servers * per_host) * pattern->servers;
	if (ranks > PATTERN_MAX_RANKS)
		return ranks;
	pattern_walk(pattern, count_pair, &count);
	return count;
}
