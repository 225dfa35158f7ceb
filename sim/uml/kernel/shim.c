// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Linked into ib_cm, stock or patched, so that it can be loaded once for each
 * host. The linker sends the calls of each function that is wrapped here to its
 * wrapper; ib_cm's source knows nothing of that.
 */
#include <linux/module.h>
#include <linux/slab.h>

#include <cmstorm/protocol.h>
#include "shim.h"

#define WRAP(name) extern typeof(name) __wrap_##name, __real_##name

WRAP(__flush_workqueue);
WRAP(__kmalloc_cache_noprof);
WRAP(__kmalloc_noprof);
WRAP(_printk);
WRAP(destroy_workqueue);
WRAP(get_random_bytes);
WRAP(ib_create_ah_from_wc);
WRAP(ib_create_send_mad);
WRAP(ib_free_recv_mad);
WRAP(ib_free_send_mad);
WRAP(ib_modify_port);
WRAP(ib_post_send_mad);
WRAP(ib_register_client);
WRAP(ib_unregister_client);
WRAP(kfree);
WRAP(queue_delayed_work_on);

#if GUEST_LATEST
WRAP(alloc_workqueue_noprof);
#define __wrap_alloc_workqueue __wrap_alloc_workqueue_noprof
#define __real_alloc_workqueue __real_alloc_workqueue_noprof
#else
WRAP(alloc_workqueue);

/* What rdma_cm does once its consumer has seen a REQ or REP. */
static int ib_prepare_cm_mra(struct ib_cm_id *id)
{
	return ib_send_cm_mra(id, IB_CM_MRA_FLAG_DELAY | 24, NULL, 0);
}
#endif

static const struct cm_calls calls = {
	.create_id = ib_create_cm_id,
	.destroy_id = ib_destroy_cm_id,
	.listen = ib_cm_listen,
	.insert_listen = ib_cm_insert_listen,
	.init_qp_attr = ib_cm_init_qp_attr,
	.notify = ib_cm_notify,
	.reject_msg = ibcm_reject_msg,
	.send_req = ib_send_cm_req,
	.prepare_mra = ib_prepare_cm_mra,
	.send_rej = ib_send_cm_rej,
	.send_rep = ib_send_cm_rep,
	.send_rtu = ib_send_cm_rtu,
	.send_dreq = ib_send_cm_dreq,
	.send_drep = ib_send_cm_drep,
	.send_sidr_req = ib_send_cm_sidr_req,
	.send_sidr_rep = ib_send_cm_sidr_rep,
};

/* cmstorm gives a guest only the variants that were built for it. */
MODULE_INFO(cmstorm_guest, __stringify(GUEST_ID));

/* Its address comes as the first parameter: looking a symbol up walks every loaded module. */
static unsigned long shim_address;
module_param(shim_address, ulong, 0);

static struct shim *self(void)
{
	return (struct shim *)shim_address;
}

static bool fails(void)
{
	struct shim *shim = self();

	return unlikely(shim->failure_ppm) &&
	       prandom_u32_state(&shim->failures) % STORM_PPM < shim->failure_ppm;
}

static bool allocation_fails(gfp_t flags)
{
	return !(flags & __GFP_NOFAIL) && fails();
}

static void *allocated(void *memory)
{
	self()->allocations += !ZERO_OR_NULL_PTR(memory);
	return memory;
}

void *__wrap___kmalloc_cache_noprof(struct kmem_cache *cache, gfp_t flags, size_t size)
{
	if (allocation_fails(flags))
		return NULL;
	return allocated(__real___kmalloc_cache_noprof(cache, flags, size));
}

void *__wrap___kmalloc_noprof(size_t size, gfp_t flags)
{
	return allocation_fails(flags) ? NULL : allocated(__real___kmalloc_noprof(size, flags));
}

void __wrap_kfree(const void *memory)
{
	self()->allocations -= !ZERO_OR_NULL_PTR(memory);
	__real_kfree(memory);
}

/* kfree_rcu() comes to one of these two. */
#if defined(CONFIG_KASAN_GENERIC) || GUEST_LATEST
WRAP(kvfree_call_rcu);

#if GUEST_LATEST
void __wrap_kvfree_call_rcu(struct kvfree_rcu_head *head, void *memory)
#else
void __wrap_kvfree_call_rcu(struct rcu_head *head, void *memory)
#endif
{
	self()->allocations--;
	__real_kvfree_call_rcu(head, memory);
}
#else
WRAP(call_rcu);

void __wrap_call_rcu(struct rcu_head *head, rcu_callback_t func)
{
	self()->allocations--;
	__real_call_rcu(head, func);
}
#endif

int __wrap__printk(const char *format, ...)
{
	char line[sizeof_field(struct storm_log, text)];
	va_list args;
	int length;

	va_start(args, format);
	length = vscnprintf(line, sizeof(line), printk_skip_level(format), args);
	va_end(args);
	self()->log(self(), strim(line));
	return length;
}

/* A real host has a cm.wq for each CPU, and the guest has one CPU. ib_cm knows only the first. */
static struct workqueue_struct *lanes[STORM_MAX_LANES];

struct workqueue_struct *__wrap_alloc_workqueue(const char *name, unsigned int flags,
						int max_active, ...)
{
	u32 i;

	if (fails())
		return NULL;
	/* A rescuer is a thread for each host, and no guest reclaims memory. */
	if (!IS_ENABLED(CONFIG_LOCKDEP))
		flags &= ~WQ_MEM_RECLAIM;
	if (strcmp(name, "ib_cm"))
		return __real_alloc_workqueue("%s", flags, max_active, name);
	for (i = 0; i < self()->lanes; i++) {
		lanes[i] = __real_alloc_workqueue("%s", flags, max_active, name);
		WARN_ON(!lanes[i]);
	}
	return lanes[0];
}

bool __wrap_queue_delayed_work_on(int cpu, struct workqueue_struct *wq, struct delayed_work *work,
				  unsigned long delay)
{
	if (wq == lanes[0] && self()->lanes > 1)
		wq = lanes[self()->pick_lane(self())];
	return __real_queue_delayed_work_on(cpu, wq, work, delay);
}

void __wrap___flush_workqueue(struct workqueue_struct *wq)
{
	u32 i;

	for (i = 1; wq == lanes[0] && i < self()->lanes; i++)
		__real___flush_workqueue(lanes[i]);
	__real___flush_workqueue(wq);
}

void __wrap_destroy_workqueue(struct workqueue_struct *wq)
{
	u32 i;

	for (i = 1; wq == lanes[0] && i < self()->lanes; i++)
		__real_destroy_workqueue(lanes[i]);
	__real_destroy_workqueue(wq);
}

void __wrap_get_random_bytes(void *bytes, size_t length)
{
	if (!WARN_ON(length != sizeof(self()->id_operand)))
		memcpy(bytes, &self()->id_operand, length);
}

struct ib_ah *__wrap_ib_create_ah_from_wc(struct ib_pd *pd, const struct ib_wc *wc,
					  const struct ib_grh *grh, u32 port_num)
{
	return fails() ? ERR_PTR(-ENOMEM) : __real_ib_create_ah_from_wc(pd, wc, grh, port_num);
}

struct ib_mad_send_buf *__wrap_ib_create_send_mad(struct ib_mad_agent *agent, u32 remote_qpn,
						  u16 pkey_index, int rmpp_active, int hdr_len,
						  int data_len, gfp_t flags, u8 base_version)
{
	struct ib_mad_send_buf *msg;

	if (fails())
		return ERR_PTR(-ENOMEM);
	msg = __real_ib_create_send_mad(agent, remote_qpn, pkey_index, rmpp_active, hdr_len,
					data_len, flags, base_version);
	if (!IS_ERR(msg))
		self()->count_mads(self(), 0, 1);
	return msg;
}

int __wrap_ib_post_send_mad(struct ib_mad_send_buf *msg, struct ib_mad_send_buf **bad)
{
	return fails() ? -ENOMEM : __real_ib_post_send_mad(msg, bad);
}

void __wrap_ib_free_send_mad(struct ib_mad_send_buf *msg)
{
	self()->count_mads(self(), 0, -1);
	__real_ib_free_send_mad(msg);
}

void __wrap_ib_free_recv_mad(struct ib_mad_recv_wc *recv)
{
	self()->count_mads(self(), -1, 0);
	__real_ib_free_recv_mad(recv);
}

int __wrap_ib_modify_port(struct ib_device *device, u32 port_num, int mask,
			  struct ib_port_modify *modify)
{
	return fails() ? -ENOMEM : __real_ib_modify_port(device, port_num, mask, modify);
}

/* A real client would get every host's HCA. */
int __wrap_ib_register_client(struct ib_client *client)
{
	if (fails())
		return -ENOMEM;
	self()->cm = &calls;
	self()->client = client;
	self()->attach(self());
	return 0;
}

void __wrap_ib_unregister_client(struct ib_client *client)
{
	self()->detach(self());
}
