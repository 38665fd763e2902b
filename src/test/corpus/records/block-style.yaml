---
mode: latency
key:
  instructions:
  - IMUL64rr RSI RSI RDI
  config: ''
  register_initial_values: []
cpu_name: znver3
llvm_triple: x86_64-unknown-linux-gnu
measurements:
- key: latency
  value: 3.0044
  per_snippet_value: 3.0044
error: ''
info: ''
assembled_snippet: 480FAFF7
...
