import { readdirSync, readFileSync } from 'node:fs'
import * as Schema from 'effect/Schema'
import { expect, it } from 'vitest'
import { parseStored } from '../../src/domain/shared/stored.ts'
import { SETTINGS_VERSION, StoredSettings } from '../../src/domain/timer/settings-schema.ts'
import { LEDGER_VERSION, Ledger } from '../../src/domain/watch/ledger.ts'
import { HISTORY_VERSION, HistoryEntry } from '../../src/domain/task/history.ts'
import { MONITOR_FILE_VERSION, MonitorFile } from '../../src/services/monitor/monitor-records.ts'
import { PlanFile } from '../../src/services/timer/plan-store.ts'
import { Owners } from '../../src/services/tmon/owners.ts'
import { StoredMessage, StoredNotice, WakeFile } from '../../src/domain/notice/schema.ts'
import { HostRecord } from '../../src/services/storage/leases.ts'
import { EventClaim } from '../../src/services/webhook/webhook.ts'

// A released sample is never edited. A new format version adds one.
const DIRECTORY = new URL('../fixtures/stored/', import.meta.url)
const SAMPLES = readdirSync(DIRECTORY)
const FORMATS = {
  'job-watch': { version: LEDGER_VERSION, schema: Ledger },
  history: { version: HISTORY_VERSION, schema: HistoryEntry },
  monitors: { version: MONITOR_FILE_VERSION, schema: MonitorFile },
  'time-budgets': { version: 1, schema: PlanFile },
  notices: { version: 1, schema: StoredNotice },
  messages: { version: 1, schema: StoredMessage },
  hosts: { version: 1, schema: HostRecord },
  webhook: { version: 1, schema: EventClaim },
  wakes: { version: 1, schema: WakeFile },
  'tmon-owners': { version: 1, schema: Owners },
  'dsh-time-watchdog': { version: SETTINGS_VERSION, schema: StoredSettings },
}

it.each(SAMPLES)('opens %s and saves it again with nothing lost', (file) => {
  const format = FORMATS[file.split('.')[0]]
  const text = readFileSync(new URL(file, DIRECTORY), 'utf8')
  const saved = Schema.encodeSync(format.schema)(parseStored(text, format).value)
  expect(saved).toMatchObject({ ...JSON.parse(text), version: format.version })
})

it.each(Object.entries(FORMATS))('has a sample of the newest version of %s', (name, { version }) => {
  expect(SAMPLES).toContain(`${name}.v${version}.json`)
})
