contexts:
- {name: a, context: &c {cluster: a, user: a, namespace: "192.0.2.0/24"}}
- {name: b, context: {<<: *c, user: b}}
- {name: c, context: {<<: *c, user: c}}
clusters:
- {name: a, cluster: {server: "https://u:p@192.0.2.1", insecure-skip-tls-verify: yes}}
users:
- {name: a, user: {token: t, tokenFile: ../t, as: x, as-uid: "1", as-groups: [g], as-user-extra: {a/b: [v]}}}
- {name: b, user: {auth-provider: {name: oidc, config: {id-token: t}}}}
- {name: c, user: {client-certificate: c, client-key-data: LS0tLS1CRUdJTiBYLS0tLS1FTkQg, username: u, password: p}}
