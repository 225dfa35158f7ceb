# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# scripts/build-rpms puts the version in, and adds the changelog.
%global debug_package %{nil}

Name:           cmstat
Version:        @VERSION@
Release:        1%{?dist}
Summary:        Show what the InfiniBand connection manager is doing
License:        GPL-2.0-only OR Linux-OpenIB
Group:          Applications/System
Source0:        cmstorm-%{version}.tar.gz
BuildRequires:  gcc make python3-docutils
BuildRequires:  pkgconfig(glib-2.0) pkgconfig(jansson) pkgconfig(libibmad)
BuildRequires:  pkgconfig(libibverbs) pkgconfig(libnl-3.0) pkgconfig(libpcap)
BuildRequires:  pkgconfig(libtracefs) >= 1.3

%description
Reads the counters and settings of a live host's connection manager, and says
what is wrong and what to change. It works with the kernel's own module too.

%prep
%setup -q -n cmstorm-%{version}

%build
# A warning of another compiler than ours is no reason to fail.
make %{?_smp_mflags} WARNINGS= build/bin/cmstat

%install
make install-cmstat DESTDIR=%{buildroot} PREFIX=%{_prefix}
strip %{buildroot}%{_bindir}/cmstat
gzip -9n %{buildroot}%{_mandir}/man?/*

%files
%license COPYING
%doc %{_datadir}/doc/cmstat
%{_bindir}/cmstat
%{_mandir}/man1/cmstat.1*
%{_mandir}/man7/cmstat-findings.7*
%{_mandir}/man7/ib_cm.7*
%{_datadir}/bash-completion/completions/cmstat
%{_datadir}/cmstat
%{_prefix}/lib/systemd/system/cmstat-export.*
