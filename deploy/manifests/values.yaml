# The values from which "make manifests" renders the two folders beside this file. What differs
# between clusters comes from a ConfigMap, and the Pods do not start until it has both keys.
txtOwnerId: $(EXTERNAL_DNS_TXT_OWNER_ID)
provider:
  name: $(EXTERNAL_DNS_PROVIDER)
# No --source is passed, so that the ConfigMap can set it.
sources: []
env:
  - name: EXTERNAL_DNS_TXT_OWNER_ID
    valueFrom:
      configMapKeyRef: {name: hostmaster, key: EXTERNAL_DNS_TXT_OWNER_ID}
  - name: EXTERNAL_DNS_PROVIDER
    valueFrom:
      configMapKeyRef: {name: hostmaster, key: EXTERNAL_DNS_PROVIDER}
envFrom:
  - configMapRef: {name: hostmaster}
  - secretRef: {name: hostmaster, optional: true}
extraVolumes:
  - name: credentials
    secret: {secretName: hostmaster-files, optional: true}
extraVolumeMounts:
  - {name: credentials, mountPath: /etc/kubernetes, readOnly: true}
