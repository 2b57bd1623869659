# All traffic but DNS is refused, unless another policy allows it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: aviso-default
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: aviso }
  policyTypes: [Ingress, Egress]
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
---
# Pods may reach the ports of PostgreSQL and Kafka at any address. An overlay can narrow that to the servers' own.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: aviso-servers
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: aviso }
  policyTypes: [Egress]
  egress:
    - ports: [{ port: 5432 }, { port: 9092, endPort: 9096 }]
---
# The ingress controller cannot reach fan-out, whatever an Ingress says.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: aviso-public
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: aviso }
    matchExpressions: [{ key: app.kubernetes.io/component, operator: In, values: [subscriptions, history] }]
  policyTypes: [Ingress]
  ingress:
    - from: [{ namespaceSelector: { matchLabels: { aviso/ingress: 'true' } } }]
      ports: [{ port: 8080 }, { port: 50051 }]
---
# The provider's own programs publish, and use the rest of the API.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: aviso-platform
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: aviso }
    matchExpressions:
      [{ key: app.kubernetes.io/component, operator: In, values: [fanout, subscriptions, history] }]
  policyTypes: [Ingress]
  ingress:
    - from: [{ namespaceSelector: { matchLabels: { aviso/publisher: 'true' } } }]
      ports: [{ port: 8080 }, { port: 50051 }]
---
# Scrapes come in, and traces go out.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: aviso-monitoring
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: aviso }
  policyTypes: [Ingress, Egress]
  ingress:
    - from: [{ namespaceSelector: { matchLabels: { aviso/monitoring: 'true' } } }]
      ports: [{ port: 8080 }]
  egress:
    - to: [{ namespaceSelector: { matchLabels: { aviso/monitoring: 'true' } } }]
      ports: [{ port: 4318 }]
---
# Dispatchers may reach receivers, on any port of a public address. Add whatever AVISO_ALLOW_NETWORKS names.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: aviso-receivers
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: aviso }
    matchExpressions: [{ key: app.kubernetes.io/component, operator: In, values: [dispatcher] }]
  policyTypes: [Egress]
  egress:
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except:
              [10.0.0.0/8, 100.64.0.0/10, 168.63.129.16/32, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
        - ipBlock: { cidr: '2000::/3' }
---
# The other services may reach token issuers and an introspection endpoint at a public address, and history may reach its archive there.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: aviso-token-issuer
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: aviso }
    matchExpressions:
      [{ key: app.kubernetes.io/component, operator: In, values: [fanout, subscriptions, history] }]
  policyTypes: [Egress]
  egress:
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except:
              [10.0.0.0/8, 100.64.0.0/10, 168.63.129.16/32, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
        - ipBlock: { cidr: '2000::/3' }
      ports: [{ port: 443 }]
---
# History may hand mail to a server's submission ports, at any address.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: aviso-mail
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: aviso }
    matchExpressions: [{ key: app.kubernetes.io/component, operator: In, values: [history] }]
  policyTypes: [Egress]
  egress:
    - ports: [{ port: 465 }, { port: 587 }]
