// Runs each program in a session of its own on DSH 0.2, under the sandbox and with the default config.
import { homedir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import {
  HEALTHY_PROGRAMS,
  callProgram,
  isAvailable,
  listHungPrograms,
  startUnresponsiveServer,
  writeProgramFiles,
} from '../support/hang-programs.ts'
import { bootHost, findJobId } from '../support/hosts.ts'

export const needsHosts = true

/** Past the threshold of 2 minutes, with time for slow starts and late false alarms. */
const OBSERVATION_MS = 200_000

export default async function benchmarkHangs(report) {
  const server = await startUnresponsiveServer()
  const programs = [...listHungPrograms(server.port), ...HEALTHY_PROGRAMS].filter(isAvailable)
  const fixture = await bootHost('0.2', { env: { RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup') } })
  try {
    writeProgramFiles(fixture.workspace)
    const runs = []
    for (const program of programs) {
      const conversation = await fixture.createSession()
      const [result] = await conversation.runTurn('Run it.', callProgram(program))
      runs.push({ ...program, conversation, id: findJobId(result), requestCount: conversation.requests.length })
    }
    await sleep(OBSERVATION_MS)
    for (const { name, wait, conversation, id, requestCount } of runs) {
      const notices = conversation.requests.slice(requestCount).map(({ newMessages }) => newMessages)
      const hangs = notices.filter((text) => text.includes('may be hung'))
      const [status, evidence] = (await conversation.callTool('job_inspect', { id, tail: 0 })).split('\n')
      report({
        work: `${wait ? 'Hung' : 'Healthy'}: ${name}`,
        result: `${notices.map((text) => /may be hung: (.*)/.exec(text)?.[1] ?? text).join('; ') || 'no notice'} [${evidence}]`,
        target: wait ? 'one notice' : 'no notice',
        met: wait
          ? hangs.length === 1 && hangs[0].includes(wait)
          : notices.length === 0 && status.includes(' running '),
      })
    }
  } finally {
    await fixture.close()
    server.close()
  }
}
