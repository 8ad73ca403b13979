dataset_name: shop
graph:
  nodes:
  - type: item
    num: 2
  - type: user
    num: 3
  edges:
  - type: "user:buys:item"
    format: numpy
    path: edges-8.npy
  feature_data:
  - domain: edge
    type: "user:buys:item"
    name: weight
    format: numpy
    path: edge-weight-9.npy
feature_data:
- domain: node
  type: item
  name: feat
  format: numpy
  path: node-feature-1.npy
tasks:
- name: item_classification
  num_classes: 2
  class_names:
  - book
  - toy
  train_set:
  - type: item
    data:
    - name: seeds
      format: numpy
      path: training-seeds-2.npy
    - name: labels
      format: numpy
      path: training-labels-3.npy
  test_set:
  - type: item
    data:
    - name: seeds
      format: numpy
      path: test-seeds-4.npy
    - name: labels
      format: numpy
      path: test-labels-5.npy
node_ids:
  version: 1
  types:
  - type: item
    numbers: ids-0.npy
  - type: user
    ends: id-ends-6.npy
    text: id-text-7.npy
