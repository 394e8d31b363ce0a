groups:
  - name: etcd-hook
    rules:
      # Each replica exports a cluster for 90 s after it last synced it, so the rules ask for all of them to agree.
      - alert: EtcdNoQuorum
        expr: |
          max by (cluster_namespace, etcd_cluster) (etcdhook_condition{type="Available"}) == 0
            and max by (cluster_namespace, etcd_cluster) (etcdhook_desired_members) > 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.cluster_namespace }}/{{ $labels.etcd_cluster }} is not available. Its Available condition says what to do."
      - alert: EtcdNoLeader
        expr: max by (cluster_namespace, etcd_cluster) (etcd_server_has_leader{etcd_cluster!=""}) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "No member of {{ $labels.cluster_namespace }}/{{ $labels.etcd_cluster }} has a leader. See its Pods, and the network between them."
      - alert: EtcdDegraded
        expr: min by (cluster_namespace, etcd_cluster) (etcdhook_condition{type="Degraded"}) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.cluster_namespace }}/{{ $labels.etcd_cluster }} is degraded. Its Degraded condition says what to do."
      - alert: EtcdNearQuota
        expr: max by (cluster_namespace, etcd_cluster) (etcd_mvcc_db_total_size_in_bytes{etcd_cluster!=""} / etcd_server_quota_backend_bytes) > 0.8
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.cluster_namespace }}/{{ $labels.etcd_cluster }} uses over 80% of its quota. Delete keys, or raise options.quotaBackendBytes."
      - alert: EtcdBackupStale
        expr: |
          time() > max by (cluster_namespace, etcd_cluster) (etcdhook_backup_overdue_timestamp_seconds)
            and max by (cluster_namespace, etcd_cluster) (etcdhook_desired_members) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.cluster_namespace }}/{{ $labels.etcd_cluster }} has missed a whole period of its schedule. Its BackupSucceeding condition says why."
      - alert: EtcdBackupFailing
        expr: max by (cluster_namespace, etcd_cluster) (etcdhook_condition{type="BackupSucceeding"}) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A snapshot of {{ $labels.cluster_namespace }}/{{ $labels.etcd_cluster }} has failed, or its archive has fallen behind. Its BackupSucceeding condition says why."
      - alert: EtcdCertificateExpiring
        expr: max by (cluster_namespace, etcd_cluster, secret) (etcdhook_certificate_expiry_timestamp_seconds) - time() < 14 * 86400
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The certificate in {{ $labels.cluster_namespace }}/{{ $labels.etcd_cluster }}-{{ $labels.secret }} expires within 14 days. Renew its source, or rotate the CA."
      - alert: EtcdMetadataNotApplied
        expr: max by (cluster_namespace, etcd_cluster) (etcdhook_condition{type="MetadataApplied"}) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Labels or annotations of {{ $labels.cluster_namespace }}/{{ $labels.etcd_cluster }} have not landed. Its MetadataApplied condition names them."
      - alert: EtcdAccessNotApplied
        expr: max by (cluster_namespace, etcd_cluster) (etcdhook_condition{type="AccessApplied"}) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The users of {{ $labels.cluster_namespace }}/{{ $labels.etcd_cluster }} are not as declared. Its AccessApplied condition says why."
      # Every other rule that reads the hook's metrics falls silent when nothing syncs.
      - alert: EtcdNotSynced
        expr: |
          count by (cluster_namespace, etcd_cluster) (etcd_server_has_leader{etcd_cluster!=""})
            unless count by (cluster_namespace, etcd_cluster) (etcdhook_last_sync_timestamp_seconds)
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.cluster_namespace }}/{{ $labels.etcd_cluster }} is not being synced, so its status is old and nothing is healed. See the Pods of Metacontroller and of the hook."
      - alert: EtcdHookErrors
        expr: sum by (hook, code) (rate(etcdhook_requests_total{code!="200"}[10m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The hook keeps answering {{ $labels.code }} on /{{ $labels.hook }}. See its log, and the SyncError events."
