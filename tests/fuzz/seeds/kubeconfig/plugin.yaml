apiVersion: v1
kind: Config
current-context: a
contexts:
- {name: a, context: {cluster: a, user: a, namespace: "*.a.test:443,192.0.2.0/24,[::2]:1"}}
clusters:
- name: a
  cluster:
    server: https://a.test:6443/k8s/
    tls-server-name: b.test
    proxy-url: socks5://u:p@c.test
    certificate-authority-data: LS0tLS1CRUdJTiBYLS0tLS1FTkQg
    disable-compression: true
    extensions: [{name: client.authentication.k8s.io/exec, extension: {n: 1}}]
users:
- name: a
  user:
    exec:
      apiVersion: client.authentication.k8s.io/v1
      command: ./login
      args: [get]
      env: [{name: A, value: b}]
      interactiveMode: Never
      provideClusterInfo: true
      installHint: hint
