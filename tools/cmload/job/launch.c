// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <pmix.h>
#include <signal.h>
#include <unistd.h>

#include "job/link.h"

#define LAUNCH_LIMIT_S 600

/* PMIx 3 takes no shorter array. */
static const pmix_key_t invitation_key = "cmload.invitation";
static pmix_proc_t self;

/* Not every launcher honours PMIX_TIMEOUT. */
static void give_up(G_GNUC_UNUSED int signal_number)
{
	static const char text[] = "cmload: the launcher has not started all ranks after "
				   G_STRINGIFY(LAUNCH_LIMIT_S) " s\n";

	(void)!write(STDERR_FILENO, text, sizeof(text) - 1);
	_exit(STORM_EXIT_BROKEN);
}

static bool worked(pmix_status_t status, const char *call, GError **error)
{
	return status == PMIX_SUCCESS ||
	       error_broken(error, "%s: the launcher failed in %s: %s", g_get_host_name(), call,
			    PMIx_Error_string(status));
}

/* The value lasts until the process ends. */
static const pmix_value_t *get(pmix_rank_t rank, const char *key, GError **error)
{
	pmix_value_t *value = NULL;
	pmix_proc_t owner = self;

	owner.rank = rank;
	return worked(PMIx_Get(&owner, key, NULL, 0, &value), "PMIx_Get", error) ? value : NULL;
}

bool launch_is_present(void)
{
	return g_getenv("PMIX_NAMESPACE");
}

bool launch_join(unsigned int *rank, unsigned int *ranks, GError **error)
{
	const pmix_value_t *size;

	signal(SIGALRM, give_up);
	alarm(LAUNCH_LIMIT_S);
	if (!worked(PMIx_Init(&self, NULL, 0), "PMIx_Init", error))
		return false;
	size = get(PMIX_RANK_WILDCARD, PMIX_JOB_SIZE, error);
	*rank = self.rank;
	*ranks = size ? size->data.uint32 : 0;
	return size;
}

bool launch_share(struct load_invitation *invitation, GError **error)
{
	pmix_value_t own = { .type = PMIX_BYTE_OBJECT,
			     .data.bo = { (char *)invitation, sizeof(*invitation) } };
	const pmix_info_t collect = { .key = PMIX_COLLECT_DATA,
				      .value = { .type = PMIX_BOOL, .data.flag = true } };
	const pmix_value_t *given = &own;

	if (!self.rank && !worked(PMIx_Put(PMIX_GLOBAL, invitation_key, &own), "PMIx_Put", error))
		return false;
	if (!worked(PMIx_Commit(), "PMIx_Commit", error) ||
	    !worked(PMIx_Fence(NULL, 0, &collect, 1), "PMIx_Fence", error))
		return false;
	if (self.rank)
		given = get(0, invitation_key, error);
	if (!given)
		return false;
	memmove(invitation, given->data.bo.bytes, MIN(given->data.bo.size, sizeof(*invitation)));
	PMIx_Finalize(NULL, 0);
	alarm(0);
	return invitation->protocol == LOAD_PROTOCOL ||
	       error_refuse(error, "%s has another version of cmload than rank 0",
			    g_get_host_name());
}
