apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      automountServiceAccountToken: false
      # The links of Services named aviso-* would be variables named AVISO_*.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: aviso
          image: aviso
          # The Job too, which exits if Kafka's password is missing, or a file that a variable names.
          envFrom:
            - configMapRef: { name: aviso }
            - secretRef: { name: aviso }
          volumeMounts: [{ name: files, mountPath: /etc/aviso/files, readOnly: true }]
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
      # Whatever a variable names: authorities, client certificates, profiles, a logo.
      volumes:
        - name: files
          secret: { secretName: aviso-files, optional: true }
