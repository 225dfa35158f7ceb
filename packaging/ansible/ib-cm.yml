# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Installs the module's package on a share of the nodes, or removes it. It reboots none: a
# node runs what it has until its next boot.
#
#   ansible-playbook -i nodes ib-cm.yml -e share=10 -e '{"packages": ["/abs/ib-cm-dkms.deb"]}'
#   ansible-playbook -i nodes ib-cm.yml -e share=10 -e state=absent
#
# The share is the first of the nodes by name, so a larger one includes a smaller. Use it on
# compute nodes first, and on storage servers last: see cm-cluster.rst.
- name: Choose the nodes
  hosts: "{{ nodes | default('all') }}"
  gather_facts: false
  tasks:
    - name: Check the variables
      ansible.builtin.assert:
        that:
          - share is defined and share | int > 0 and share | int <= 100
          - state | default('present') in ['present', 'absent']
          - state | default('present') == 'absent' or packages | default([]) | length > 0
        fail_msg: Give share (1 to 100), and either packages (a list of files) or state=absent.
        quiet: true
      run_once: true

    - name: Take the share
      ansible.builtin.group_by:
        key: ib_cm_share
      changed_when: false
      when: >-
        (ansible_play_hosts_all | sort).index(inventory_hostname) * 100
        < ansible_play_hosts_all | length * share | int

# One node goes first, and a failure stops the rest.
- name: Change the module
  hosts: ib_cm_share
  order: sorted
  serial: [1, 50]
  any_errors_fatal: true
  become: true
  vars:
    installing: "{{ state | default('present') == 'present' }}"
    debian: "{{ ansible_facts.os_family == 'Debian' }}"
    release: "{{ kernel | default(ansible_facts.kernel) }}"
    copies: /var/cache/ib-cm
    files: "{{ packages | map('basename') | map('regex_replace', '^', copies + '/') | list }}"
  tasks:
    - name: Install
      when: installing | bool
      block:
        - name: Look for DOCA or MLNX_OFED
          ansible.builtin.stat:
            path: "{{ item }}"
          loop: [/sys/module/mlx_compat, /usr/src/ofa_kernel]
          register: ofed

        - name: Refuse a node that has it
          ansible.builtin.fail:
            msg: The packages do not fit DOCA or MLNX_OFED. Use "make install-ofed"; see cm-install.rst.
          when: ofed.results | selectattr('stat.exists') | list | length > 0

        - name: Copy the packages
          ansible.builtin.copy:
            src: "{{ item }}"
            dest: "{{ copies }}/"
            mode: "0644"
          loop: "{{ packages }}"

        - name: Install them with apt
          ansible.builtin.apt:
            deb: "{{ item }}"
            install_recommends: false
          loop: "{{ files }}"
          when: debian | bool
          notify: Rebuild the initramfs

        # Our RPMs are not signed. They rebuild the initramfs themselves.
        - name: Install them with dnf
          ansible.builtin.dnf:
            name: "{{ files }}"
            disable_gpg_check: true
          when: not debian | bool

        - name: Ask which module the next boot loads
          ansible.builtin.command:
            argv: [modinfo, -k, "{{ release }}", -F, parm, ib_cm]
          register: next
          changed_when: false
          failed_when: false

        - name: Stop if that is the stock one
          ansible.builtin.fail:
            msg: No module was built for {{ release }}. It needs that kernel's headers and source; see cm-install.rst.
          when: not ansible_check_mode and 'auto_mra' not in next.stdout

    - name: Remove with apt
      ansible.builtin.apt:
        name: ib-cm-dkms
        state: absent
        purge: true
      when: not installing | bool and debian | bool
      notify: Rebuild the initramfs

    - name: Remove with dnf
      ansible.builtin.dnf:
        name: [kmod-ib-cm, ib-cm-dkms]
        state: absent
      when: not installing | bool and not debian | bool

  handlers:
    # A diskless node has none.
    - name: Rebuild the initramfs
      ansible.builtin.command:
        cmd: update-initramfs -u -k all
        removes: /usr/sbin/update-initramfs
