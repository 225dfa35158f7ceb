// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* ib_register_mad_agent() returns late, so that MADs reach an agent before its owner has it. */
#include <linux/delay.h>
#include <linux/kprobes.h>
#include <linux/module.h>

#define DELAY_MS 200

static unsigned int delays;
module_param(delays, uint, 0444);

static int delay_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	delays++;
	mdelay(DELAY_MS);
	return 0;
}

static struct kretprobe probe = {
	.kp.symbol_name = "ib_register_mad_agent",
	.handler = delay_return,
};

static int __init slow_agent_init(void)
{
	return register_kretprobe(&probe);
}
module_init(slow_agent_init);

static void __exit slow_agent_exit(void)
{
	unregister_kretprobe(&probe);
}
module_exit(slow_agent_exit);

MODULE_DESCRIPTION("Delays the return of ib_register_mad_agent()");
MODULE_LICENSE("Dual BSD/GPL");
