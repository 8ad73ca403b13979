dataset_name: payments
graph:
  nodes:
  - num: 2
  edges:
  - format: numpy
    path: edges-0.npy
  feature_data:
  - domain: edge
    name: timestamp
    format: numpy
    path: edge-feature-1.npy
stream:
  version: 1
  updates: 2
  latest_time: 20
  expired_before: 10
  logs:
  - name: payments-0
    offset: 8
# graphflux mark 1: 136 796476b0 edges-0.npy
# graphflux mark 1: 136 1f7f60ea edge-feature-1.npy
# graphflux mark 1: 412 771e4715
