import { describe, expect, it } from 'vitest'
import {
  describeHeldOutput,
  describeMaskedExitCode,
  describePythonBuffering,
  startsDetachedProcess,
} from '../../../src/domain/supervisor/pipeline.ts'

describe('a pipeline', () => {
  it.each(['npm test 2>&1 | tail -20', 'make |& tail', 'a | tail -f | b', 'a |\n  sort -u'])(
    'holds the output in %j',
    (command) => expect(describeHeldOutput(command)).toMatch(/^`(tail|sort)` holds/),
  )

  it.each([
    'tail -f x.log',
    'a || tail x.log',
    'a | tail -n +2',
    'grep "a | tail" x',
    'a | tailscale',
    'x=$(ls | tail -1); run $x',
  ])('does not hold the output in %j', (command) => expect(describeHeldOutput(command)).toBeUndefined())

  it.each([
    "KeyError: 'lr'",
    'torch.OutOfMemoryError: CUDA out of memory',
    'Node.js v26.1.0',
    '        at App.main(App.java:3)',
    '        /src/main.go:8 +0x18',
    'note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace',
  ])('hides the exit code after %j', (line) =>
    expect(describeMaskedExitCode('run 2>&1 | tee -a "a b.log"', [line])).toContain("`tee`'s"),
  )

  it.each([
    ['3 failed, 597 passed in 2.01s'],
    ['      Tests  2 failed | 1 passed (3)', '   Duration  2.22s', '', ...Array(5).fill('npm notice')],
    ['make[1]: *** [Makefile:2: all] Error 1'],
    ['FAIL\texample.com/app\t0.01s'],
    ['[INFO] BUILD FAILURE'],
  ])('hides the exit code after the summary %j', (...lines) =>
    expect(describeMaskedExitCode('run 2>&1 | tail -20', lines)).toContain('a report of failure'),
  )

  it.each([
    ['npm run dev | grep -i error', true],
    ["make |& sed 's/a/b/'", true],
    ['npm run dev | grep --line-buffered error', false],
    ["make | sed -u 's/a/b/'", false],
    ['make | stdbuf -oL grep error', false],
  ])('%j has a filter that buffers: %s', (command, expected) =>
    expect(/4 kB/.test(describeHeldOutput(command) ?? '')).toBe(expected),
  )

  it.each([
    ['run | tee log', '0 errors'],
    ['run | tee log', 'test result: ok. 10 passed; 0 failed'],
    ['set -o pipefail; run | tee log', 'KeyError: 1'],
    ['run | tee log; echo done', 'KeyError: 1'],
    ['cat old.log | tail -5', 'KeyError: 1'],
    ['grep -A9 Traceback old.log | head', 'KeyError: 1'],
    ['run', 'KeyError: 1'],
  ])('hides nothing in %j after %j', (command, line) => expect(describeMaskedExitCode(command, [line])).toBeUndefined())
})

it.each([
  ['nohup serve > log 2>&1 & echo $!', true],
  ['pkill serve; (serve &)', true],
  ['tmux new-session -s run -d train', true],
  ["cat > a.c <<'EOF'\nint a = b & c;\nEOF\n./a &", true],
  ["cat > a.c <<'EOF'\nint a = b & c;\nEOF", false],
  ['a & b & wait', false],
  ['serve & curl localhost; kill %1', false],
  ['a && b 2>&1 |& c &> log', false],
  ['echo "a & b" # c & d', false],
])('%j starts a detached process: %s', (command, expected) => expect(startsDetachedProcess(command)).toBe(expected))

it.each([
  ['cd app && .venv/bin/python3.15 train.py', true],
  ['python -u train.py', false],
  ['PYTHONUNBUFFERED=1 python train.py', false],
  ['echo "python train.py"', false],
])('%j runs Python with a buffer: %s', (command, expected) =>
  expect(describePythonBuffering(command) !== undefined).toBe(expected),
)
