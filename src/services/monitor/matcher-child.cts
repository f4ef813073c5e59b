// Runs patterns that might backtrack, where they can be killed. It is loaded with `--require` and never returns, so
// it also works in DSH's single executable, which would otherwise start DSH.
const { readSync, writeSync } = process.getBuiltinModule('node:fs')
const { Script, createContext } = process.getBuiltinModule('node:vm')

// The host kills us long before this. It is for when the host itself was killed.
const ORPHAN_LIMIT_MS = 10_000
// Setting that limit starts a thread, which costs more than most requests do. So one limit covers a shift of many.
const SHIFT_MS = 1000

// A request is a mark (any one digit), its length in ten digits, the pattern as a line of JSON, and the lines.
const LENGTH_DIGITS = 10
/** Not zero from when a request begins to arrive until it is answered. */
const mark = Buffer.alloc(1)
let isServing = false
let room = Buffer.alloc(0)

function fill(bytes: Buffer, length: number): void {
  for (let filled = 0; filled < length;) {
    const count = readSync(0, bytes, filled, length - filled, null)
    if (count === 0) process.exit()
    filled += count
  }
}

function readText(length: number): string {
  if (room.length < length) room = Buffer.allocUnsafe(length)
  fill(room, length)
  return room.toString('utf8', 0, length)
}

function reply(value: unknown): void {
  const bytes = Buffer.from(`${JSON.stringify(value)}\n`)
  for (let sent = 0; sent < bytes.length;) sent += writeSync(1, bytes, sent)
}

function matchingLineStarts(request: string): Array<number> {
  const blockStart = request.indexOf('\n') + 1
  const [source, flags] = JSON.parse(request.slice(0, blockStart)) as [string, string]
  const pattern = new RegExp(source, flags)
  const starts: Array<number> = []
  for (let start = blockStart, end; (end = request.indexOf('\n', start)) >= 0; start = end + 1) {
    if (end > start && pattern.test(request.slice(start, end))) starts.push(start - blockStart)
  }
  return starts
}

function serveShift(): void {
  const endsAt = performance.now() + SHIFT_MS
  do {
    isServing = true
    reply(matchingLineStarts(readText(Number(readText(LENGTH_DIGITS)))))
    mark[0] = 0
    isServing = false
    fill(mark, 1)
  } while (performance.now() < endsAt)
}

const context = createContext({ serveShift })
const script = new Script('serveShift()')
reply([])
while (true) {
  if (mark[0] === 0) fill(mark, 1)
  try {
    script.runInContext(context, { timeout: ORPHAN_LIMIT_MS })
  } catch (error) {
    // A limit that ran out between requests lost nothing.
    if (isServing || (error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error
  }
}
