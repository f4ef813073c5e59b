// node watch-registrar.ts LEDGER PREFIX: registers jobs until it is killed, and prints each id once it is confirmed.
import { writeSync } from 'node:fs'
import { createDiskWatchLayer } from './watch-on-disk.ts'

const [path, prefix] = process.argv.slice(2)
const row = await createDiskWatchLayer(path, { id: 'hpc', command: 'list', linePattern: '^(.+)$' })
for (let number = 0; ; number++) {
  await row.callTool({ jobIds: [`${prefix}-${number}`] })
  writeSync(1, `${prefix}-${number}\n`)
}
