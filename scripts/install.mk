# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
.PHONY: install install-cmstat install-cmload install-cmstorm install-dkms uninstall deb rpm
.PHONY: install-ofed uninstall-ofed ofed-deb ofed-rpm dist

DEST = $(DESTDIR)$(PREFIX)
UNIT_DIR = $(PREFIX)/lib/systemd/system
DKMS_DEST = $(DESTDIR)/usr/src/ib-cm-$(VERSION)
DKMS_SOURCES = Makefile drivers/infiniband include/rdma \
	$(addprefix scripts/,build-module dkms-build stage-module kernel-source.sh target-kernel.sh ofed.sh \
		signing.sh will-load node-modules.sh node-options.sh)

# Each program's package has the pages that its messages and its man page name.
CMSTAT_PAGES := cm-symptoms cmstat cmstat-fleet cmstat-trace cm-cluster cm-install cm-build cm-mra \
	cm-timeouts connection_manager cmstat-findings.7

vpath %.rst sim tools/cmstat tools/cmload Documentation/infiniband
$(BUILD)/man/ib_cm.7: connection_manager.rst
$(BUILD)/man/%: %.rst
	@mkdir -p $(@D)
	@echo "  MAN     $@"
	@rst2man --strict $< $@

# $(call install-man,NAME.SECTION)
install-man = install -D -m 644 -t "$(DEST)/share/man/man$(subst .,,$(suffix $1))" $(BUILD)/man/$1

# $(call install-program,NAME,ITS DIRECTORY)
define install-program
install -D -m 755 -t "$(DEST)/bin" $(BUILD)/bin/$1
$(call install-man,$1.1)
install -D -m 644 $2/$1.bash-completion "$(DEST)/share/bash-completion/completions/$1"
endef

install: install-cmstat $(addprefix install-,$(CMLOAD) $(SIMULATOR)) ## the programs, and never the module [PREFIX=] [DESTDIR=]

install-cmstat: $(BUILD)/bin/cmstat $(addprefix $(BUILD)/man/,cmstat.1 cmstat-findings.7 ib_cm.7)
	$(call install-program,cmstat,tools/cmstat)
	$(call install-man,cmstat-findings.7)
	$(call install-man,ib_cm.7)
	install -D -m 755 -t "$(DEST)/share/cmstat" packaging/slurm/* packaging/systemd/cmstat-export
	install -D -m 644 -t "$(DEST)/share/doc/cmstat" $(CMSTAT_PAGES:%=Documentation/infiniband/%.rst)
	install -m 644 -t "$(DEST)/share/cmstat" $(wildcard $(addprefix packaging/,prometheus/* grafana/* ansible/*))
	install -D -m 644 -t "$(DESTDIR)$(UNIT_DIR)" packaging/systemd/cmstat-export.timer
	sed 's|=/usr/\(.*\)|="$(PREFIX)/\1"|' packaging/systemd/cmstat-export.service | \
		install -m 644 /dev/stdin "$(DESTDIR)$(UNIT_DIR)/cmstat-export.service"

install-cmload: $(BUILD)/bin/cmload $(BUILD)/man/cmload.1
	$(call install-program,cmload,tools/cmload)
	install -D -m 644 -t "$(DEST)/share/cmload" sim/examples/verify.ini
	install -D -m 644 -t "$(DEST)/share/doc/cmload" Documentation/infiniband/cmload.rst \
		Documentation/infiniband/cmstorm-scenario.5.rst

# The guest is made of links into the cache, which only its owner may be able to read.
install-cmstorm: $(BUILD)/bin/cmstorm guest $(addprefix $(BUILD)/man/,cmstorm.1 cmstorm-scenario.5)
	$(call install-program,cmstorm,sim)
	$(call install-man,cmstorm-scenario.5)
	rm -rf "$(DEST)/lib/cmstorm"
	install -d "$(DEST)/lib/cmstorm" "$(DEST)/share/doc/cmstorm"
	tar -C $(BUILD)/lib/cmstorm -ch --exclude=./debug --mode=u+w,a+rX,go-w . | \
		tar -C "$(DEST)/lib/cmstorm" -xp --no-same-owner
	tar -c --mode=u+w,a+rX,go-w README.md CHANGELOG.md -C sim examples -C ../Documentation/infiniband . | \
		tar -C "$(DEST)/share/doc/cmstorm" -xp --no-same-owner

uninstall: ## remove them
	rm -rf "$(DEST)"/lib/cmstorm "$(DEST)"/share/doc/cmstorm "$(DEST)"/share/cmload "$(DEST)"/share/cmstat \
		"$(DEST)"/share/doc/cmstat "$(DEST)"/share/doc/cmload
	rm -f $(addprefix "$(DEST)"/share/man/,man5/cmstorm-scenario.5 man7/cmstat-findings.7 man7/ib_cm.7)
	rm -f "$(DESTDIR)$(UNIT_DIR)"/cmstat-export.service "$(DESTDIR)$(UNIT_DIR)"/cmstat-export.timer
	rm -f $(foreach name,cmstat cmload cmstorm,"$(DEST)"/bin/$(name) "$(DEST)"/share/man/man1/$(name).1 \
		"$(DEST)"/share/bash-completion/completions/$(name))

# For the package: what DKMS builds from. It looks in /usr/src, whatever PREFIX is.
# The stock module has no version to compare ours with, so DKMS is told not to.
install-dkms:
	install -d "$(DKMS_DEST)"
	tar -c --mode=u+w,a+rX,go-w $(DKMS_SOURCES) | tar -C "$(DKMS_DEST)" -xp --no-same-owner
	sed 's/#MODULE_VERSION#/$(VERSION)/' packaging/dkms/dkms.conf | \
		install -m 644 /dev/stdin "$(DKMS_DEST)/dkms.conf"
	install -D -m 644 -t "$(DESTDIR)/usr/share/dkms/modules_to_force_install" \
		packaging/dkms/ib-cm.force

SIGNING = SIGN_KEY=$(call quote,$(SIGN_KEY)) SIGN_CERT=$(call quote,$(SIGN_CERT))

install-ofed: module ## put the module in the place of MLNX_OFED's or DOCA's
	@$(SIGNING) scripts/ofed-module install $(call quote,$(KDIR)) $(MODULE_DIR) $(VERSION)

uninstall-ofed: ## put their module back
	@scripts/ofed-module restore $(call quote,$(KDIR))

ofed-deb: module ## the module for MLNX_OFED or DOCA as a package, in build/deb [SIGN_KEY=] [SIGN_CERT=]
	@$(SIGNING) scripts/build-ofed-deb $(VERSION) $(call quote,$(KDIR)) $(MODULE_DIR) \
		$(call quote,$(BUILD)/deb)

ofed-rpm: module ## the same, in build/rpm
	@$(SIGNING) KDIR=$(call quote,$(KDIR)) MODULE_DIR=$(MODULE_DIR) \
		scripts/build-rpms $(VERSION) $(call quote,$(BUILD)/rpm) kmod-ib-cm-ofed

dist: ## the last commit as a tarball, in build
	@mkdir -p $(BUILD)
	@git archive --prefix=cmstorm-$(VERSION)/ -o $(BUILD)/cmstorm-$(VERSION).tar.gz HEAD
	@git diff --quiet HEAD || echo "Note: changes that are not committed are left out" >&2
	@echo $(BUILD)/cmstorm-$(VERSION).tar.gz

# DEB_BUILD=all makes only the DKMS package, which takes no compiling.
DEB_BUILD ?= binary

# In a copy, since dpkg-buildpackage cleans its directory and writes into the one above.
deb: ## Debian packages, in build/deb
	@scripts/install-packages $(if $(filter-out all,$(DEB_BUILD)),build cmload) deb
	@test "$$(dpkg-parsechangelog -S Version)" = $(VERSION) || \
		{ echo "debian/changelog has no entry for $(VERSION)" >&2; exit 1; }
	@rm -rf $(BUILD)/deb/source $(BUILD)/deb/cm* $(BUILD)/deb/ib-cm-dkms_*
	@mkdir -p $(BUILD)/deb/source
	@cp -a $(filter-out build $(BUILD),$(wildcard *)) $(BUILD)/deb/source
	@cd $(BUILD)/deb/source && env -u MAKEFLAGS -u MAKELEVEL \
		dpkg-buildpackage --build=$(DEB_BUILD) -us -uc
	@rm -rf $(BUILD)/deb/source
	@ls $(BUILD)/deb/*.deb

# RPMS names some of cmstat, cmload, cmstorm, ib-cm-dkms and kmod-ib-cm.
rpm: ## RPM packages, in build/rpm [RPMS=]
	@KDIR=$(call quote,$(KDIR)) KSRC=$(call quote,$(KSRC)) GUEST_KSRC=$(call quote,$(GUEST_KSRC)) \
		$(SIGNING) scripts/build-rpms $(VERSION) $(call quote,$(BUILD)/rpm) \
		$(or $(RPMS),$(if $(filter file,$(origin KDIR)),,cmstat $(CMLOAD) $(SIMULATOR) ib-cm-dkms kmod-ib-cm))
