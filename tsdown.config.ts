import type { UserConfig } from 'tsdown'

// `lib/` runs inside DSH, whose 0.2 build embeds Node 24.
const HOST_TARGET = 'node24'
const ROWS = ['core', 'monitor', 'supervisor', 'timer', 'tmon', 'watch', 'webhook']

const common = {
  outDir: 'lib',
  dts: false,
  hash: false,
  fixedExtension: false,
  clean: true,
  logLevel: 'warn',
  checks: { legacyCjs: false },
} as const

export const rowsConfig = {
  ...common,
  entry: Object.fromEntries(ROWS.map((row) => [row, `src/plugin/rows/${row}/index.ts`])),
  target: HOST_TARGET,
  outputOptions: { comments: false, codeSplitting: { groups: [{ name: 'shared', minShareCount: 2 }] } },
} satisfies UserConfig

export const scriptConfigs: Array<UserConfig> = [
  { ...common, entry: ['src/services/monitor/matcher-child.cts'], format: 'cjs', target: HOST_TARGET },
  {
    ...common,
    entry: { client: 'src/plugin/client/index.tsx' },
    format: 'cjs',
    inputOptions: { platform: 'browser' },
    target: 'es2022',
    minify: true,
    deps: { neverBundle: [/^react(-dom)?(\/|$)/, /^@deepseek-ai\//] },
    // DSH loads a browser half as one classic script that registers a CommonJS factory.
    outputOptions: {
      entryFileNames: '[name].cjs',
      postBanner:
        'window.__ModuleLoader__.load({id:"dsh-longrun",factory(require){var module={exports:{}},exports=module.exports;',
      postFooter: 'return module.exports}});',
    },
  },
]

export default [rowsConfig, ...scriptConfigs]
