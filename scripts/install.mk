# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
.PHONY: install install-cmstat install-cmstorm install-dkms uninstall deb

DEST = $(DESTDIR)$(PREFIX)
DKMS_SOURCES = $(wildcard drivers/infiniband/core/cm_*.[ch] drivers/infiniband/core/hooks/*.patch \
	include/rdma/*.h) drivers/infiniband/core/Kbuild \
	scripts/build-module scripts/stage-module scripts/kernel-source.sh

vpath %.1.rst sim tools
$(BUILD)/man/%.1: %.1.rst
	@mkdir -p $(@D)
	@echo "  MAN     $@"
	@rst2man --strict $< $@

# $(call install-program,NAME,ITS FOLDER)
define install-program
install -D -m 755 -t "$(DEST)/bin" $(BUILD)/bin/$1
install -D -m 644 -t "$(DEST)/share/man/man1" $(BUILD)/man/$1.1
install -D -m 644 $2/$1.bash-completion "$(DEST)/share/bash-completion/completions/$1"
endef

install: install-cmstat install-cmstorm

install-cmstat: $(BUILD)/bin/cmstat $(BUILD)/man/cmstat.1
	$(call install-program,cmstat,tools)

# The guest is made of links into the cache, which only its owner may be able to read.
install-cmstorm: all $(BUILD)/man/cmstorm.1
	$(call install-program,cmstorm,sim)
	rm -rf "$(DEST)/lib/cmstorm"
	install -d "$(DEST)/lib/cmstorm" "$(DEST)/share/doc/cmstorm"
	tar -C $(BUILD)/lib/cmstorm -ch --exclude=./debug --mode=u+w,a+rX,go-w . | \
		tar -C "$(DEST)/lib/cmstorm" -xp --no-same-owner
	tar -c --mode=u+w,a+rX,go-w README.md -C sim examples -C ../Documentation/infiniband . | \
		tar -C "$(DEST)/share/doc/cmstorm" -xp --no-same-owner

uninstall:
	rm -rf "$(DEST)"/lib/cmstorm "$(DEST)"/share/doc/cmstorm
	rm -f $(foreach name,cmstat cmstorm,"$(DEST)"/bin/$(name) "$(DEST)"/share/man/man1/$(name).1 \
		"$(DEST)"/share/bash-completion/completions/$(name))

# For the package: what DKMS builds from. It looks in /usr/src, whatever PREFIX is.
install-dkms:
	install -d "$(DESTDIR)/usr/src/ib-cm-$(VERSION)"
	cp --parents $(DKMS_SOURCES) "$(DESTDIR)/usr/src/ib-cm-$(VERSION)"

# DEB_BUILD=all makes only the DKMS package, which takes no compiling.
DEB_BUILD ?= binary

# In a copy, since dpkg-buildpackage cleans its folder and writes into the one above.
deb:
	@scripts/install-packages build deb
	@test "$$(dpkg-parsechangelog -S Version)" = $(VERSION) || \
		{ echo "debian/changelog has no entry for $(VERSION)" >&2; exit 1; }
	@rm -rf $(BUILD)/deb
	@mkdir -p $(BUILD)/deb/source
	@cp -a $(filter-out build $(BUILD),$(wildcard *)) $(BUILD)/deb/source
	@cd $(BUILD)/deb/source && env -u MAKEFLAGS -u MAKELEVEL \
		dpkg-buildpackage --build=$(DEB_BUILD) -us -uc
	@rm -rf $(BUILD)/deb/source
	@ls $(BUILD)/deb/*.deb
