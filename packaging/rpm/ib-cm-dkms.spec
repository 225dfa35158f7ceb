# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# scripts/build-rpms puts the version in, and adds the changelog.
Name:           ib-cm-dkms
Version:        @VERSION@
Release:        1
Summary:        InfiniBand connection manager that survives connection storms
License:        GPL-2.0-only OR Linux-OpenIB
Group:          System Environment/Kernel
Source0:        cmstorm-%{version}.tar.gz
Source1:        initramfs.sh
BuildArch:      noarch
BuildRequires:  make
Requires:       cpio diffutils dkms findutils gcc make openssl patch tar util-linux xz
Requires(preun): dkms
Conflicts:      kmod-ib-cm mlnx-ofa_kernel
Recommends:     cmstat

%description
A replacement for the kernel's ib_cm module. A host that is slow to accept asks
its peers to wait, and the timeouts become module parameters. DKMS builds it
from the headers and the source RPM of each kernel. A kernel for which it
cannot be built keeps its own module.

%prep
%setup -q -n cmstorm-%{version}

%build

%install
make install-dkms DESTDIR=%{buildroot}
install -D -m 644 -t %{buildroot}%{_sysconfdir}/modprobe.d debian/ib_cm.conf

%preun
dkms remove -m ib-cm -v %{version} --all || :

# weak-modules links what DKMS has built into each new kernel, which does not use it.
%postun
%include %{SOURCE1}
[ "$1" = 0 ] || exit 0
rm -rf /var/lib/ib-cm
for modules in /lib/modules/*; do
	find "$modules/weak-updates" -maxdepth 1 -name 'ib_cm.ko*' -xtype l -delete 2>/dev/null
	rebuild_initramfs "${modules##*/}"
done

# Not after the files are installed: in an upgrade, the old package is removed later.
%posttrans
[ -e /var/lib/dkms/ib-cm/%{version} ] || dkms add -m ib-cm -v %{version} || :
%include %{SOURCE1}
for modules in /lib/modules/*; do
	[ ! -d "$modules/build" ] || dkms install -m ib-cm -v %{version} -k "${modules##*/}" || :
	rebuild_initramfs "${modules##*/}"
done

%files
%license COPYING
%doc Documentation/infiniband/cm-install.rst Documentation/infiniband/cm-cluster.rst
%doc Documentation/infiniband/cm-mra.rst Documentation/infiniband/cm-timeouts.rst
%doc Documentation/infiniband/cm-build.rst Documentation/infiniband/cm-symptoms.rst
%doc Documentation/infiniband/connection_manager.rst
%config(noreplace) %{_sysconfdir}/modprobe.d/ib_cm.conf
%{_prefix}/src/ib-cm-%{version}
%{_datadir}/dkms/modules_to_force_install/ib-cm.force
