- insert:
    - id: srelay
      name: '@srelay/dsh'
