# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
.PHONY: reference

test-programs: $(BUILD)/bin/reference

$(BUILD)/bin/reference: $(call objects,tools/reference/main.c $(LIB_SOURCES))
	$(link)

reference: $(BUILD)/bin/reference ## renew the manual's lists of keys, parameters and findings
	@$< $(wildcard Documentation/infiniband/*.[57].rst)
