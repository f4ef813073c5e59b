allowBuilds:
  '@deepseek-ai/dsh-subprocess-local': true
  koffi: true
  node-pty: true
  '@google/genai': false
  protobufjs: false
# With the newest versions in their ranges, this DSH cannot find its HMR service and crashes at boot.
overrides:
  '@deepseek-ai/cordis-plugin-hmr': 1.0.17
  '@deepseek-ai/cordis-plugin-loader': 1.0.3
