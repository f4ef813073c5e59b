import { describe, expect, it } from '@effect/vitest'
import * as Effect from 'effect/Effect'
import * as FileSystem from 'effect/FileSystem'
import * as Layer from 'effect/Layer'
import { ProcessTable } from '../../../src/services/platform/process-table.ts'
import { Shell } from '../../../src/services/platform/shell.ts'

const listTreePids = (root) =>
  ProcessTable.use((table) => Effect.map(table.sample(root), ({ processes }) => processes.map(({ pid }) => pid)))

describe('the process table', () => {
  it.effect('reads an unrelated process in /proc once, finds new children, and survives an exit in mid-read', () => {
    const parents = new Map([
      [1, 0],
      [50, 1],
    ])
    const reads = []
    const gone = FileSystem.makeNoop({})
    const proc = FileSystem.layerNoop({
      readDirectory: () => Effect.sync(() => ['self', '99', ...[...parents.keys()].map(String)]),
      readFileString(path) {
        const pid = Number(path.split('/')[2])
        reads.push(pid)
        const stat = `${pid} (sh) S ${parents.get(pid)} ${pid} 0 0 0 0 0 0 0 0 1 1 0 0 20 0 1 0 999 8192 7`
        return parents.has(pid) && path.endsWith('stat') ? Effect.succeed(stat) : gone.readFileString(path)
      },
    })
    return Effect.gen(function* () {
      expect(yield* listTreePids(50)).toEqual([50])
      parents.set(51, 50)
      expect(yield* listTreePids(50)).toEqual([50, 51])
      expect(reads.filter((pid) => pid === 1)).toHaveLength(1)
    }).pipe(Effect.provide(Layer.provide(ProcessTable.layerProc, proc)))
  })

  it.effect('serves several tasks from one ps call', () => {
    let calls = 0
    const stdout = ['50 1 50', '51 50 50', '60 1 60']
      .map((ids) => `${ids} 0:01.20 S Thu Jan  7 18:08:59 2027 sh\n`)
      .join('')
    const shell = Layer.succeed(Shell, { run: () => Effect.sync(() => (calls++, { stdout, stderr: '' })) })
    return Effect.gen(function* () {
      const trees = yield* Effect.forEach([50, 60, 70], listTreePids, { concurrency: 3 })
      expect([trees, calls]).toEqual([[[50, 51], [60], []], 1])
    }).pipe(Effect.provide(Layer.provide(ProcessTable.layerPs, shell)))
  })

  it.effect('recognises survivors by their start time, with their group and their children', () => {
    const createRow = (ids, second) => `${ids} 0:00.00 S Thu Jan  7 18:08:${second} 2027 worker\n`
    // The shell 50 has exited, and an unrelated process has taken the pid 60.
    const stdout =
      createRow('51 1 50', 10) + createRow('52 1 50', 20) + createRow('53 51 53', 20) + createRow('60 1 60', 30)
    const known = [50, 51, 60].map((pid) => ({ pid, name: 'worker', startTime: 'Thu Jan  7 18:08:10 2027' }))
    const shell = Layer.succeed(Shell, { run: () => Effect.succeed({ stdout, stderr: '' }) })
    return Effect.gen(function* () {
      const table = yield* ProcessTable
      expect((yield* table.findSurvivors(known)).map(({ pid }) => pid)).toEqual([51, 52, 53])
      expect((yield* table.identifyTree(50)).map(({ pid }) => pid)).toEqual([51, 52, 53])
    }).pipe(Effect.provide(Layer.provide(ProcessTable.layerPs, shell)))
  })
})
