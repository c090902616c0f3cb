# A Service gets its name from an annotation. In a cluster, the load balancer fills in the status.
apiVersion: v1
kind: Service
metadata:
  name: db
  namespace: default
  annotations:
    external-dns.kubernetes.io/hostname: db.example.com
spec:
  type: LoadBalancer
  ports:
    - port: 5432
status:
  loadBalancer:
    ingress:
      - ip: 192.0.2.20
