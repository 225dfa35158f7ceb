// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The guest's only process. It loads cmstorm.ko and then runs its commands:
 *
 *	variant MODULE				takes /variant.ko as that module
 *	load HOST MODULE OPTIONS		a copy of ib_cm, named for its host
 *	unload HOST
 *	finish					the debug guest's last checks
 *
 * A MODULE is a number: an enum storm_module, and from STORM_VARIANT on, a variant.
 */
#include <cmstorm/protocol.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define VIEW "/sys/kernel/debug/" COPY_NAME "/ids"
#define VIEW_PAUSE_S 7
#define VIEW_READS 128
#define COPY_NAME "ib_cm_%05lu"
#define FIRST_COPY "ib_cm_00000"
#define MAX_NAMES 64
#define KMEMLEAK "/sys/kernel/debug/kmemleak"
/* kmemleak reports no object that is younger than 5 s. */
#define KMEMLEAK_AGE_S 6

/* A module's file, and the places where it has its name. */
struct image {
	char *bytes;
	size_t size;
	char *names[MAX_NAMES];
	unsigned int n_names;
};

static struct image modules[STORM_VARIANT + STORM_MAX_VARIANTS];

static _Noreturn void die(const char *what)
{
	int console = open("/dev/kmsg", O_WRONLY);

	dprintf(console, "<0>init: %s: %s\n", what, strerror(errno));
	exit(1);
}

static void read_image(struct image *image, const char *path)
{
	int fd = open(path, O_RDONLY);
	struct stat status;
	char *at, *end;

	if (fd < 0 || fstat(fd, &status))
		die(path);
	free(image->bytes);
	*image = (struct image){ .bytes = malloc(status.st_size), .size = status.st_size };
	if (!image->bytes || read(fd, image->bytes, image->size) != status.st_size)
		die(path);
	close(fd);

	end = image->bytes + image->size;
	for (at = image->bytes; image->n_names < MAX_NAMES; at++) {
		at = memmem(at, end - at, FIRST_COPY, sizeof(FIRST_COPY));
		if (!at)
			break;
		image->names[image->n_names++] = at;
	}
}

static int load(struct image *image, unsigned long host, const char *options)
{
	unsigned int i;

	for (i = 0; i < image->n_names; i++)
		snprintf(image->names[i], sizeof(FIRST_COPY), COPY_NAME, host % 100000);
	return syscall(SYS_init_module, image->bytes, image->size, options) ? errno : 0;
}

static int unload(unsigned long host)
{
	char name[32];

	snprintf(name, sizeof(name), COPY_NAME, host);
	return syscall(SYS_delete_module, name, O_NONBLOCK) ? errno : 0;
}

static void tell_kmemleak(const char *command)
{
	int fd = open(KMEMLEAK, O_WRONLY);

	if (fd < 0 || write(fd, command, strlen(command)) < 0)
		die(KMEMLEAK);
	close(fd);
}

/* Returns false if there was nothing to copy. */
static bool copy_file(const char *from, const char *to)
{
	FILE *in = fopen(from, "r"), *out = fopen(to, "w");
	bool any = false;
	int c;

	if (!in || !out || setvbuf(out, NULL, strcmp(to, "/dev/kmsg") ? _IOFBF : _IOLBF, BUFSIZ))
		die(from);
	for (; (c = getc(in)) != EOF; any = true)
		putc(c, out);
	fclose(in);
	fclose(out);
	return any;
}

static int save_coverage(const char *path, const struct stat *status, int type, struct FTW *at)
{
	char to[PATH_MAX];

	(void)status;
	if (type == FTW_F && strstr(path, "/patched/")) {
		snprintf(to, sizeof(to), "/host/%s", path + at->base);
		copy_file(path, to);
	}
	return 0;
}

/* So that KASAN and lockdep see it, a child reads the first two hosts' views during the first storm. */
static void keep_reading_view(void)
{
	char text[BUFSIZ];
	int fd;

	if (fork())
		return;
	for (int i = 0; i < VIEW_READS; i++) {
		sleep(VIEW_PAUSE_S);
		for (unsigned long host = 0; host < 2; host++) {
			snprintf(text, sizeof(text), VIEW, host);
			fd = open(text, O_RDONLY);
			while (read(fd, text, sizeof(text)) > 0)
				;
			close(fd);
		}
	}
	_exit(0);
}

static int finish(void)
{
	const char *coverage_dir = getenv("coverage_dir");

	if (coverage_dir && (mount("none", "/host", "hostfs", 0, coverage_dir) ||
			     nftw("/sys/kernel/debug/gcov", save_coverage, 8, FTW_PHYS)))
		die(coverage_dir);

	/* An object must be the same in two scans. */
	sleep(KMEMLEAK_AGE_S);
	tell_kmemleak("scan");
	tell_kmemleak("scan");
	return copy_file(KMEMLEAK, "/dev/kmsg") ? EUCLEAN : 0;
}

static int run_command(char *command)
{
	const char *verb = strsep(&command, " ");
	unsigned long number, module;

	if (!command)
		return finish();
	number = strtoul(command, &command, 10);
	if (!strcmp(verb, "unload"))
		return unload(number);
	if (!strcmp(verb, "variant")) {
		read_image(&modules[number], "/variant.ko");
		return 0;
	}
	module = strtoul(command, &command, 10);
	return load(&modules[module], number, command);
}

int main(void)
{
	static struct image driver;
	char command[512];
	ssize_t length;
	int fd, result;

	if (mount("none", "/proc", "proc", 0, NULL) || mount("none", "/sys", "sysfs", 0, NULL))
		die("mount");
	/* Only the debug guest has it. Its timer would scan every ten virtual minutes. */
	if (!mount("none", "/sys/kernel/debug", "debugfs", 0, NULL)) {
		tell_kmemleak("scan=off");
		keep_reading_view();
	}

	read_image(&modules[STORM_STOCK], "/stock.ko");
	read_image(&modules[STORM_PATCHED], "/patched.ko");
	read_image(&driver, "/cmstorm.ko");
	errno = load(&driver, 0, "");
	fd = errno ? -1 : open("/proc/cmstorm", O_RDWR);
	if (fd < 0)
		die("cmstorm.ko");

	while ((length = read(fd, command, sizeof(command) - 1)) > 0) {
		command[length] = '\0';
		result = run_command(command);
		if (write(fd, &result, sizeof(result)) < 0)
			break;
	}
	die("/proc/cmstorm");
}
