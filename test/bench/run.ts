// `npm run bench [topic...]`. Each `<topic>.bench.ts` default-exports `async (report) => {}`, and calls
// `report({ work, result, target?, met? })` once a row. One that needs real DSH also exports `needsHosts = true`.
import { execFileSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { prepareHosts } from '../support/prepare-hosts.ts'

const report = ({ work, result, target = '', met }) =>
  console.log(`| ${[work, result, target, met === undefined ? '' : met ? 'met' : 'MISSED'].map(escape).join(' | ')} |`)
const escape = (cell) => String(cell).replaceAll('|', '\\|')

const [first, ...rest] = process.argv.slice(2)
if (first === '--only') {
  const { default: bench, needsHosts } = await import(`./${rest[0]}.bench.ts`)
  const cleanUp = needsHosts ? await prepareHosts() : undefined
  await bench(report).finally(cleanUp)
} else {
  const all = readdirSync(import.meta.dirname).flatMap((file) => /^(.*)\.bench\.ts$/.exec(file)?.[1] ?? [])
  console.log('| Work | Result | Target | |\n|---|---|---|---|')
  // A process each, so that one topic's heap and compiled code do not colour the next.
  for (const topic of first ? [first, ...rest] : all) {
    execFileSync(process.execPath, [...process.execArgv, import.meta.filename, '--only', topic], { stdio: 'inherit' })
  }
}
