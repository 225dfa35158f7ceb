# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# scripts/build-rpms puts the version in, and adds the changelog.
%global debug_package %{nil}

Name:           cmload
Version:        @VERSION@
Release:        1%{?dist}
Summary:        Run an InfiniBand connection storm on real nodes
License:        GPL-2.0-only OR Linux-OpenIB
Group:          Applications/System
Source0:        cmstorm-%{version}.tar.gz
BuildRequires:  gcc make python3-docutils
BuildRequires:  pkgconfig(glib-2.0) pkgconfig(jansson) pkgconfig(libibmad)
BuildRequires:  pkgconfig(libibverbs) pkgconfig(libnl-3.0) pkgconfig(libpcap)
BuildRequires:  pkgconfig(libtracefs) >= 1.3
BuildRequires:  pkgconfig(librdmacm) pkgconfig(pmix)

%description
Makes the connections of a launch between the nodes of a job, with slow
listeners if asked, and says how many were lost and how long they took.

%prep
%setup -q -n cmstorm-%{version}

%build
# A warning of another compiler than ours is no reason to fail.
make %{?_smp_mflags} WARNINGS= build/bin/cmload

%install
make install-cmload DESTDIR=%{buildroot} PREFIX=%{_prefix}
strip %{buildroot}%{_bindir}/cmload
gzip -9n %{buildroot}%{_mandir}/man1/cmload.1

%files
%license COPYING
%doc %{_datadir}/doc/cmload
%{_bindir}/cmload
%{_datadir}/cmload
%{_mandir}/man1/cmload.1*
%{_datadir}/bash-completion/completions/cmload
