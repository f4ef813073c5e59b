import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import * as Effect from 'effect/Effect'
import { describe, expect, it } from 'vitest'
import { parse } from 'yaml'
import { ROOT } from '../../demo/driver/dsh-process.ts'
import { readProviders } from '../../src/domain/watch/provider.ts'
import { resolveSettings, WatchConfig } from '../../src/domain/watch/settings.ts'
import { TaskQuery } from '../../src/domain/task/query.ts'
import { createDecoder } from '../../src/plugin/cordis/decode.ts'
import { MonitorConfig } from '../../src/plugin/rows/monitor/config.ts'
import { jobMonitor } from '../../src/plugin/rows/monitor/tool.ts'
import { TmonConfig } from '../../src/plugin/rows/tmon/layer.ts'
import { SupervisorConfig } from '../../src/plugin/rows/supervisor/config.ts'
import { WebhookConfig } from '../../src/plugin/rows/webhook/config.ts'
import { WaitArguments } from '../../src/domain/task/wait.ts'
import { jobWatch } from '../../src/plugin/rows/watch/tool.ts'

const readPage = (path) => readFileSync(join(ROOT, path), 'utf8')
const decodeExample = (schema, input) => Effect.runSync(createDecoder(schema, 'example')(input))

const DOCS = readdirSync(join(ROOT, 'docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []))
const READMES = ['README.md', 'README.zh.md']
const CONFIGS = {
  'longrun-monitor': MonitorConfig,
  'job-watch': WatchConfig,
  'longrun-supervisor': SupervisorConfig,
  'longrun-tmon': TmonConfig,
  'longrun-webhook': WebhookConfig,
}
const LANGUAGE_SUFFIXES = ['', '.zh']

const parseCodeBlocks = (text, language) =>
  [...text.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs'))].map(([, block]) =>
    parse(block, { logLevel: 'error' }),
  )
const readSection = (page, heading) => readPage(page).split(`\n## ${heading}\n`)[1].split('\n## ')[0]

/** The first two cells of each row of a section's first table. */
const parseTable = (text) =>
  Object.fromEntries(
    [...text.match(/(^\|.*\n)+/m)[0].matchAll(/^\| `(\w+)` \|(.*?)\|/gm)].map(([, key, cell]) => [key, cell.trim()]),
  )
const listKeys = (record) => Object.keys(record).toSorted()

describe('the manual', () => {
  const rows = DOCS.flatMap((page) => parseCodeBlocks(readPage(page), 'yaml').flat())

  it('has config examples that the rows accept', () => {
    const ourIds = parse(readPage('cordis.patch.yml'))[0].insert.map(({ id }) => id)
    expect(rows.map(({ id }) => id)).toEqual(expect.arrayContaining(Object.keys(CONFIGS)))
    for (const { id, config } of rows) {
      expect(ourIds).toContain(id)
      if (config) expect(readProviders(decodeExample(CONFIGS[id], config).providers ?? []).faults).toEqual([])
    }
  })

  describe.each(LANGUAGE_SUFFIXES)('the reference pages%s', (suffix) => {
    it.each(Object.entries(CONFIGS))('lists every key of %s, with its default', (id, schema) => {
      const table = parseTable(readSection(`docs/config${suffix}.md`, id))
      expect(listKeys(table)).toEqual(listKeys(schema.fields))
      const stated = Object.fromEntries(
        Object.entries(table).flatMap(([key, cell]) => (cell ? [[key, parse(cell.replaceAll('`', ''))]] : [])),
      )
      const resolveConfig = (config) =>
        schema === WatchConfig ? resolveSettings(decodeExample(schema, config)) : decodeExample(schema, config)
      expect(resolveConfig(stated)).toEqual(resolveConfig({}))
    })

    it.each([
      ['job_monitor', jobMonitor.parameters],
      ['job_wait', WaitArguments],
      ['job_inspect', TaskQuery],
      ['job_watch', jobWatch.parameters],
    ])('lists every parameter of %s, with valid examples', (name, schema) => {
      const text = readSection(`docs/tools${suffix}.md`, name)
      expect(listKeys(parseTable(text))).toEqual(listKeys(schema.fields))
      for (const example of parseCodeBlocks(text, 'json')) expect(decodeExample(schema, example)).toEqual(example)
    })
  })

  it.each([...READMES, ...DOCS, 'CHANGELOG.md'])('has no dead link or path in %s', (page) => {
    const listAnchors = (path) =>
      [...readPage(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
        title
          .toLowerCase()
          .replaceAll(' ', '-')
          .replaceAll(/[^\p{L}\d_-]/gu, ''),
      )
    const isLive = (link) => {
      const [file, anchor] = link.split('#')
      const path = file ? join(dirname(page), file) : page
      return existsSync(join(ROOT, path)) && (!anchor || listAnchors(path).includes(anchor))
    }
    const links = readPage(page).match(/(?<=\]\()(?!https:)[^)]+/g) ?? []
    const paths = readPage(page).match(/(?<=`)(?:src|test|demo)\/[^` ]*(?=`)/g) ?? []
    expect([
      ...links.filter((link) => !isLive(link)),
      ...paths.filter((path) => !existsSync(join(ROOT, path))),
    ]).toEqual([])
  })

  it.each(READMES)('leads from %s to every page, and installs this version', (readme) => {
    expect(DOCS.filter((page) => !readPage(readme).includes(`(${page})`))).toEqual([])
    expect(readPage(readme)).toContain(`dsh-longrun-${JSON.parse(readPage('package.json')).version}.tgz`)
  })
})
