# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# scripts/build-rpms puts the version in, and adds the changelog.
# The macro guest_ksrc may name a tarball of the guest's kernel.
%global debug_package %{nil}
%global home %{_prefix}/lib/cmstorm

Name:           cmstorm
Version:        @VERSION@
Release:        1%{?dist}
Summary:        Simulate InfiniBand connection storms with the real kernel code
License:        (GPL-2.0-only OR Linux-OpenIB) AND GPL-2.0-only
Group:          Applications/System
Source0:        cmstorm-%{version}.tar.gz
ExclusiveArch:  x86_64
BuildRequires:  bc bison chrpath flex gcc glibc-static make patch python3-docutils xz
BuildRequires:  pkgconfig(glib-2.0) pkgconfig(jansson) pkgconfig(libelf)
BuildRequires:  pkgconfig(libibmad) pkgconfig(libibverbs) pkgconfig(libnl-3.0) pkgconfig(libpcap)
BuildRequires:  pkgconfig(libtracefs) >= 1.3
Requires:       ibsim opensm
Recommends:     cmstat gnuplot-minimal

%description
Runs a connection storm on thousands of hosts, with the kernel's connection
manager in a User-Mode Linux guest, on a simulated fabric. It needs no hardware
and no root. Install it on a workstation.

%prep
%setup -q

%build
# A warning of another compiler than ours is no reason to fail.
make %{?_smp_mflags} WARNINGS= KSRC="%{?guest_ksrc}" build/bin/cmstorm guest

%install
make install-cmstorm DESTDIR=%{buildroot} PREFIX=%{_prefix} KSRC="%{?guest_ksrc}"
chrpath -d %{buildroot}%{home}/linux
strip %{buildroot}%{_bindir}/cmstorm %{buildroot}%{home}/linux
gzip -9n %{buildroot}%{_mandir}/man?/*

%files
%license COPYING
%doc %{_datadir}/doc/cmstorm
%{_bindir}/cmstorm
%{home}
%{_mandir}/man1/cmstorm.1*
%{_mandir}/man5/cmstorm-scenario.5*
%{_datadir}/bash-completion/completions/cmstorm
