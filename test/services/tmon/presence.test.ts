import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import * as NodeFileSystem from '@effect/platform-node/NodeFileSystem'
import { expect, it } from '@effect/vitest'
import * as Effect from 'effect/Effect'
import { onTestFinished } from 'vitest'
import { Environment } from '../../../src/services/platform/environment.ts'
import { ProgramSearch } from '../../../src/services/platform/program-search.ts'
import { findTmon } from '../../../src/services/tmon/presence.ts'
import { runWithTestClock } from '../../support/fake-machine.ts'

it.effect.each([
  { files: { 'bin/tmon': 0o755 }, presence: 'command' },
  { files: { 'bin/tmon': 0o755, 'data/port': 0o600 }, presence: 'command' },
  { files: { 'bin/tmon/file': 0o755, 'data/port': 0o600 }, presence: 'directory' },
  { files: {}, presence: 'absent' },
])('findTmon gives $presence for $files, without waiting on a dead mount', ({ files, presence }) =>
  Effect.gen(function* () {
    const root = mkdtempSync(join(tmpdir(), 'longrun-presence-'))
    onTestFinished(() => rmSync(root, { recursive: true }))
    for (const [name, mode] of Object.entries(files)) {
      mkdirSync(dirname(join(root, name)), { recursive: true })
      writeFileSync(join(root, name), '', { mode })
    }
    const liveSearch = yield* ProgramSearch
    const found = yield* runWithTestClock(findTmon(join(root, 'data'))).pipe(
      Effect.provideService(ProgramSearch, (program, directory) =>
        directory === '/dead-mount' ? Effect.never : liveSearch(program, directory),
      ),
      Effect.provideService(Environment, {
        variables: { PATH: `/dead-mount:${join(root, 'bin')}` },
        platform: 'linux',
      }),
      Effect.provide(NodeFileSystem.layer),
    )
    expect(found).toBe(presence)
  }),
)
