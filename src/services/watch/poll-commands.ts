import * as Effect from 'effect/Effect'
import { ExternalError } from '../../domain/shared/errors.ts'
import { buildBatchCommand, splitBatchResult } from '../../domain/watch/command-batch.ts'
import { describeFailure } from '../../domain/watch/command-result.ts'
import { splitClusterId } from '../../domain/watch/indexes.ts'
import type { Job } from '../../domain/watch/ledger.ts'
import type { Command } from '../../domain/watch/lister.ts'
import { type ProviderHints, pollProvider } from '../../domain/watch/poll-provider.ts'
import type { Provider } from '../../domain/watch/provider.ts'
import { type CommandResult, type Invocation, buildInvocation, stripLoginOutput } from '../../domain/watch/remote.ts'
import { Ids } from '../platform/ids.ts'
import { Shell } from '../platform/shell.ts'
import { RemoteLogs } from './remote-logs.ts'
import { WatchSetup } from './setup.ts'

/** Reserves bytes for the log command within the 128 kB that Linux allows one argument. */
const MAX_BATCHED_IDS = 1000

/**
 * Creates the function that runs one poll's commands. Over ssh, the queue, the log files and the history of arrays are
 * read in one call. The logs come after the queue, so that they are complete for each job that it shows as ended.
 */
export const createPollRunner = Effect.gen(function* () {
  const { settings } = yield* WatchSetup
  const shell = yield* Shell
  const remoteLogs = yield* RemoteLogs
  const { generateId } = yield* Ids
  const run = (invocation: Invocation) => shell.run({ ...invocation, timeoutMs: settings.commandTimeoutMs })

  const runBatch = Effect.fnUntraced(function* (provider: Provider, commands: ReadonlyArray<Command>) {
    const separator = `end-${generateId()}-`
    const result = yield* run(buildInvocation(provider, buildBatchCommand(commands, separator)))
    const results = splitBatchResult(result, commands.length, separator)
    return new Map(commands.map((command, index) => [String(command), results[index]!]))
  })

  return Effect.fnUntraced(function* (provider: Provider, jobs: ReadonlyArray<Job>, hints: ProviderHints) {
    const { lister, args = [] } = provider
    const getIds = (selected: ReadonlyArray<Job>) => selected.flatMap((job) => lister.canonicalizeId(job.jobId) ?? [])
    const ids = getIds(jobs)
    const reader = remoteLogs.get(provider.id)
    let batched: ReadonlyMap<string, CommandResult> | undefined

    if (reader && ids.length <= MAX_BATCHED_IDS) {
      const arrayIds = getIds(jobs.filter(({ members, jobId }) => members && !splitClusterId(jobId).cluster))
      const queueCommand = lister.queue.command(ids, args)
      const historyCommands = lister.history && arrayIds.length > 0 ? [lister.history.command(arrayIds, args)] : []
      yield* reader.readWith(
        Effect.fnUntraced(function* (logCommand) {
          batched = yield* runBatch(provider, [queueCommand, logCommand, ...historyCommands])
          const result = stripLoginOutput(provider, batched.get(logCommand)!)
          if (result.failure === undefined && result.exitCode === 0) return result.stdout
          return yield* new ExternalError(describeFailure(result).error ?? '')
        }),
      )
      if (!batched && historyCommands.length > 0)
        batched = yield* runBatch(provider, [queueCommand, ...historyCommands])
    }
    const result = yield* pollProvider(provider, ids, hints, (invocation, command) => {
      // A sweep's listings are long, so each is parsed in an event loop turn of its own.
      const batchedResult = batched?.get(String(command))
      return batchedResult ? Effect.as(Effect.yieldNow, batchedResult) : run(invocation)
    })
    if (reader && ids.length > MAX_BATCHED_IDS && result.error === undefined) yield* reader.catchUp(0)
    return result
  })
})
