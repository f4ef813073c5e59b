import { waitUntil } from './hosts.ts'

/** A patch for the job-watch row that polls quickly enough for a test. */
export const createWatchPatch = (config = {}) => [
  { id: 'job-watch', config: { minPollGapSeconds: 0.3, pollMinutes: 0.01, ...config } },
]

/** A session's entry in the sidebar's state. */
export const getMark = async (fixture, chat) =>
  (await (await fixture.host.request('/api/job-watch/state')).json()).sessions[chat.id]

export const waitForMark = (fixture, chat, description, check) =>
  waitUntil(async () => {
    const mark = await getMark(fixture, chat)
    return mark && check(mark) && mark
  }, description)
