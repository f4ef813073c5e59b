import * as Option from 'effect/Option'
import * as Schema from 'effect/Schema'
import { type Lister, type Listing, joinPortableWords, splitLines } from '../lister.ts'
import type { Row, Status } from '../status.ts'
import { omitListOptions, podLogs } from './kubernetes-logs.ts'

/** With more ids the selector could exceed the length of a command line on Windows. */
const MAX_SELECTOR_IDS = 50

const optional = <S extends Schema.Top>(schema: S) => Schema.optionalKey(Schema.NullOr(schema))
const Text = optional(Schema.String)
const Cause = { reason: Text, message: Text }
const Conditions = optional(
  Schema.Array(Schema.Struct({ type: Schema.String, status: Schema.String, lastTransitionTime: Text, ...Cause })),
)
const ContainerState = optional(
  Schema.Struct({
    waiting: optional(Schema.Struct(Cause)),
    terminated: optional(Schema.Struct({ exitCode: Schema.Int, ...Cause })),
  }),
)
const Containers = optional(Schema.Array(Schema.Struct({ state: ContainerState, lastState: ContainerState })))
const Reference = Schema.Struct({ name: Text, uid: Text })

/** The fields that are used of a Job, a Pod or an Event. */
const Resource = Schema.Struct({
  kind: Text,
  metadata: Schema.Struct({
    name: Schema.String,
    uid: Text,
    creationTimestamp: Text,
    ownerReferences: optional(Schema.Array(Reference)),
  }),
  status: optional(
    Schema.Struct({
      phase: Text,
      reason: Text,
      startTime: Text,
      active: optional(Schema.Int),
      ready: optional(Schema.Int),
      conditions: Conditions,
      containerStatuses: Containers,
      initContainerStatuses: Containers,
    }),
  ),
  involvedObject: optional(Reference),
  lastTimestamp: Text,
  ...Cause,
})
type Resource = typeof Resource.Type
const decodeList = Schema.decodeUnknownOption(Schema.fromJsonString(Schema.Struct({ items: Schema.Array(Resource) })))

/** Container states that last until a person changes the image, a secret or the spec. */
const BLOCKING_REASON =
  /^(?:ImagePullBackOff|ErrImagePull|ErrImageNeverPull|InvalidImageName|CreateContainer(?:Config)?Error)$/
const FAILURE_EVENT =
  /^(?:BackoffLimitExceeded|DeadlineExceeded|PodFailurePolicy|FailedIndexes|MaxFailedIndexesExceeded)$/
const COMPLETE: Status = { phase: 'succeeded', stat: 'Complete' }

const findCondition = ({ status }: Resource, type: string, value = 'True') =>
  status?.conditions?.find((condition) => condition.type === type && condition.status === value)

const listContainers = ({ status }: Resource) => [
  ...(status?.initContainerStatuses ?? []),
  ...(status?.containerStatuses ?? []),
]

const getTimestamp = ({ lastTimestamp, metadata }: Resource): string =>
  lastTimestamp ?? metadata.creationTimestamp ?? ''

/** OOMKilled, Evicted and the exit code appear only on the pod. `pods` are sorted newest first. */
function getFailedStatus(jobReason: string | null | undefined, pods: ReadonlyArray<Resource>): Status {
  const termination = pods
    .flatMap(listContainers)
    .map(({ state, lastState }) => state?.terminated ?? lastState?.terminated)
    .find((terminated) => terminated?.exitCode)
  const podReason = pods[0]?.status?.reason ?? termination?.reason
  const words = new Set(['Failed', jobReason, podReason === 'Error' ? undefined : podReason])
  return { phase: 'failed', stat: [...words].filter(Boolean).join(' '), exitCode: termination?.exitCode }
}

function findBlockingCause(pod: Resource) {
  if (pod.status?.phase !== 'Pending') return undefined
  const scheduling = findCondition(pod, 'PodScheduled', 'False')
  if (scheduling?.reason === 'Unschedulable') return scheduling
  return listContainers(pod).find(({ state }) => BLOCKING_REASON.test(state?.waiting?.reason ?? ''))?.state?.waiting
}

/** A Job counts a pending pod as active, so only its pods tell whether it runs. */
function getActiveStatus(
  job: Resource,
  pods: ReadonlyArray<Resource>,
  lastEvent: Resource | undefined,
): Status & Pick<Row, 'detail'> {
  if (findCondition(job, 'Suspended')) return { phase: 'waiting', stat: 'Suspended' }
  if (job.status?.ready || pods.some(({ status }) => status?.phase === 'Running'))
    return { phase: 'running', stat: 'Running' }
  const creationError = !job.status?.active && lastEvent?.reason === 'FailedCreate' ? lastEvent : undefined
  const cause = pods.map(findBlockingCause).find(Boolean) ?? creationError
  if (cause)
    return { phase: 'blocked', stat: 'Pending', reason: cause.reason ?? undefined, detail: cause.message ?? undefined }
  const hasStarted = pods.length > 0 && pods.every(({ status }) => status?.phase !== 'Pending')
  return hasStarted ? { phase: 'running', stat: 'Running' } : { phase: 'waiting', stat: 'Pending' }
}

function toJobRow(job: Resource, pods: ReadonlyArray<Resource>, lastEvent: Resource | undefined): Row {
  const identity = { id: job.metadata.name, identity: job.metadata.uid ?? undefined }
  const failed = findCondition(job, 'Failed')
  const ending = failed ?? findCondition(job, 'Complete')
  if (ending) {
    const runMs = Date.parse(ending.lastTransitionTime ?? '') - Date.parse(job.status?.startTime ?? '')
    return {
      ...identity,
      ...(failed ? getFailedStatus(failed.reason, pods) : COMPLETE),
      runMs: runMs >= 0 ? runMs : undefined,
    }
  }
  // These two conditions fix the outcome while pods still terminate. A short TTL may then delete the Job unseen.
  const failing = findCondition(job, 'FailureTarget')
  const statusIfGone = failing
    ? getFailedStatus(failing.reason, pods)
    : findCondition(job, 'SuccessCriteriaMet') && COMPLETE
  if (statusIfGone) return { ...identity, phase: 'running', stat: 'Terminating', statusIfGone }
  return { ...identity, ...getActiveStatus(job, pods, lastEvent) }
}

/** Events outlive a deleted Job, by an hour by default. */
function toEventRow({ involvedObject, reason }: Resource): Array<Row> {
  const status = reason === 'Completed' ? COMPLETE : FAILURE_EVENT.test(reason ?? '') && getFailedStatus(reason, [])
  return status && involvedObject?.name
    ? [{ id: involvedObject.name, identity: involvedObject.uid ?? undefined, ...status }]
    : []
}

/** Parses the JSON lists of jobs, pods and events. Only the first is required. */
function parseListing(stdout: string): Listing {
  const [jobList, ...otherLists] = stdout
    .split(/^(?=\{)/m)
    .filter((text) => text.startsWith('{'))
    .map((text) => decodeList(text))
  if (!jobList || Option.isNone(jobList)) {
    return {
      rows: [],
      unparsedLines: [`not a JSON list of jobs: ${splitLines(stdout.slice(0, 200))[0] ?? 'no output'}`],
    }
  }
  const newestFirst = otherLists
    .flatMap((list) => (Option.isSome(list) ? list.value.items : []))
    .reverse()
    .sort((a, b) => Date.parse(getTimestamp(b)) - Date.parse(getTimestamp(a)))
  const { Pod: pods = [], Event: events = [] } = Object.groupBy(newestFirst, ({ kind }) => kind ?? '')
  const podsByJob = Map.groupBy(pods, ({ metadata }) => metadata.ownerReferences?.[0]?.uid ?? '')
  const eventsByName = Map.groupBy(events, ({ involvedObject }) => involvedObject?.name)
  const jobRows = jobList.value.items.map((job) => {
    const { name, uid } = job.metadata
    const lastEvent = eventsByName.get(name)?.find(({ involvedObject }) => involvedObject?.uid === uid)
    eventsByName.delete(name)
    return toJobRow(job, podsByJob.get(uid ?? name) ?? [], lastEvent)
  })
  const deletedRows = [...eventsByName.values()].flatMap((jobEvents) =>
    jobEvents
      .flatMap(toEventRow)
      .filter((row) => row.identity === jobEvents[0]!.involvedObject?.uid)
      .slice(0, 1),
  )
  return { rows: [...jobRows, ...deletedRows], isComplete: true }
}

function buildScript(ids: ReadonlyArray<string>, args: ReadonlyArray<string>): string {
  const connectionArgs = omitListOptions(args, 'get')
  const podSelector = ids.length > 0 && ids.length <= MAX_SELECTOR_IDS ? `job-name in (${ids.join(',')})` : 'job-name'
  const buildCall = (...words: Array<string>) => joinPortableWords(['kubectl', 'get', ...words, '-o', 'json'])
  const listEvents = buildCall('events', ...connectionArgs, '--field-selector', 'involvedObject.kind=Job')
  const listPods = buildCall('pods', ...connectionArgs, '-l', podSelector)
  // The syntax suits both sh and cmd.exe.
  return `${buildCall('jobs', ...args)} && ${listPods} && ${listEvents}`
}

export const kubernetes: Lister = {
  // A Job's name is also a label value.
  canonicalizeId: (id) => /^(?:jobs?(?:\.batch)?\/)?([a-z\d](?:[a-z\d.-]{0,61}[a-z\d])?)$/.exec(id)?.[1],
  queue: {
    command: buildScript,
    parse: parseListing,
    // A role may allow reading Jobs only.
    ignoredMessages: /^Error from server \(Forbidden\): (?:pods|events) is forbidden/,
  },
  output: podLogs,
}
