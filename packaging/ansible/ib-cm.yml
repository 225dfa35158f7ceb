# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Installs the module's package on a share of the nodes, or removes it. It reboots none: a
# node runs what it has until its next boot.
#
#   ansible-playbook -i nodes ib-cm.yml -e share=10 -e '{"packages": ["/abs/ib-cm-dkms.deb"]}'
#   ansible-playbook -i nodes ib-cm.yml -e share=10 -e state=absent
#
# The share is the first of the nodes by name, so a larger one includes a smaller. Nodes
# that cannot be reached are left out, and listed at the end.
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

    - name: Try each of its nodes
      ansible.builtin.ping:
      register: reply
      ignore_unreachable: true
      ignore_errors: true
      when: "'ib_cm_share' in group_names"

    - name: Sort them
      ansible.builtin.group_by:
        key: "ib_cm_{{ state | default('present') if reply.ping is defined else 'left_out' }}"
      changed_when: false
      when: "'ib_cm_share' in group_names"

# One node goes first, and a failure stops the rest.
- name: Install the module
  hosts: ib_cm_present
  order: sorted
  serial: [1, 50]
  any_errors_fatal: true
  become: true
  vars:
    debian: "{{ ansible_facts.os_family == 'Debian' }}"
    release: "{{ kernel | default(ansible_facts.kernel) }}"
    copies: /var/cache/ib-cm
    files: "{{ packages | map('basename') | map('regex_replace', '^', copies + '/') | list }}"
  tasks:
    - name: Look for DOCA or MLNX_OFED
      ansible.builtin.stat:
        path: "{{ item }}"
      loop: [/sys/module/mlx_compat, /usr/src/ofa_kernel]
      register: ofed

    - name: Refuse a node that has it, unless the package is for that
      ansible.builtin.fail:
        msg: This node has DOCA or MLNX_OFED. Use the package of "make ofed-deb" or "make ofed-rpm".
      when:
        - ofed.results | selectattr('stat.exists') | list | length > 0
        - files | select('search', 'ib-cm-ofed') | list | length == 0

    - name: Copy the packages
      ansible.builtin.copy:
        src: "{{ item }}"
        dest: "{{ copies }}/"
        mode: "0644"
      loop: "{{ packages }}"

    # The version of a package for OFED says which build it is for, not which is newer.
    - name: Install them with apt
      ansible.builtin.apt:
        deb: "{{ item }}"
        install_recommends: false
        allow_downgrade: true
      loop: "{{ files }}"
      when: debian | bool
      notify: Rebuild the initramfs

    # Our RPMs are not signed. They rebuild the initramfs themselves.
    - name: Install them with dnf
      ansible.builtin.dnf:
        name: "{{ files }}"
        disable_gpg_check: true
        allow_downgrade: true
      when: not debian | bool

    - name: Ask which module the next boot loads
      ansible.builtin.command:
        argv: [modinfo, -k, "{{ release }}", -F, parm, ib_cm]
      register: next
      changed_when: false
      failed_when: false

    - name: Stop if that is the stock one
      when: not ansible_check_mode and 'auto_mra' not in next.stdout
      block:
        - name: Ask why
          ansible.builtin.command:
            argv: [cat, "/var/lib/ib-cm/refused/{{ release }}"]
          register: reason
          changed_when: false
          failed_when: false

        - name: Stop
          ansible.builtin.fail:
            msg: "No module was built or taken for {{ release }}: {{ reason.stdout or 'see cm-install.rst' }}"

  handlers: &handlers
    # A diskless node has none.
    - name: Rebuild the initramfs
      ansible.builtin.command:
        cmd: update-initramfs -u -k all
        removes: /usr/sbin/update-initramfs

# A failure on one node does not stop a roll-back.
- name: Remove the module
  hosts: ib_cm_absent
  order: sorted
  become: true
  tasks:
    - name: Remove with apt
      ansible.builtin.apt:
        name: [ib-cm-dkms, ib-cm-ofed]
        state: absent
        purge: true
      when: ansible_facts.os_family == 'Debian'
      notify: Rebuild the initramfs

    - name: Remove with dnf
      ansible.builtin.dnf:
        name: [kmod-ib-cm, kmod-ib-cm-ofed, ib-cm-dkms]
        state: absent
      when: ansible_facts.os_family != 'Debian'

  handlers: *handlers

- name: List the nodes that were left out
  hosts: ib_cm_left_out
  gather_facts: false
  tasks:
    - name: Run this again for them
      ansible.builtin.debug:
        msg: "Left out, as they cannot be reached: {{ ansible_play_hosts_all | sort | join(',') }}"
      run_once: true
