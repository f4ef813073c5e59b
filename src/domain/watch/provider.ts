import * as Predicate from 'effect/Predicate'
import * as Result from 'effect/Result'
import * as Schema from 'effect/Schema'
import type { Lister } from './lister.ts'
import { createPatternLister } from './pattern-lister.ts'
import { github } from './presets/github.ts'
import { kubernetes } from './presets/kubernetes.ts'
import { lsf } from './presets/lsf.ts'
import { pbs } from './presets/pbs.ts'
import { pid } from './presets/pid.ts'
import { slurm } from './presets/slurm.ts'
import { tmux } from './presets/tmux.ts'

const PRESETS: Readonly<Record<string, Lister>> = { slurm, tmux, pid, lsf, pbs, kubernetes, github }

/** The provider id of a job that no provider has listed yet. */
export const UNRESOLVED_PROVIDER = '?'

const Word = Schema.String.check(Schema.isPattern(/^[^\0]*$/))
const Text = Schema.optionalKey(Word)
const Words = Schema.optionalKey(Schema.Array(Word))

const ProviderConfig = Schema.Struct({
  id: Text,
  label: Text,
  preset: Text,
  args: Words,
  command: Text,
  linePattern: Text,
  runningStates: Words,
  doneStates: Words,
  succeededStates: Words,
  failedStates: Words,
  emptyExitCodes: Schema.optionalKey(Schema.Array(Schema.Int)),
  harmlessStderr: Text,
  ssh: Text,
  sshArgs: Words,
  setup: Text,
})
type ProviderConfig = typeof ProviderConfig.Type

export interface Provider extends Pick<
  ProviderConfig,
  'args' | 'command' | 'emptyExitCodes' | 'ssh' | 'sshArgs' | 'setup'
> {
  readonly id: string
  readonly label: string
  readonly lister: Lister
  readonly harmlessStderr?: RegExp
  /** The program that ssh runs instead of a prompt. */
  readonly askpass?: string
  /** Offered without config, so its absence on this machine is not an error. */
  readonly automatic?: boolean
}

/** It queries only this machine, so a poll is cheap and has no lag. */
export const isLocalProvider = ({ lister, ssh }: Provider): boolean => lister.isHostLocal === true && ssh === undefined

export const AUTOMATIC_PROVIDERS: ReadonlyArray<Provider> = Object.entries(PRESETS)
  .filter(([, lister]) => lister.program !== undefined)
  .map(([id, lister]) => ({ id, label: id, lister, automatic: true }))

export interface ProviderConfigError {
  readonly name: string
  readonly cause: string
  /** The provider is used despite the error. */
  readonly usable: boolean
}

/** Validates each entry separately, so that an invalid one does not disable the others. */
export function readProviders(entries: ReadonlyArray<unknown>): {
  readonly providers: ReadonlyArray<Provider>
  readonly faults: ReadonlyArray<ProviderConfigError>
} {
  const providers: Array<Provider> = []
  const faults: Array<ProviderConfigError> = []
  for (const [index, entry] of entries.entries()) {
    const presentEntries = Predicate.isObject(entry)
      ? Object.entries(entry).filter(([, value]) => value !== null)
      : undefined
    const config =
      presentEntries && Object.fromEntries(presentEntries.map(([key, value]) => [key, stringifyNumbers(key, value)]))
    const name = [config?.id, config?.preset].find(Predicate.isString) ?? `number ${index + 1}`
    const decoded = Schema.decodeUnknownResult(ProviderConfig)(config ?? entry).pipe(
      Result.mapError(({ message }) => message.replace(/\s+/g, ' ')),
      Result.flatMap(toProvider),
    )
    if (Result.isFailure(decoded)) faults.push({ name, cause: decoded.failure, usable: false })
    else if (providers.some(({ id }) => id === decoded.success.id)) {
      faults.push({ name, cause: 'an earlier provider has the same id', usable: false })
    } else providers.push(decoded.success)
    const unknownKeys = Object.keys(config ?? {}).filter((key) => !Object.hasOwn(ProviderConfig.fields, key))
    if (unknownKeys.length > 0) faults.push({ name, cause: `unknown key ${unknownKeys.join(', ')}`, usable: true })
  }
  return { providers, faults }
}

/** YAML reads `id: 4090` and `sshArgs: [-p, 2222]` as numbers. */
function stringifyNumbers(key: string, value: unknown): unknown {
  if (key === 'emptyExitCodes') return value
  if (Array.isArray(value)) return value.map((item) => stringifyNumbers(key, item))
  return typeof value === 'number' ? String(value) : value
}

const toProvider = (config: ProviderConfig): Result.Result<Provider, string> =>
  Result.gen(function* () {
    const id = (config.id ?? config.preset?.toLowerCase())?.trim()
    const ssh = config.ssh?.trim()
    if (!id || id === UNRESOLVED_PROVIDER) return yield* Result.fail('id is required')
    if (ssh !== undefined && !/^[^\s-]\S*$/.test(ssh)) {
      return yield* Result.fail('ssh must be one host, such as user@login1, with any options in sshArgs')
    }
    const harmlessStderr = config.harmlessStderr
      ? yield* compilePattern('harmlessStderr', config.harmlessStderr)
      : undefined
    return { ...config, id, label: config.label || id, ssh, harmlessStderr, lister: yield* toLister(config) }
  })

function toLister(config: ProviderConfig): Result.Result<Lister, string> {
  const { command, linePattern } = config
  const preset = config.preset?.trim().toLowerCase()
  if (preset !== undefined) {
    if (command !== undefined || linePattern !== undefined)
      return Result.fail('a preset takes no command or linePattern')
    return Object.hasOwn(PRESETS, preset)
      ? Result.succeed(PRESETS[preset]!.applyArgs?.(config.args ?? []) ?? PRESETS[preset]!)
      : Result.fail(`the preset must be one of ${Object.keys(PRESETS).join(', ')}`)
  }
  if (!command?.trim() || !linePattern) return Result.fail('it needs a preset, or both command and linePattern')
  return Result.flatMap(compilePattern('linePattern', linePattern), (pattern) =>
    // The empty alternative makes any pattern match, and the match then shows how many groups it has.
    new RegExp(`|${linePattern}`).exec('')!.length > 1
      ? Result.succeed(createPatternLister(command, pattern, config))
      : Result.fail('linePattern needs a group for the id, such as (?<id>\\S+)'),
  )
}

const compilePattern = (key: string, source: string): Result.Result<RegExp, string> =>
  Result.try({ try: () => new RegExp(source), catch: (error) => `${key} is invalid (${String(error)})` })
