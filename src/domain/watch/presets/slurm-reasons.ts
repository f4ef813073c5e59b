import type { Row } from '../status.ts'

export const NEVER_STARTS = 'DependencyNeverSatisfied'

const HELD_STATES = new Set(['SPECIAL_EXIT', 'REQUEUE_HOLD', 'RESV_DEL_HOLD'])
/** `JobHeldUser` is absent: the user asked for that hold. */
const BLOCKING_REASON = new RegExp(
  `^(?:${NEVER_STARTS}|JobHeldAdmin|JobHoldMaxRequeue|Partition(?:TimeLimit|NodeLimit|Config)|BadConstraints|` +
    'Invalid(?:Account|QOS)|(?:QOS|Account)NotAllowed|Reservation(?:Deleted|Invalid)|MaxMemPerLimit|QOSMin\\w+|' +
    '(?:QOS|Assoc)Max\\w+PerJob(?:Limit)?)$|requeued.held$|requeued.in.held.state$',
)

/** Whether a pending job stays pending until someone changes, releases or cancels it. */
export const needsIntervention = (stat: string, reason = ''): boolean =>
  HELD_STATES.has(stat) || BLOCKING_REASON.test(reason)

export interface DependentRow extends Row {
  /** Such as `afterok:8(unfulfilled),afterany:5_*(unfulfilled)`. With `?` for `,`, any one of them is enough. */
  readonly dependency?: string
}

/** Slurm marks only the first job of a broken dependency chain. This marks those that wait for it too. */
export function markBrokenChains(rows: ReadonlyArray<DependentRow>): ReadonlyArray<Row> {
  const marked = new Set(rows.filter(({ reason }) => reason === NEVER_STARTS))
  if (marked.size === 0) return rows
  const waiting = rows.filter(({ phase, reason }) => phase === 'waiting' && reason === 'Dependency')
  const dependents = new Map<string, Array<DependentRow>>()
  const targetsByRow = new Map(waiting.map((row) => [row, listTargets(row)]))
  for (const [row, targets] of targetsByRow) {
    for (const target of targets) (dependents.get(target) ?? dependents.set(target, []).get(target)!).push(row)
  }
  const blockedIds = new Set<string>()
  // A Set's iterator also visits the rows that are added meanwhile.
  for (const { id, indexes } of marked) {
    for (const target of [id, `${id}_${indexes}`].filter((target) => !blockedIds.has(target))) {
      blockedIds.add(target)
      for (const row of dependents.get(target) ?? []) {
        const needsAll = !row.dependency?.includes('?')
        if (needsAll || targetsByRow.get(row)!.every((other) => blockedIds.has(other))) marked.add(row)
      }
    }
  }
  return rows.map((row) => (marked.has(row) ? { ...row, phase: 'blocked', reason: NEVER_STARTS } : row))
}

/** The ids that `row` still waits for. A condition without an id, such as `singleton`, gives an empty string. */
function listTargets({ dependency = '', indexes }: DependentRow): Array<string> {
  const conditions = dependency.split(/[,?]/).filter((condition) => !condition.endsWith('(failed)'))
  return conditions.map((condition) => {
    const [, type, target = ''] = /^(\w+):(\d+(?:_\d+)?)/.exec(condition) ?? []
    return type === 'aftercorr' && indexes !== undefined ? `${target}_${indexes}` : target
  })
}
