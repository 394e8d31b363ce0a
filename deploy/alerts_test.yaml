# Run by make check-chart.
rule_files: [chart/files/alerts.yaml]
tests:
  - name: EtcdNoQuorum, a parked cluster, and one that only a stale replica calls down, are quiet
    interval: 1m
    input_series:
      - {series: 'etcdhook_condition{cluster_namespace="a",etcd_cluster="bad",type="Available"}', values: 0+0x30}
      - {series: 'etcdhook_desired_members{cluster_namespace="a",etcd_cluster="bad"}', values: 3+0x30}
      - {series: 'etcdhook_condition{cluster_namespace="a",etcd_cluster="parked",type="Available"}', values: 0+0x30}
      - {series: 'etcdhook_desired_members{cluster_namespace="a",etcd_cluster="parked"}', values: 0+0x30}
      - {series: 'etcdhook_condition{cluster_namespace="a",etcd_cluster="good",type="Available",pod="1"}', values: 0+0x30}
      - {series: 'etcdhook_condition{cluster_namespace="a",etcd_cluster="good",type="Available",pod="2"}', values: 1+0x30}
      - {series: 'etcdhook_desired_members{cluster_namespace="a",etcd_cluster="good"}', values: 3+0x30}
    alert_rule_test:
      - alertname: EtcdNoQuorum
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, cluster_namespace: a, etcd_cluster: bad}
            exp_annotations: {summary: "a/bad is not available. Its Available condition says what to do."}
  - name: EtcdNoLeader, one member that is cut off is not enough
    interval: 1m
    input_series:
      - {series: 'etcd_server_has_leader{cluster_namespace="a",etcd_cluster="bad"}', values: 0+0x30}
      - {series: 'etcd_server_has_leader{cluster_namespace="a",etcd_cluster="good",pod="1"}', values: 0+0x30}
      - {series: 'etcd_server_has_leader{cluster_namespace="a",etcd_cluster="good",pod="2"}', values: 1+0x30}
    alert_rule_test:
      - alertname: EtcdNoLeader
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, cluster_namespace: a, etcd_cluster: bad}
            exp_annotations: {summary: "No member of a/bad has a leader. See its Pods, and the network between them."}
  - name: EtcdDegraded, a roll is over too soon
    interval: 1m
    input_series:
      - {series: 'etcdhook_condition{cluster_namespace="a",etcd_cluster="bad",type="Degraded"}', values: 1+0x30}
      - {series: 'etcdhook_condition{cluster_namespace="a",etcd_cluster="good",type="Degraded"}', values: 0+0x17 1+0x10}
    alert_rule_test:
      - alertname: EtcdDegraded
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, cluster_namespace: a, etcd_cluster: bad}
            exp_annotations: {summary: "a/bad is degraded. Its Degraded condition says what to do."}
  - name: EtcdNearQuota, 79% is quiet
    interval: 1m
    input_series:
      - {series: 'etcd_mvcc_db_total_size_in_bytes{cluster_namespace="a",etcd_cluster="bad"}', values: 81+0x30}
      - {series: 'etcd_server_quota_backend_bytes{cluster_namespace="a",etcd_cluster="bad"}', values: 100+0x30}
      - {series: 'etcd_mvcc_db_total_size_in_bytes{cluster_namespace="a",etcd_cluster="good"}', values: 79+0x30}
      - {series: 'etcd_server_quota_backend_bytes{cluster_namespace="a",etcd_cluster="good"}', values: 100+0x30}
    alert_rule_test:
      - alertname: EtcdNearQuota
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, cluster_namespace: a, etcd_cluster: bad}
            exp_annotations: {summary: "a/bad uses over 80% of its quota. Delete keys, or raise options.quotaBackendBytes."}
  - name: EtcdBackupStale, a parked cluster takes no snapshots
    interval: 1m
    input_series:
      - {series: 'etcdhook_backup_overdue_timestamp_seconds{cluster_namespace="a",etcd_cluster="bad"}', values: 600+0x30}
      - {series: 'etcdhook_desired_members{cluster_namespace="a",etcd_cluster="bad"}', values: 3+0x30}
      - {series: 'etcdhook_backup_overdue_timestamp_seconds{cluster_namespace="a",etcd_cluster="parked"}', values: 600+0x30}
      - {series: 'etcdhook_desired_members{cluster_namespace="a",etcd_cluster="parked"}', values: 0+0x30}
      - {series: 'etcdhook_backup_overdue_timestamp_seconds{cluster_namespace="a",etcd_cluster="good"}', values: 7200+0x30}
      - {series: 'etcdhook_desired_members{cluster_namespace="a",etcd_cluster="good"}', values: 3+0x30}
    alert_rule_test:
      - alertname: EtcdBackupStale
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, cluster_namespace: a, etcd_cluster: bad}
            exp_annotations: {summary: "a/bad has missed a whole period of its schedule. Its BackupSucceeding condition says why."}
  - name: EtcdCertificateExpiring, only the one that is near
    interval: 1m
    input_series:
      - {series: 'etcdhook_certificate_expiry_timestamp_seconds{cluster_namespace="a",etcd_cluster="bad",secret="peer-keys"}', values: 864000+0x30}
      - {series: 'etcdhook_certificate_expiry_timestamp_seconds{cluster_namespace="a",etcd_cluster="bad",secret="ca"}', values: 8640000+0x30}
    alert_rule_test:
      - alertname: EtcdCertificateExpiring
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, cluster_namespace: a, etcd_cluster: bad, secret: peer-keys}
            exp_annotations: {summary: "The certificate in a/bad-peer-keys expires within 14 days. Renew its source, or rotate the CA."}
  - name: EtcdMetadataNotApplied, an edit that lands is quiet
    interval: 1m
    input_series:
      - {series: 'etcdhook_condition{cluster_namespace="a",etcd_cluster="bad",type="MetadataApplied"}', values: 0+0x30}
      - {series: 'etcdhook_condition{cluster_namespace="a",etcd_cluster="good",type="MetadataApplied"}', values: 1+0x13 0 1+0x10}
    alert_rule_test:
      - alertname: EtcdMetadataNotApplied
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, cluster_namespace: a, etcd_cluster: bad}
            exp_annotations: {summary: "Labels or annotations of a/bad have not landed. Its MetadataApplied condition names them."}
  - name: EtcdAccessNotApplied, an edit that lands is quiet
    interval: 1m
    input_series:
      - {series: 'etcdhook_condition{cluster_namespace="a",etcd_cluster="bad",type="AccessApplied"}', values: 0+0x30}
      - {series: 'etcdhook_condition{cluster_namespace="a",etcd_cluster="good",type="AccessApplied"}', values: 1+0x13 0 1+0x10}
    alert_rule_test:
      - alertname: EtcdAccessNotApplied
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, cluster_namespace: a, etcd_cluster: bad}
            exp_annotations: {summary: "The users of a/bad are not as declared. Its AccessApplied condition says why."}
  - name: EtcdBackupFailing, a short outage of the store is quiet
    interval: 1m
    input_series:
      - {series: 'etcdhook_condition{cluster_namespace="a",etcd_cluster="bad",type="BackupSucceeding"}', values: 0+0x30}
      - {series: 'etcdhook_condition{cluster_namespace="a",etcd_cluster="good",type="BackupSucceeding"}', values: 1+0x13 0 0 1+0x10}
    alert_rule_test:
      - alertname: EtcdBackupFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, cluster_namespace: a, etcd_cluster: bad}
            exp_annotations: {summary: "A snapshot of a/bad has failed, or its archive has fallen behind. Its BackupSucceeding condition says why."}
  - name: EtcdHookErrors, one error is quiet
    interval: 1m
    input_series:
      - {series: 'etcdhook_requests_total{hook="sync",code="500"}', values: 0+1x30}
      - {series: 'etcdhook_requests_total{hook="sync",code="429"}', values: 0+0x5 1+0x25}
      - {series: 'etcdhook_requests_total{hook="sync",code="200"}', values: 0+9x30}
    alert_rule_test:
      - alertname: EtcdHookErrors
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, hook: sync, code: "500"}
            exp_annotations: {summary: "The hook keeps answering 500 on /sync. See its log, and the SyncError events."}
  - name: EtcdNotSynced, one replica of the hook is enough
    interval: 1m
    input_series:
      - {series: 'etcd_server_has_leader{cluster_namespace="a",etcd_cluster="bad"}', values: 1+0x30}
      - {series: 'etcdhook_last_sync_timestamp_seconds{cluster_namespace="a",etcd_cluster="bad"}', values: 0 60 stale}
      - {series: 'etcd_server_has_leader{cluster_namespace="a",etcd_cluster="good"}', values: 1+0x30}
      - {series: 'etcdhook_last_sync_timestamp_seconds{cluster_namespace="a",etcd_cluster="good",pod="1"}', values: 0+60x30}
    alert_rule_test:
      - alertname: EtcdNotSynced
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, cluster_namespace: a, etcd_cluster: bad}
            exp_annotations: {summary: "a/bad is not being synced, so its status is old and nothing is healed. See the Pods of Metacontroller and of the hook."}
