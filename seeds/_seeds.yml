version: 2

seeds:
  - name: uplift_ipc_example
    description: The worked example of Proença and Moraes (2023). Its incremental profit per conversion is 4.
    config:
      enabled: "{{ project_name == 'uplift' }}"
