# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# scripts/build-rpms puts the version in, adds the changelog, and defines:
#   staged    the files, from scripts/stage-package
#   kernel    the release that the module is for, such as 5.14.0-570.32.1.el9_6.x86_64
#   minor     what all kernels of its minor release begin with: 5.14.0-570
#   flavour   such as -64k, if the release ends in +64k
#   ofed      for MLNX_OFED or DOCA: what tells their builds apart

# Stripping would remove the signature.
%global debug_package %{nil}
%global __strip /bin/true
%global home %{_prefix}/lib/ib-cm

Name:           kmod-ib-cm%{?ofed:-ofed}
Version:        @VERSION@
Release:        1.k%(echo %{kernel} | sed 's/[.]%{_target_cpu}//; s/[^[:alnum:].]/_/g')%{?ofed:.%{ofed}}
Summary:        InfiniBand connection manager that survives connection storms
License:        GPL-2.0-only OR Linux-OpenIB
Group:          System Environment/Kernel
Source0:        cmstorm-%{version}.tar.gz
Requires:       kernel%{?flavour}-core >= %{minor}
Requires:       diffutils findutils gawk grep gzip kmod sed
Conflicts:      ib-cm-dkms %{?ofed:kmod-ib-cm}%{!?ofed:mlnx-ofa_kernel}
Recommends:     cmstat

%description
A replacement for the ib_cm module. A host that is slow to accept asks its
peers to wait, and the timeouts become module parameters.
%if 0%{?ofed:1}
It is for one kernel, with one build of MLNX_OFED or DOCA.
%else
It serves those kernels of one minor release that it fits.
%endif
Any other kernel keeps its own module.

%prep
%setup -q -n cmstorm-%{version}

%build

%install
cp -a "%{staged}/." %{buildroot}

%preun
[ "$1" != 0 ] || %{home}/select --remove

# Kernels, OFED and DOCA bring modules, or sources for DKMS.
%transfiletriggerin -- /lib/modules /usr/lib/modules %{?ofed:/usr/src}
cat >/dev/null
%{home}/select --quiet

%filetriggerpostun -- /lib/modules /usr/lib/modules %{?ofed:/usr/src}
cat >/dev/null
[ ! -x %{home}/select ] || %{home}/select %{?ofed:--aside}%{!?ofed:--quiet}

# A kernel runs weak-modules as its transaction ends, and only these triggers come after that.
%if 0%{?ofed:1}
%filetriggerin -- /lib/modules /usr/lib/modules
cat >/dev/null
%{home}/select --aside

%transfiletriggerpostun -- /lib/modules /usr/lib/modules /usr/src
[ ! -x %{home}/select ] || %{home}/select --quiet
%else
%posttrans
%{home}/select
%endif

%files
%license COPYING
%doc Documentation/infiniband/cm-install.rst Documentation/infiniband/cm-cluster.rst
%doc Documentation/infiniband/cm-mra.rst Documentation/infiniband/cm-timeouts.rst
%doc Documentation/infiniband/cm-build.rst Documentation/infiniband/cm-symptoms.rst
%doc Documentation/infiniband/connection_manager.rst
%config(noreplace) %{_sysconfdir}/modprobe.d/ib_cm.conf
%{_prefix}/lib/depmod.d/zzz-ib-cm.conf
%{home}
