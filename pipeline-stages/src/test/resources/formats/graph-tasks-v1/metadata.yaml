dataset_name: graph-tasks-v1
graph:
  nodes:
  - num: 3
  edges:
  - format: numpy
    path: edges-5.npy
feature_data:
- domain: node
  name: graph_id
  format: numpy
  path: node-feature-1.npy
node_ids:
  version: 1
  types:
  - numbers: ids-0.npy
graph_tasks:
  version: 1
  tasks:
  - name: graph_classification
    num_classes: 2
    class_names:
    - "-1"
    - "1"
    train_set:
    - data:
      - name: seeds
        format: numpy
        path: training-seeds-2.npy
      - name: labels
        format: numpy
        path: training-labels-3.npy
      - name: nodes
        format: numpy
        path: training-nodes-4.npy
# graphflux mark 1: 152 e8cb7309 ids-0.npy
# graphflux mark 1: 140 5b6f00 node-feature-1.npy
# graphflux mark 1: 136 bd56aad2 training-seeds-2.npy
# graphflux mark 1: 144 387944b4 training-labels-3.npy
# graphflux mark 1: 144 805d6f38 training-nodes-4.npy
# graphflux mark 1: 136 ed1da12f edges-5.npy
# graphflux mark 1: 933 6d63c9c1
