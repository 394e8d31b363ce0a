# kubectl -n argocd patch configmap argocd-cm --patch-file deploy/argocd-health.yaml
data:
  resource.customizations.health.etcdhook.io_EtcdCluster: |
    local conditions = {}
    for _, condition in ipairs(obj.status and obj.status.conditions or {}) do
      if condition.observedGeneration == obj.metadata.generation then
        conditions[condition.type] = condition
      end
    end
    local progressing, degraded = conditions.Progressing, conditions.Degraded
    if not progressing then
      return {status = "Progressing", message = "Waiting for the hook."}
    end
    if progressing.reason == "ProgressDeadlineExceeded" then
      return {status = "Degraded", message = progressing.message}
    end
    if conditions.MetadataApplied.reason == "KeysRefused" then
      return {status = "Degraded", message = conditions.MetadataApplied.message}
    end
    -- A member is down in every roll, so Degraded counts only once the hook has nothing left to try.
    if progressing.status == "True" then
      return {status = "Progressing", message = progressing.message}
    end
    if degraded.status == "True" then
      return {status = "Degraded", message = degraded.message}
    end
    if progressing.reason == "Paused" or progressing.reason == "Parked" then
      return {status = "Suspended", message = progressing.message}
    end
    for _, condition in ipairs({conditions.Available, conditions.MetadataApplied, conditions.AccessApplied}) do
      if condition.status ~= "True" then
        return {status = "Progressing", message = condition.message}
      end
    end
    return {status = "Healthy", message = progressing.message}
  resource.customizations.health.etcdhook.io_EtcdSnapshot: |
    local status = obj.status or {}
    local message = status.conditions and status.conditions[1].message or "Waiting for the hook."
    return {status = ({Complete = "Healthy", Failed = "Degraded"})[status.phase or ""] or "Progressing", message = message}
