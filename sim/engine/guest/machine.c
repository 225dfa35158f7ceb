// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Finds the guest's files, boots it, and moves bytes to and from it. */
#include <errno.h>
#include <poll.h>
#include <sys/personality.h>
#include <sys/socket.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/error.h"
#include "engine/guest/machine.h"
#include "engine/sandbox/cores.h"
#include "engine/sandbox/memory.h"

/* How long a guest whose socket has closed may take to exit. */
#define MACHINE_EXIT_MS 10000
#define MACHINE_REPORT_LINES 120
#define PERSONALITY_QUERY 0xffffffff

/* What the running guests may yet take of /dev/shm. */
static uint64_t promised_bytes;

/* Finds @path in the build or installation, as seen from bin/ or from a test's directory. */
static char *find_own_file(const char *path)
{
	g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
	const char *const ups[] = { "..", "../.." };
	g_autofree char *home = g_path_get_dirname(self ? self : ".");

	for (size_t i = 0; i < G_N_ELEMENTS(ups); i++) {
		g_autofree char *found = g_build_filename(home, ups[i], path, NULL);

		if (g_file_test(found, G_FILE_TEST_IS_REGULAR))
			return g_steal_pointer(&found);
	}
	return NULL;
}

/* Only a checkout has the script that does it. Its failure shows as a guest that is missing. */
static void build_latest_guest(void)
{
	g_autofree char *script = find_own_file("guest/build-latest");

	if (script)
		g_spawn_sync(NULL, (char *[]){ script, NULL }, NULL, G_SPAWN_DEFAULT, NULL, NULL,
			     NULL, NULL, NULL, NULL);
}

char *machine_directory(const struct guest_options *options, GError **error)
{
	bool latest = options->kernel == PLAN_KERNEL_LATEST;
	const char *flavour = latest ? "latest" : options->debug ? "debug" : NULL;
	g_autofree char *wanted = g_build_filename("lib/cmstorm", flavour ?: "", "initramfs", NULL);
	g_autofree char *path = find_own_file(wanted);

	if (!path && latest) {
		build_latest_guest();
		path = find_own_file(wanted);
	}
	if (path)
		return g_path_get_dirname(path);
	error_broken(error,
		     "there is no %s%sguest in ../lib/cmstorm, as seen from this program; build it with \"make %s%sguest\"",
		     flavour ?: "", flavour ? " " : "", flavour ?: "", flavour ? "-" : "");
	return NULL;
}

/* The guest's memory is a file that it executes. Containers make /dev/shm small, and noexec. */
static char *machine_memory_dir(struct guest *guest)
{
	struct statvfs shm;
	bool fits = !statvfs("/dev/shm", &shm) && !(shm.f_flag & (ST_NOEXEC | ST_RDONLY)) &&
		    !access("/dev/shm", W_OK) &&
		    shm.f_bavail * shm.f_frsize > promised_bytes + guest->options.memory;

	guest->shared_bytes = fits ? guest->options.memory : 0;
	promised_bytes += guest->shared_bytes;
	return g_strconcat("TMPDIR=", fits ? "/dev/shm" : sandbox_dir(guest->box), NULL);
}

static bool machine_boot(struct guest *guest, const char *directory, int fd, GError **error)
{
	g_autofree char *kernel = g_build_filename(directory, "linux", NULL);
	g_autofree char *files = g_build_filename(sandbox_dir(guest->box), "files", NULL);
	g_autofree char *memory = g_strdup_printf("mem=%lluM", guest->options.memory / MIB + 1);
	const char *coverage_dir = g_getenv("CMSTORM_COVERAGE_DIR");
	g_autofree char *coverage =
		coverage_dir ? g_strconcat("coverage_dir=", coverage_dir, NULL) : NULL;
	g_autofree char *memory_dir = machine_memory_dir(guest);
	/* A full queue drops nothing here. But flow control takes its limit from the default size. */
	const char *ring = guest->options.kernel == PLAN_KERNEL_LATEST ?
			   "ib_core.recv_queue_size=512" : "ib_core.recv_queue_size=64";
	const char *const env[] = { memory_dir, NULL };
	const char *const argv[] = {
		kernel, memory, "initrd=files/initramfs", "uml_dir=.", "umid=guest",
		"time-travel=inf-cpu", "time-travel-start=0",
		"con=null", "con0=null,fd:1", "loglevel=5", "printk.devkmsg=on",
		"panic_on_warn=1", "oops=panic", "panic=-1",
		/* Each host's MAD layer has a thread, and a subnet can have 49,151 hosts. */
		"sysctl.kernel.pid_max=1048576",
		ring, "ib_core.send_queue_size=64", coverage, NULL,
	};
	const struct sandbox_command command = {
		.name = "guest", .argv = argv, .env = env, .fd = fd, .apart = true,
	};
	int persona;

	/* The kernel's command line cannot hold every path. */
	if (symlink(directory, files))
		return error_broken(error, "%s: %s", files, g_strerror(errno));
	/* A random heap address adds up to 1 GiB of unusable pages to the guest's memory. */
	persona = personality(PERSONALITY_QUERY);
	personality(persona | ADDR_NO_RANDOMIZE);
	guest->pid = sandbox_spawn(guest->box, &command, error);
	personality(persona);
	if (guest->pid > 0)
		core_bind(guest->pid, guest->core);
	return guest->pid > 0;
}

struct guest *guest_start(const struct guest_options *options, GError **error)
{
	g_autofree char *directory = machine_directory(options, error);
	struct guest *guest;
	int fds[2];
	bool booted;

	if (!directory)
		return NULL;
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds)) {
		error_broken(error, "socketpair: %s", g_strerror(errno));
		return NULL;
	}
	guest = g_new0(struct guest, 1);
	guest->options = *options;
	guest->fd = fds[0];
	guest->core = core_claim();
	guest->box = sandbox_new(error);
	booted = guest->box && machine_boot(guest, directory, fds[1], error);
	close(fds[1]);
	if (booted)
		return guest;
	guest_stop(guest);
	return NULL;
}

void guest_stop(struct guest *guest)
{
	if (!guest)
		return;
	sandbox_free(guest->box);
	core_release(guest->core);
	promised_bytes -= guest->shared_bytes;
	close(guest->fd);
	g_free(guest);
}

/* The end of a kernel's log is a stack dump. What went wrong stands at the report's start. */
static char *machine_kernel_report(const struct guest *guest)
{
	g_autofree char *path = g_build_filename(sandbox_dir(guest->box), "guest.log", NULL);
	g_autofree char *log = NULL;
	g_autoptr(GMatchInfo) match = NULL;
	g_autoptr(GRegex) report =
		g_regex_new("^.*(BUG:|WARNING:|unreferenced object| init: |Kernel panic|Pid: )"
			    "(.*\n){1," G_STRINGIFY(MACHINE_REPORT_LINES) "}",
			    G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);

	if (!g_file_get_contents(path, &log, NULL, NULL) || !g_regex_match(report, log, 0, &match))
		return NULL;
	return g_strchomp(g_match_info_fetch(match, 0));
}

static int machine_wait(struct guest *guest, int fd, int timeout_ms, GError **error)
{
	int result = sandbox_wait(guest->box, fd, timeout_ms, error);
	g_autofree char *report = result < 0 ? machine_kernel_report(guest) : NULL;

	if (!report)
		return result;
	g_clear_error(error);
	if (strstr(report, "deadlocked on memory") || strstr(report, "is out of memory"))
		error_broken(error,
			     "the storm's queues have outgrown the guest's %llu MiB; use fewer hosts or ranks",
			     guest->options.memory / MIB);
	else
		error_broken(error, "the guest's kernel has stopped with this report:\n%s", report);
	return result;
}

static bool machine_gone(struct guest *guest, GError **error)
{
	if (machine_wait(guest, -1, MACHINE_EXIT_MS, error) >= 0)
		error_broken(error, "the guest has hung up");
	return false;
}

int machine_poll(struct guest *guest, int timeout_ms, GError **error)
{
	ssize_t got;
	int ready;

	if (machine_has_unread(guest))
		return 1;
	ready = machine_wait(guest, guest->fd, timeout_ms, error);
	if (ready <= 0)
		return ready;
	got = TEMP_FAILURE_RETRY(read(guest->fd, guest->in, sizeof(guest->in)));
	if (got <= 0) {
		machine_gone(guest, error);
		return -1;
	}
	guest->in_start = 0;
	guest->in_end = got;
	return 1;
}

bool machine_read(struct guest *guest, void *data, size_t size, GError **error)
{
	size_t part;

	while (size) {
		if (machine_poll(guest, -1, error) < 0)
			return false;
		part = MIN(size, guest->in_end - guest->in_start);
		data = mempcpy(data, guest->in + guest->in_start, part);
		guest->in_start += part;
		size -= part;
	}
	return true;
}

bool machine_write(struct guest *guest, const void *data, size_t size, GError **error)
{
	struct pollfd writable = { .fd = guest->fd, .events = POLLOUT };
	const uint8_t *next = data;
	ssize_t sent;

	while (size) {
		sent = send(guest->fd, next, size, MSG_NOSIGNAL | MSG_DONTWAIT);
		if (sent >= 0) {
			next += sent;
			size -= sent;
		} else if (errno != EAGAIN && errno != EINTR) {
			return machine_gone(guest, error);
		} else if (!poll(&writable, 1, 100) && machine_wait(guest, -1, 0, error) < 0) {
			/* The guest's own helper process can keep the socket open. */
			return false;
		}
	}
	return true;
}
