// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Some messages' handlers get their first lock late, as if another CPU held it. For a REJ that
 * says "timeout", whatever the look-up by remote ID has read before may have been freed by then.
 */
#include <linux/delay.h>
#include <linux/kprobes.h>
#include <linux/module.h>

#define DELAY_MS 1
#define ONE_IN 8

static unsigned int delays;
module_param(delays, uint, 0444);

static struct task_struct *looking_up;

static int note_lookup(struct kprobe *probe, struct pt_regs *regs)
{
	/* A probe may take no lock, and so gets no random numbers. */
	static atomic_t calls;

	if (atomic_inc_return(&calls) % ONE_IN == 0)
		WRITE_ONCE(looking_up, current);
	return 0;
}

static int delay_lock(struct kprobe *probe, struct pt_regs *regs)
{
	if (READ_ONCE(looking_up) == current) {
		WRITE_ONCE(looking_up, NULL);
		delays++;
		mdelay(DELAY_MS);
	}
	return 0;
}

static struct kprobe *probes[] = {
	&(struct kprobe){ .symbol_name = "ib_cm:cm_work_handler", .pre_handler = note_lookup },
	&(struct kprobe){ .symbol_name = "_raw_spin_lock_irq", .pre_handler = delay_lock },
};

static int __init slow_lookup_init(void)
{
	return register_kprobes(probes, ARRAY_SIZE(probes));
}
module_init(slow_lookup_init);

static void __exit slow_lookup_exit(void)
{
	unregister_kprobes(probes, ARRAY_SIZE(probes));
}
module_exit(slow_lookup_exit);

MODULE_DESCRIPTION("Delays ib_cm's look-ups before their lock");
MODULE_LICENSE("Dual BSD/GPL");
