import { describe, expect, it } from 'vitest'
import { diagnoseWait } from '../../../src/domain/supervisor/diagnosis.ts'
import {
  parseLsofSockets,
  parseNetstatSockets,
  parseProcSockets,
  parseSyscall,
  parseWchan,
} from '../../../src/domain/supervisor/process-detail.ts'
import { describeWait } from '../../../src/domain/task/evidence.ts'

const LOCK = { kind: 'futex', hasTimeout: false }
const TIMED_LOCK = { kind: 'futex', hasTimeout: true }
const SLEEP = { kind: 'sleep' }
const POLL = { kind: 'poll', hasTimeout: true }
const EPOLL = { kind: 'epoll', hasTimeout: true }
const SHELL = { name: 'bash', calls: [{ kind: 'waitChild' }] }
const LISTENER = { state: 'listen', local: '0.0.0.0:8000', remote: '0.0.0.0:0' }
const UNIX_LISTENER = { state: 'listen', local: '/a.sock' }
const CLIENT = { state: 'peer', local: '127.0.0.1:40000', remote: '127.0.0.1:8000' }

/** The first process is the parent of the others. The samples are 10 s apart. */
function describeTree(processes, phase = {}) {
  const createSample = (at) => ({
    at,
    processes: processes.map(({ state, wakeups = 0 }, index) => ({
      pid: index + 1,
      parent: Math.min(index, 1),
      state,
      wakeups: at && wakeups,
    })),
  })
  const details = processes.map(({ name = 'app', calls = [], sockets = [], files = [], stdout = '' }, index) => ({
    pid: index + 1,
    name,
    threads: calls.map((call) => ({ name, call })),
    files: new Map([[1, stdout], ...files.map((file, offset) => [offset + 3, file])]),
    sockets: new Map(sockets.map((socket, offset) => [offset + 3, socket])),
  }))
  const wait = diagnoseWait(createSample(0), createSample(10_000), details, phase)
  return wait && describeWait(wait)
}

describe('the wait of an idle tree', () => {
  it.each([
    ['a client', [SHELL, { name: 'curl', calls: [POLL], sockets: [CLIENT] }], 'curl is waiting on 127.0.0.1:8000'],
    [
      'a connection attempt',
      [{ calls: [POLL], sockets: [{ ...CLIENT, state: 'connect' }] }],
      'app is trying to connect to 127.0.0.1:8000',
    ],
    [
      'a server with a database',
      [{ calls: [EPOLL], sockets: [LISTENER, { ...CLIENT, remote: '10.0.0.1:5432' }] }],
      'app is listening on 0.0.0.0:8000',
    ],
    [
      'a client of a server in the same job',
      [SHELL, { calls: [POLL], sockets: [LISTENER] }, { name: 'curl', calls: [POLL], sockets: [CLIENT] }],
      'curl is waiting on 127.0.0.1:8000',
    ],
    ['a sleep with an open connection', [{ calls: [SLEEP], sockets: [CLIENT] }], 'app is sleeping on a timer'],
    ['a sleep with idle workers', [{ calls: [SLEEP] }, { calls: [LOCK] }], 'app is sleeping on a timer'],
    [
      'a launcher that polls a deadlocked worker',
      [
        { calls: [SLEEP], wakeups: 100 },
        { name: 'rank', calls: [LOCK] },
      ],
      'rank is waiting for a lock or another thread',
    ],
    [
      'a timer with a helper that reads its input',
      [{ calls: [EPOLL] }, { calls: [LOCK, { kind: 'transfer', fd: 0 }] }],
      'app is sleeping on a timer',
    ],
    ["Java's main thread", [{ name: 'java', calls: [LOCK, TIMED_LOCK] }], 'java is sleeping on a timer'],
    [
      'a watcher written in Go',
      [{ calls: [LOCK, POLL], files: ['anon_inode:[fanotify]'] }],
      'app is watching for file changes',
    ],
    [
      'a server on a Unix socket',
      [{ calls: [POLL], sockets: [UNIX_LISTENER], files: ['socket:[1]', 'pipe:[2]'] }],
      'app is listening on /a.sock',
    ],
    [
      'a deadlock beside a fork server',
      [{ calls: [LOCK] }, { calls: [{ kind: 'epoll' }], sockets: [UNIX_LISTENER] }],
      'app is waiting for a lock or another thread',
    ],
    [
      'a parent whose multiprocessing worker has died',
      [
        { calls: [{ kind: 'transfer', fd: 3 }], files: ['pipe:[1]'] },
        { name: 'tracker', calls: [{ kind: 'transfer', fd: 3 }], files: ['pipe:[2]'] },
        { calls: [{ kind: 'epoll' }], sockets: [{ state: 'listen', local: '/tmp/pymp-nc0p2v_9/sock-3239cb08fa72' }] },
      ],
      'tracker is waiting on a pipe',
    ],
    [
      'a command in tmon, beside the server that tmon started',
      [
        { calls: [EPOLL], sockets: [CLIENT], files: ['socket:[1]', '/dev/ptmx'] },
        { calls: [EPOLL], sockets: [LISTENER], stdout: '/dev/null' },
        { name: 'train', calls: [LOCK] },
      ],
      'train is waiting for a lock or another thread',
    ],
    [
      'a server that offers a terminal',
      [{ calls: [EPOLL], sockets: [LISTENER], files: ['socket:[1]', '/dev/ptmx'] }, { calls: [LOCK] }],
      'app is listening on 0.0.0.0:8000',
    ],
    ['a watcher', [{ calls: [EPOLL], files: ['anon_inode:inotify'] }], 'app is watching for file changes'],
    [
      'a file lock',
      [{ calls: [{ kind: 'fileLock', fd: 3 }], files: ['/a b.lock'] }],
      'app is waiting for a file lock ("/a b.lock")',
    ],
    [
      'a terminal',
      [{ calls: [{ kind: 'transfer', fd: 3 }], files: ['/dev/tty'] }],
      'app is waiting for terminal input',
    ],
    ['a disk', [SHELL, { state: 'D', calls: [undefined] }], 'app is waiting for disk I/O'],
    ['a child that cannot be read', [SHELL, {}], 'bash is waiting for a child process'],
    [
      'a platform that shows only sockets',
      [{ name: 'bash' }, { sockets: [CLIENT] }],
      'app is waiting on 127.0.0.1:8000',
    ],
    ['a platform that shows only names', [{ name: 'bash' }, {}], undefined],
  ])('is found for %s', (_, processes, expected) => expect(describeTree(processes)).toBe(expected))

  it('counts a background listener or sleeper only until the output shows a run', () => {
    const listening = [{ calls: [LOCK, POLL], sockets: [LISTENER] }]
    expect(describeTree(listening, { wasSteady: true })).toContain('listening')
    expect(describeTree(listening, { isMidRun: true })).toContain('lock')
    expect(describeTree([{ calls: [LOCK, SLEEP] }])).toContain('timer')
    expect(describeTree([{ calls: [LOCK, SLEEP] }], { wasSteady: true })).toContain('lock')
  })
})

describe('process details', () => {
  it.each([
    ['202 0x7f 0x189 0x0 0x0 0x0 0xffffffff 0x7ffd 0x7f00\n', 'x64', LOCK],
    ['98 0x7f 0x189 0x0 0xffffe1 0x0 0xffffffff 0x7ffd 0x7f00\n', 'arm64', TIMED_LOCK],
    ['281 0xd 0x7f 0x400 0xffffffff 0x0 0x8 0x7ffd 0x7f00\n', 'x64', { kind: 'epoll', hasTimeout: false }],
    ['270 0x0 0x0 0x0 0x0 0x7ffd 0x0 0x7ffd 0x7f00\n', 'x64', SLEEP],
    ['73 0xa 0x2 0x0 0x0 0x0 0x0 0x7ffd 0x7f00\n', 'x64', { kind: 'fileLock', fd: 10 }],
    ['running\n', 'x64', undefined],
    ['0 0x0 0x0 0x0 0x0 0x0 0x0 0x0 0x0\n', 'riscv64', undefined],
  ])('parses the system call %j on %s', (text, architecture, expected) =>
    expect(parseSyscall(text, architecture)).toEqual(expected),
  )

  it('assumes a timeout where only wchan is readable', () => {
    expect([parseWchan('futex_wait_queue'), parseWchan('0')]).toEqual([TIMED_LOCK, undefined])
  })

  it('parses IPv4, IPv6 and Unix sockets', () => {
    const counters = '00000000:00000000 00:00000000 00000000  1000        0'
    const text = [
      `   0: 0100007F:9C40 0100007F:1F40 01 ${counters} 11 1 0000 20`,
      `   1: ${'0'.repeat(24)}01000000:0050 ${'0'.repeat(32)}:0000 0A ${counters} 12 1 0000 20`,
      `   2: 0000000000000000FFFF00000100007F:9C40 0000000000000000FFFF00000100007F:1F40 02 ${counters} 13 1 0000 20`,
      `   3: 0100007F:9C40 0100007F:1F40 01 ${counters} 99 1 0000 20`,
      '0000000000000000: 00000002 00000000 00010000 0001 01    14 /run/app.sock',
    ].join('\n')
    expect([...parseProcSockets(text, new Set(['11', '12', '13', '14'])).values()]).toEqual([
      CLIENT,
      { state: 'listen', local: '[::1]:80', remote: '[::]:0' },
      { ...CLIENT, state: 'connect' },
      { state: 'listen', local: '/run/app.sock' },
    ])
  })

  it("parses netstat's rows in any language", () => {
    const text =
      '  TCP    0.0.0.0:8000    0.0.0.0:0    ABHÖREN    7\r\n  TCP    127.0.0.1:40000    127.0.0.1:8000    HERGESTELLT    7\r\n  TCP    [::]:135    [::]:0    ABHÖREN    70\r\n'
    expect([...parseNetstatSockets(text, 7).values()]).toEqual([LISTENER, CLIENT])
  })

  it("parses lsof's fields", () => {
    const text = 'p7\nf3\nn*:8000\nTST=LISTEN\nTQR=0\np70\nf5\nn127.0.0.1:40000->127.0.0.1:8000\nTST=ESTABLISHED\n'
    expect(parseLsofSockets(text, 70)).toEqual(new Map([[5, CLIENT]]))
    expect(parseLsofSockets(text, 7).get(3)).toMatchObject({ state: 'listen', local: '*:8000' })
  })
})
