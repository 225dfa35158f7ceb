# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Alerts on the metrics of cmstat-export. The kernel counts a sent message only when its last
# try ends, so for up to two minutes a victim can look like a culprit: hence each "for".
groups:
  - name: ib_cm
    rules:
      - record: instance:ib_cm_finding_blame:sum
        expr: sum by (instance) (ib_cm_finding_blame{kind="finding"})

      # One host's counters can leave its role unclear. It is then a culprit if it stands out.
      - record: instance_id:ib_cm_culprit:count
        expr: |
          sum by (instance, id) (ib_cm_finding{kind="finding", role="culprit"})
          or (
            sum by (instance, id) (ib_cm_finding{kind="finding", role="unclear"})
            and on (instance) (
              instance:ib_cm_finding_blame:sum
                >= 0.1 * scalar(max(instance:ib_cm_finding_blame:sum))
                > 4 * scalar(sum(instance:ib_cm_finding_blame:sum) / count(ib_cm_check_status))
            )
          )

      - alert: CmCulprit
        expr: instance_id:ib_cm_culprit:count
        for: 3m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.instance }} delays or loses RDMA connections ({{ $labels.id }})'
          description: Run "cmstat check" there, or "cmstat fleet" on the job's snapshots.

      - alert: CmVictimsWithoutCulprit
        expr: |
          count(count by (instance) (ib_cm_finding{kind="finding", role=~"victim|unclear"}))
          unless on () instance_id:ib_cm_culprit:count
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: '{{ $value }} hosts have trouble with RDMA connections, and none shows the cause'
          description: Look for a host that is down, and run "cmstat fleet" on the job's snapshots.

      # The second half is for a node that has lost the package too, as with a new image.
      - alert: CmBackOnStock
        expr: |
          group by (instance) (
            ib_cm_finding{id="module-not-loaded"}
            or (ib_cm_patched == 0 and max_over_time(ib_cm_patched[1d]) == 1)
          )
          unless on (instance) ib_cm_loaded == 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.instance }} does not use the patched ib_cm'
          description: Run "cmstat check" there. After a roll-back, this ends by itself within a day.

      - alert: CmMissing
        expr: ib_cm_loaded == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.instance }} has no ib_cm, so no RDMA connection can be made'
          description: Run "cmstat check" there.

      # A node that is down is left to the site's own alerts.
      - alert: CmExporterSilent
        expr: |
          group by (instance) (
            (max_over_time(ib_cm_check_status[1d]) unless ib_cm_check_status)
            or time() - node_textfile_mtime_seconds{file=~"(.*/)?ib_cm.prom"} > 300
          )
          unless on (instance) up == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.instance }} no longer reports on ib_cm'
          description: Run "systemctl status cmstat-export.timer cmstat-export" there.

      - alert: CmSetup
        expr: count by (id) (ib_cm_finding{id=~"module-not-loaded|bad-option|ofed-option"})
        for: 15m
        labels:
          severity: info
        annotations:
          summary: 'ib_cm is not set up as intended on {{ $value }} hosts ({{ $labels.id }})'
          description: Run "cmstat check" on one of them.
