---
mode:            latency
key:
  instructions:
    - 'NOOP'
  config:          ''
  register_initial_values: []
  memory_values:
    t:
      size:            4096
      value:           '00FF'
  memory_mappings:
    - { address: 65536, memory_value: 't' }
cpu_name:        icelake-server
llvm_triple:     x86_64-unknown-linux-gnu
min_instructions: 10000
measurements:    []
error:           actual measurements skipped.
info:            ''
assembled_snippet: ''
...
