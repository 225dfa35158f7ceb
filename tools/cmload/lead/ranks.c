// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/hostlist.h"
#include "base/text.h"
#include "job/address.h"
#include "lead/ranks.h"

#define EVENTS_AT_ONCE 256
#define LOOK_EVERY_MS 1000
#define SPARE_FILES 64

static bool watch(const struct ranks *ranks, int fd, struct member *member)
{
	struct epoll_event event = { .events = EPOLLIN, .data.ptr = member };

	return !epoll_ctl(ranks->epoll, EPOLL_CTL_ADD, fd, &event);
}

bool ranks_open(struct ranks *ranks, unsigned int count, struct load_invitation *invitation,
		GError **error)
{
	struct sockaddr *address = &invitation->lead.any;
	socklen_t size = sizeof(invitation->lead);
	struct rlimit files;

	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	if (files.rlim_max < count + SPARE_FILES || setrlimit(RLIMIT_NOFILE, &files))
		return error_refuse(error, "rank 0 needs %u open files; raise \"ulimit -Hn\"",
				    count + SPARE_FILES);

	invitation->token = (uint64_t)g_random_int() << 32 | g_random_int();
	*ranks = (struct ranks){
		.members = g_new0(struct member *, count),
		.count = count,
		.token = invitation->token,
		.listener = socket(address->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0),
		.epoll = epoll_create1(EPOLL_CLOEXEC),
	};
	if (bind(ranks->listener, address, size) || listen(ranks->listener, (int)count) ||
	    getsockname(ranks->listener, address, &size) || !watch(ranks, ranks->listener, NULL))
		return error_broken(error, "rank 0 cannot listen at %s: %s",
				    address_text(&invitation->lead).text, g_strerror(errno));
	return true;
}

static void admit(const struct ranks *ranks)
{
	int fd;

	while ((fd = accept4(ranks->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0) {
		struct member *member = g_new0(struct member, 1);

		link_open(&member->link, fd);
		watch(ranks, fd, member);
	}
}

/* Whatever does not begin with a rank's hello is dropped. */
static void hear_hello(struct ranks *ranks, struct member *member)
{
	enum link_news news = link_receive(&member->link, sizeof(struct load_hello));
	struct load_hello *hello = member->link.body;

	if (news == LINK_NOTHING)
		return;
	if (news == LINK_CLOSED || member->link.header.size != sizeof(*hello) ||
	    hello->token != ranks->token || hello->rank >= ranks->count ||
	    ranks->members[hello->rank]) {
		link_close(&member->link);
		g_free(member);
		return;
	}
	hello->hostname[sizeof(hello->hostname) - 1] = '\0';
	member->rank = hello->rank;
	member->hostname = text_printable(hello->hostname);
	ranks->members[member->rank] = member;
	ranks->asked--;
}

static bool blame(const struct member *member, const char *what, GError **error)
{
	return error_broken(error, "rank %u on %s%s", member->rank, member->hostname, what);
}

static bool hear(struct ranks *ranks, struct member *member, GError **error)
{
	enum link_news news = link_receive(&member->link, G_MAXSSIZE);

	if (news == LINK_NOTHING)
		return true;
	if (news == LINK_CLOSED)
		return blame(member, " has died, so there is no result", error);
	if (member->link.header.type == LOAD_FAILED) {
		g_autofree char *text = g_strconcat(": ", member->link.body, NULL);

		return blame(member, text, error);
	}
	if (member->link.header.type == LOAD_ALIVE) {
		link_send(&member->link, LOAD_ALIVE, NULL, 0);
		return true;
	}
	g_free(member->answer);
	member->answer = g_steal_pointer(&member->link.body);
	member->size = member->link.header.size;
	member->asked = false;
	ranks->asked--;
	return true;
}

static bool out_of_time(const struct ranks *ranks, GError **error)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	g_autofree char *hosts = NULL;

	for (unsigned int i = 0; i < ranks->count; i++)
		if (ranks->members[i] && ranks->members[i]->asked)
			g_ptr_array_add(names, ranks->members[i]->hostname);
	hosts = hostlist_fold(names);
	return error_broken(error, "--time-limit has passed, and %u of the ranks are not done%s%s",
			    ranks->asked, *hosts ? ", on " : "", hosts);
}

/* @began_ns is when the lead began to listen: it cannot have heard anyone before. */
static bool all_is_well(const struct ranks *ranks, int64_t began_ns, GError **error)
{
	int64_t now_ns = link_now_ns();

	if (now_ns > ranks->until_ns)
		return out_of_time(ranks, error);
	for (unsigned int i = 0; now_ns - began_ns > LOAD_SILENCE_NS && i < ranks->count; i++) {
		const struct member *member = ranks->members[i];

		if (!member)
			return error_broken(error,
					    "%u of the ranks, first rank %u, have not reached rank 0 over TCP; is a firewall in the way?",
					    ranks->asked, i);
		if (now_ns - member->link.heard_ns > LOAD_SILENCE_NS)
			return blame(member, " has stopped answering, so there is no result", error);
	}
	return true;
}

bool ranks_gather(struct ranks *ranks, GError **error)
{
	int64_t began_ns = link_now_ns(), looked_ns = began_ns;
	struct epoll_event events[EVENTS_AT_ONCE];

	while (ranks->asked) {
		int count = epoll_wait(ranks->epoll, events, EVENTS_AT_ONCE, LOOK_EVERY_MS);

		for (int i = 0; i < count; i++) {
			struct member *member = events[i].data.ptr;

			if (!member)
				admit(ranks);
			else if (!member->hostname)
				hear_hello(ranks, member);
			else if (!hear(ranks, member, error))
				return false;
		}
		if (link_now_ns() - looked_ns < LOOK_EVERY_MS * 1000000LL)
			continue;
		if (!all_is_well(ranks, began_ns, error))
			return false;
		looked_ns = link_now_ns();
	}
	return true;
}

/* The members of each host, in the order of the hosts' first ranks. */
static GPtrArray *group_by_host(const struct ranks *ranks)
{
	GPtrArray *hosts = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);

	for (unsigned int i = 0; i < ranks->count; i++) {
		struct member *member = ranks->members[i];
		GPtrArray *host = g_hash_table_lookup(by_name, member->hostname);

		if (!host) {
			host = g_ptr_array_new();
			g_hash_table_insert(by_name, member->hostname, host);
			g_ptr_array_add(hosts, host);
		}
		g_ptr_array_add(host, member);
	}
	return hosts;
}

bool ranks_assemble(struct ranks *ranks, GError **error)
{
	g_autoptr(GPtrArray) hosts = NULL;
	struct member **next = ranks->members;
	const char *first;

	ranks->asked = ranks->count;
	if (!ranks_gather(ranks, error))
		return false;
	close(ranks->listener);

	hosts = group_by_host(ranks);
	first = ranks->members[0]->hostname;
	ranks->hosts = hosts->len;
	ranks->ranks_per_host = ((GPtrArray *)hosts->pdata[0])->len;
	if (hosts->len < 2)
		return error_refuse(error, "all ranks are on %s, and a storm needs two hosts", first);
	for (unsigned int i = 0; i < hosts->len; i++) {
		const GPtrArray *host = hosts->pdata[i];

		if (host->len != ranks->ranks_per_host)
			return error_refuse(error,
					    "%s has %u of the ranks, and %s has %u. Start as many on each host: srun --ntasks-per-node, or mpirun -N",
					    first, ranks->ranks_per_host,
					    ((struct member *)host->pdata[0])->hostname, host->len);
	}
	for (unsigned int i = 0; i < hosts->len; i++)
		for (unsigned int j = 0; j < ranks->ranks_per_host; j++)
			*next++ = ((GPtrArray *)hosts->pdata[i])->pdata[j];
	return true;
}

void ranks_ask(struct ranks *ranks, struct member *member, enum load_message type,
	       const void *body, size_t size)
{
	member->asked = true;
	ranks->asked++;
	link_send(&member->link, type, body, size);
}

/* Rank 0 is last: it is this process. */
void ranks_dismiss(struct ranks *ranks, int status)
{
	for (unsigned int i = ranks->count; i--;)
		if (ranks->members[i])
			link_send(&ranks->members[i]->link, LOAD_BYE, &status, sizeof(status));
}
