import * as NodeChildProcessSpawner from '@effect/platform-node/NodeChildProcessSpawner'
import * as NodeFileSystem from '@effect/platform-node/NodeFileSystem'
import * as NodePath from '@effect/platform-node/NodePath'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import { expect, it, onTestFinished, vi } from 'vitest'
import { Shell, type ShellRequest } from '../../../src/services/platform/shell.ts'

const layer = Shell.layer.pipe(
  Layer.provide(NodeChildProcessSpawner.layer),
  Layer.provide([NodeFileSystem.layer, NodePath.layer]),
)

const run = (command: ShellRequest['command'], timeoutMs = 30_000) =>
  Effect.runPromise(Shell.use((shell) => shell.run({ command, timeoutMs })).pipe(Effect.provide(layer)))

const node = (script: string) => [process.execPath, '-e', script] as const

it('gives both outputs and the exit code of a shell command', async () => {
  expect(await run('echo 好; echo bad >&2; exit 3')).toEqual({ stdout: '好\n', stderr: 'bad\n', exitCode: 3 })
})

it('passes a list of arguments as they are', async () => {
  expect((await run(['echo', '$HOME; `id`'])).stdout).toBe('$HOME; `id`\n')
})

it('keeps API keys from the child', async () => {
  vi.stubEnv('DEEPSEEK_API_KEY', 'private')
  vi.stubEnv('SLURM_CONF', 'shared')
  onTestFinished(() => void vi.unstubAllEnvs())
  expect((await run('echo "$DEEPSEEK_API_KEY|$SLURM_CONF"')).stdout).toBe('|shared\n')
})

it('names a program that is missing', async () => {
  expect(await run(['no-such-program'])).toMatchObject({ failure: 'no-such-program: not found' })
})

it('kills a child that outlasts its time and ignores SIGTERM', async () => {
  const result = await run('trap "" TERM; echo $$; exec sleep 600', 1000)
  expect(result.failure).toBe('timed out after 1s')
  expect(() => process.kill(Number(result.stdout), 0)).toThrow('ESRCH')
})

it('stops a child that prints without end', async () => {
  const result = await run(node('const print = () => process.stdout.write("x".repeat(1 << 20), print); print()'))
  expect(result.failure).toContain('printed more than')
})
