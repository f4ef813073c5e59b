import { execFileSync } from 'node:child_process'
import {
  appendFileSync,
  copyFileSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import * as NodeFileSystem from '@effect/platform-node/NodeFileSystem'
import { describe, expect, it } from '@effect/vitest'
import * as Effect from 'effect/Effect'
import * as FileSystem from 'effect/FileSystem'
import * as Layer from 'effect/Layer'
import * as Queue from 'effect/Queue'
import * as Stream from 'effect/Stream'
import { LogFiles } from '../../../src/services/output/log-files.ts'
import { Environment } from '../../../src/services/platform/environment.ts'
import { createFakeSessions } from '../../support/fake-sessions.ts'
import { advanceClock } from '../../support/wait-for-idle.ts'

const OUTSIDE = '/etc/passwd'
const layer = Layer.provideMerge(LogFiles.layer, Layer.merge(NodeFileSystem.layer, createFakeSessions().layer))
const getText = ({ chunks }) => chunks.map(({ text }) => text).join('')
const getLines = (reads) => reads.map(getText).join('').split(/\r?\n/).filter(Boolean)

const open = Effect.fnUntraced(function* (path, options) {
  const { earlier, reads, catchUp } = yield* (yield* LogFiles).source({ session: 's1', path, ...options }).open
  const queue = yield* Queue.unbounded()
  yield* Stream.runForEach(reads, (read) => Queue.offer(queue, read)).pipe(
    Effect.catch((error) => Queue.offer(queue, error)),
    Effect.forkScoped,
  )
  const poll = Effect.andThen(catchUp, Queue.clear(queue))
  return { earlier, take: Queue.take(queue), poll, pollLines: Effect.map(poll, getLines) }
})

const countOpenHandles = (path) =>
  readdirSync('/proc/self/fd').filter((fd) => {
    try {
      return readlinkSync(`/proc/self/fd/${fd}`).startsWith(path)
    } catch {
      return false
    }
  }).length

// Real files, since inodes, links and renames are what is being tested. No poll happens unless the TestClock moves.
const test = (name, body, platform = process.platform) =>
  it.effect(name, () =>
    Effect.gen(function* () {
      const log = join(yield* (yield* FileSystem.FileSystem).makeTempDirectoryScoped(), 'app.log')
      writeFileSync(log, 'old\n')
      utimesSync(log, 2, 1)
      yield* body(log)
    }).pipe(Effect.provide(layer), Effect.provideService(Environment, { platform })),
  )

describe('following a log', () => {
  test('reads at a change event, with no poll', function* (log) {
    const reader = yield* open(log)
    appendFileSync(log, 'new\n')
    expect(getText(yield* reader.take)).toBe('new\n')
  })

  test('opens the file once for all readers, and closes it after the last', function* (log) {
    yield* Effect.scoped(
      Effect.gen(function* () {
        const first = yield* open(log)
        appendFileSync(log, 'between\n')
        const second = yield* open(log)
        appendFileSync(log, 'both\n')
        expect(getText(second.earlier)).toBe('old\nbetween\n')
        expect([yield* first.pollLines, yield* second.pollLines]).toEqual([['between', 'both'], ['both']])
        if (process.platform === 'linux') expect(countOpenHandles(log)).toBe(1)
      }),
    )
    if (process.platform === 'linux') expect(countOpenHandles(log)).toBe(0)
  })

  test('finishes the old file after a rename, then starts the new one, and gives late writes', function* (log) {
    const reader = yield* open(log)
    expect(getText(reader.earlier)).toBe('old\n')
    renameSync(log, `${log}.1`)
    writeFileSync(log, 'new\n')
    appendFileSync(`${log}.1`, 'late')
    expect(yield* reader.pollLines).toEqual(['late', 'new'])
    yield* advanceClock('5 minutes')
    appendFileSync(`${log}.1`, ' and later\n')
    expect((yield* reader.take).chunks).toMatchObject([{ text: 'late and later\n', member: 'app.log.1' }])
  })

  test('finds the rest in the copy after copy-and-truncate, although the file has regrown', function* (log) {
    const reader = yield* open(log)
    appendFileSync(log, 'copied\n')
    copyFileSync(log, `${log}-20270104`)
    writeFileSync(log, 'a longer new beginning\n')
    expect(yield* reader.pollLines).toEqual(['copied', 'a longer new beginning'])
  })

  test(
    'keeps no file open on Windows, and finds a renamed one by its inode',
    function* (log) {
      const reader = yield* open(log)
      for (const [from, to] of [
        [log, `${log}.1`],
        [`${log}.1`, `${log}.2`],
      ]) {
        renameSync(from, to)
        appendFileSync(to, `late in ${to}\n`)
        expect(yield* reader.pollLines).toEqual([`late in ${to}`])
      }
      if (process.platform === 'linux') expect(countOpenHandles(log)).toBe(0)
    },
    'win32',
  )

  test('finds the copy beside the target of a link', function* (log) {
    const link = join(dirname(log), 'current')
    symlinkSync(log, link)
    const reader = yield* open(link)
    appendFileSync(log, 'copied\n')
    copyFileSync(log, `${log}.1`)
    writeFileSync(log, '')
    expect(yield* reader.pollLines).toEqual(['copied'])
  })

  test('says that a file was truncated', function* (log) {
    const reader = yield* open(log)
    writeFileSync(log, 'x\n')
    const reads = yield* reader.poll
    expect([reads[0].remark, getLines(reads)]).toEqual([expect.stringContaining('truncated'), ['x']])
  })

  test('reads a rewrite with the same bytes again, and not a touch', function* (log) {
    const reader = yield* open(log)
    const pollTwice = Effect.all([reader.pollLines, advanceClock(100), reader.pollLines])
    utimesSync(log, 3, 3)
    expect(yield* pollTwice).toEqual([[], expect.anything(), []])
    writeFileSync(log, 'old\n')
    utimesSync(log, 3, 4)
    expect((yield* pollTwice)[2]).toEqual(['old'])
  })

  test('drops the NULs that a writer leaves when it keeps its offset in a truncated file', function* (log) {
    const reader = yield* open(log)
    writeFileSync(log, `${'\0'.repeat(100_000)}ERROR after the hole\n`)
    expect(yield* reader.pollLines).toEqual(['ERROR after the hole'])
  })

  test('resumes at a line’s start, through two rotations, also from a position without an mtime', function* (log) {
    appendFileSync(log, 'half a ')
    const { modifiedAt: _, ...resume } = (yield* Effect.scoped(open(log))).earlier.resume
    appendFileSync(log, 'line\n')
    renameSync(log, `${log}.2`)
    utimesSync(`${log}.2`, 1, 1)
    writeFileSync(`${log}.1`, 'between\n')
    writeFileSync(log, 'now\n')
    expect(yield* (yield* open(log, { resume })).pollLines).toEqual(['half a line', 'between', 'now'])
  })

  test('reads a backlog whole, and marks where it ends', function* (log) {
    const { resume } = (yield* Effect.scoped(open(log))).earlier
    const backlog = `${'filler line\n'.repeat(1_000_000)}DONE\n`
    appendFileSync(log, backlog)
    const reader = yield* open(log, { resume })
    const reads = yield* reader.poll
    expect([reader.earlier.isBacklog, getText(reader.earlier)]).toEqual([true, 'old\n'])
    expect(reads.map(getText).join('') === backlog).toBe(true)
    expect(reads.findIndex(({ isBacklog }) => !isBacklog)).toBe(reads.length - 1)
  })

  test('reports a deleted directory, and follows the file when it is back', function* (log) {
    const reader = yield* open(log)
    rmSync(dirname(log), { recursive: true })
    yield* reader.poll
    yield* advanceClock('6 seconds')
    expect((yield* reader.poll).map(({ readError }) => readError)).toEqual([expect.stringContaining('was deleted')])
    mkdirSync(dirname(log))
    writeFileSync(log, 'old\n')
    expect(getText(yield* reader.take)).toBe('old\n')
  })

  test('reads a long UTF-16 log from near its end, and a character split between writes', function* (log) {
    writeFileSync(log, Buffer.from(`\ufeff${'第一行\r\n'.repeat(20_000)}`, 'utf16le'))
    const bytes = Buffer.from('错误\r\n', 'utf16le')
    appendFileSync(log, bytes.subarray(0, 1))
    const reader = yield* open(log)
    expect(reader.earlier).toMatchObject({ readError: undefined, chunks: [{ gapBefore: true }] })
    expect(getText(reader.earlier)).toMatch(/第一行\r\n$/)
    appendFileSync(log, bytes.subarray(1))
    expect(yield* reader.pollLines).toEqual(['错误'])
  })

  test('reports text that does not decode, once', function* (log) {
    const reader = yield* open(log)
    const errors = []
    for (let round = 0; round < 2; round++) {
      appendFileSync(log, Buffer.from('b4edcef30a', 'hex'))
      errors.push((yield* reader.take).readError)
    }
    expect(errors).toEqual([expect.stringContaining('not valid utf-8'), undefined])
  })

  test('refuses a link that a rotation put at the log’s path', function* (log) {
    const reader = yield* open(log)
    rmSync(log)
    symlinkSync(OUTSIDE, log)
    expect((yield* reader.take).message).toMatch(/leads to .*passwd, which is outside/)
  })

  test('refuses a directory, a pipe and paths outside its roots, until a root is added', function* (log) {
    execFileSync('mkfifo', [`${log}.pipe`])
    for (const path of [dirname(log), `${log}.pipe`])
      expect((yield* Effect.flip(open(path))).message).toContain('not a regular file')
    for (const path of [OUTSIDE, '/etc/not/there.log', '/etc/*.conf'])
      expect((yield* Effect.flip(open(path))).message).toContain('followRoots')
    yield* (yield* LogFiles).allowRoots(['/etc'])
    expect((yield* open('/etc/not/there.log')).earlier.remark).toMatch(/not exist yet, nor does its directory/)
  })
})

describe('following a glob', () => {
  const getNamedLines = (reads) =>
    reads.flatMap(({ chunks }) =>
      chunks.flatMap(({ member, text }) => (text.trim() ? `${member}: ${text.trim()}` : [])),
    )

  test('names each file, reads a new one from its start, and repeats nothing after a rename', function* (log) {
    const directory = dirname(log)
    const reader = yield* open(join(directory, '*.log'))
    expect(getNamedLines([reader.earlier])).toEqual(['app.log: old'])
    writeFileSync(join(directory, 'ignored.txt'), 'no\n')
    writeFileSync(join(directory, '新.log'), 'first\n')
    expect(getNamedLines(yield* reader.poll)).toEqual(['新.log: first'])
    renameSync(log, join(directory, 'app-1.log'))
    writeFileSync(log, 'rotated\n')
    expect(getNamedLines(yield* reader.poll)).toEqual(['app.log: rotated'])
  })

  test('resumes in each file, and in those that appeared meanwhile', function* (log) {
    const glob = join(dirname(log), '**/*.log')
    const { resume } = (yield* Effect.scoped(open(glob))).earlier
    appendFileSync(log, 'missed\n')
    mkdirSync(join(dirname(log), 'run'))
    writeFileSync(join(dirname(log), 'run/b.log'), 'appeared\n')
    const reader = yield* open(glob, { resume })
    const reads = yield* reader.poll
    expect(getNamedLines(reads).toSorted()).toEqual(['app.log: missed', 'run/b.log: appeared'])
    expect([reader.earlier.isBacklog, reads.at(-1).isBacklog]).toEqual([true, false])
  })

  test('says that nothing matches yet, takes an existing name literally, and has a limit', function* (log) {
    const directory = dirname(log)
    expect((yield* open(join(directory, 'later/*.out'))).earlier.remark).toMatch(/No file matches .*later\/\*\.out/)
    const early = yield* open(join(directory, '[id].txt'))
    writeFileSync(join(directory, '[id].txt'), 'literal\n')
    expect(yield* early.pollLines).toEqual(['literal'])
    expect(getText((yield* open(join(directory, '[id].txt'))).earlier)).toBe('literal\n')
    for (let index = 0; index < 257; index++) writeFileSync(join(directory, `${index}.many`), '')
    expect((yield* Effect.flip(open(join(directory, '*.many')))).message).toContain('more than 256 files')
  })
})
