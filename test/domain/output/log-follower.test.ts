import * as Effect from 'effect/Effect'
import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { createLogFollower } from '../../../src/domain/output/log-follower.ts'
import { createMemoryLog } from '../../support/memory-log.ts'

function startFollowing(content = 'first line\n') {
  const { directory, reader } = createMemoryLog()
  directory.create('app.log', content)
  let follower = Effect.runSync(createLogFollower(reader, {}))
  let { resume } = follower.earlier
  let now = 0
  const texts = new Map()
  const remarks = []
  function poll() {
    now += 1000
    for (let hasMore = true; hasMore;) {
      const result = Effect.runSync(follower.poll(now))
      for (const { member, text } of result.read?.chunks ?? []) texts.set(member, (texts.get(member) ?? '') + text)
      if (result.read?.remark) remarks.push(result.read.remark)
      resume = result.read?.resume ?? resume
      hasMore = result.hasMore
    }
  }
  function restart() {
    directory.closeFiles()
    follower = Effect.runSync(createLogFollower(reader, { resume }))
  }
  const getLines = () => [...texts.values()].flatMap((text) => text.split('\n').slice(0, -1)).filter(Boolean)
  return { directory, poll, restart, getLines, remarks }
}

/** Runs `steps`, and checks that each line that they write is read exactly once. */
function expectEachLineOnce(steps, rotate) {
  const { directory, poll, restart, getLines } = startFollowing()
  const written = []
  let rotationCount = 0
  let previous
  const writeLine = (file) => directory.append(file, `${written[written.push(`行 ${written.length}`) - 1]}\n`)
  for (const step of steps) {
    const log = directory.get('app.log')
    if (step === 'write') writeLine(log)
    else if (step === 'poll') poll()
    else if (step === 'restart') restart()
    else if (step === 'writeLate' && previous) writeLine(previous)
    else if (step === 'rotate') rotate(directory, (previous = log), ++rotationCount)
  }
  poll()
  expect(getLines().toSorted((a, b) => a.slice(2) - b.slice(2))).toEqual(written)
}

const NAMES = [(n) => `app.log.${n}`, (n) => `app-${n}.log`, (n) => `app.log-2027010${n}`]
const arbitrarySteps = (...steps) => fc.array(fc.constantFrom(...steps), { maxLength: 25, size: 'max' })
const renameTo = (getName) => (directory, _, count) => {
  directory.rename('app.log', getName(count))
  directory.create('app.log')
}
const copyTo = (getName) => (directory, log, count) => {
  directory.create(getName(count), log.content)
  directory.write(log, '')
}

describe('following a log gives each line exactly once', () => {
  it.each([
    ['renames, with late writes to the old file', renameTo, ['write', 'poll', 'rotate', 'writeLate']],
    ['renames and restarts', renameTo, ['write', 'poll', 'rotate', 'restart']],
    ['copy-and-truncate and restarts', copyTo, ['write', 'poll', 'rotate', 'restart']],
  ])('through %s', (_, createRotation, steps) =>
    fc.assert(
      fc.property(arbitrarySteps(...steps), fc.constantFrom(...NAMES), (script, getName) =>
        expectEachLineOnce(script, createRotation(getName)),
      ),
      { numRuns: 500 },
    ),
  )

  it('through replacements by a longer copy', () =>
    fc.assert(
      fc.property(arbitrarySteps('write', 'poll', 'rotate', 'restart'), (script) =>
        expectEachLineOnce(script, (directory, log) => {
          directory.create('.app.log.tmp', log.content)
          directory.rename('.app.log.tmp', 'app.log')
        }),
      ),
    ))

  it('however the writes are cut', () =>
    fc.assert(
      fc.property(fc.array(fc.nat(9)), fc.constantFrom('utf8', 'utf16le'), (sizes, encoding) => {
        const { directory, poll, getLines } = startFollowing('')
        let rest = Buffer.from('\ufeff错误 😀\nsecond\n', encoding)
        for (const size of [...sizes, rest.length]) {
          if (size > 0 && rest.length > 0) directory.append(directory.get('app.log'), rest.subarray(0, size))
          rest = rest.subarray(size)
          poll()
        }
        expect(getLines()).toEqual(['错误 😀', 'second'])
      }),
    ))
})

describe('following a log', () => {
  it('reads a rerun that writes the same bytes, in the same file or a new one', () => {
    const { directory, poll, getLines } = startFollowing('ready\n')
    directory.write(directory.get('app.log'), 'ready\n')
    poll()
    poll()
    directory.create('app.log', 'ready\n')
    poll()
    expect(getLines()).toEqual(['ready', 'ready'])
  })

  it('completes a line that was cut by a rotation', () => {
    const { directory, poll, getLines } = startFollowing()
    const log = directory.get('app.log')
    directory.append(log, 'CUDA out')
    directory.rename('app.log', 'app.log.1')
    poll()
    directory.append(log, ' of memory\n')
    poll()
    expect(getLines()).toContain('CUDA out of memory')
  })

  it('does not repeat a log that was missing for a moment', () => {
    const { directory, poll, getLines } = startFollowing()
    directory.rename('app.log', 'elsewhere')
    poll()
    directory.rename('elsewhere', 'app.log')
    directory.append(directory.get('app.log'), 'new\n')
    poll()
    expect(getLines()).toEqual(['new'])
  })

  it('states the loss where the bytes are gone or compressed', () => {
    const { directory, poll, remarks } = startFollowing('')
    const log = directory.get('app.log')
    directory.write(directory.append(log, 'lost\n'), '')
    poll()
    directory.create('app.log.1.gz', 'compressed')
    directory.write(log, 'new\n')
    poll()
    expect(remarks).toEqual([expect.stringContaining('truncated'), expect.stringContaining('compressed')])
  })

  it('marks a gap where a truncation removed bytes that were waiting to be read', () => {
    const { directory, reader } = createMemoryLog()
    const log = directory.create('app.log', 'first\n')
    const follower = Effect.runSync(createLogFollower(reader, {}))
    directory.append(log, 'line\n'.repeat(20_000))
    expect(Effect.runSync(follower.poll(0)).hasMore).toBe(true)
    directory.write(log, '')
    expect(Effect.runSync(follower.poll(0)).read.chunks).toMatchObject([{ text: '\n', gapBefore: true }])
  })

  it('does not take an older numbered log beside it for a rotation', () => {
    const { directory, poll, getLines } = startFollowing()
    const other = directory.create('app-1.log')
    directory.append(directory.get('app.log'), 'one\n')
    poll()
    directory.append(other, 'foreign\n')
    directory.write(directory.get('app.log'), 'two\n')
    poll()
    expect(getLines()).toEqual(['one', 'two'])
  })
})
