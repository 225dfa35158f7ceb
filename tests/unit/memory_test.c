// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Control groups' memory limits, read from a tree that the test lays out. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "engine/sandbox/memory.h"
#include "engine/sandbox/sandbox.h"

static void put(const char *top, const char *name, const char *text)
{
	g_autofree char *path = g_build_filename(top, name, NULL);
	g_autofree char *directory = g_path_get_dirname(path);

	assert_int_equal(g_mkdir_with_parents(directory, 0700), 0);
	assert_true(g_file_set_contents(path, text, -1, NULL));
}

static void the_least_limit_above_the_group_holds(G_GNUC_UNUSED void **state)
{
	struct sandbox *box = sandbox_new(NULL);
	const char *top = sandbox_dir(box);

	put(top, "slurm/job/step/memory.max", "max\n");
	put(top, "slurm/job/memory.max", "4096\n");
	put(top, "slurm/memory.max", "8192\n");
	put(top, "memory/memory.limit_in_bytes", "2048\n");

	assert_int_equal(memory_cgroup_limit("0::/slurm/job/step\n", top), 4096);
	assert_int_equal(memory_cgroup_limit("0::/\n", top), UINT64_MAX);
	assert_int_equal(memory_cgroup_limit("3:cpu:/x\n2:memory:/docker/1f\n0::/slurm\n", top),
			 2048);
	sandbox_free(box);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_least_limit_above_the_group_holds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
