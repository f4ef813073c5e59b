import { type Job, type Ledger, type OutboxEntry, isUnreachable } from './ledger.ts'
import { isExpectedToEnd } from './outbox-entries.ts'

/** A live host relays its entries by its next heartbeat. After this long, its pid belongs to another program. */
const OWNER_TIMEOUT_MS = 150_000
const RETENTION_MS = 30 * 86_400_000

/** Where hosts share a ledger, the host that registered a job relays its entries for as long as it is alive. */
export const mayRelayEntry = (entry: OutboxEntry, host: number, isOwnerAlive: boolean, now: number): boolean =>
  entry.host === host || !isOwnerAlive || now - entry.writtenAt > OWNER_TIMEOUT_MS

export function removeOutboxEntries(ledger: Ledger, isSelected: (entry: OutboxEntry) => boolean): Ledger {
  const outbox = ledger.outbox.filter((entry) => !isSelected(entry))
  return outbox.length === ledger.outbox.length ? ledger : { ...ledger, outbox }
}

export const pruneOutbox = (ledger: Ledger, now: number): Ledger =>
  removeOutboxEntries(ledger, ({ writtenAt }) => now - writtenAt >= RETENTION_MS)

/** The jobs whose end will wake their session, and which need nobody's intervention to reach it. */
export const listAwaitedJobs = (ledger: Ledger): Array<Job> =>
  [...ledger.jobs.values()].filter((job) => job.wake && isExpectedToEnd(job) && !isUnreachable(ledger, job))
