import { expect, it } from 'vitest'
import { createConfigAlert, createOutageAlerts } from '../../src/domain/watch/alerts.ts'
import { toTaskRecord } from '../../src/domain/watch/views.ts'
import { describeAlert, describeStatus } from '../../src/plugin/client/text/describe.ts'
import { en } from '../../src/plugin/client/text/en.ts'
import { zh } from '../../src/plugin/client/text/zh.ts'
import { applyTestPoll, createLedger, createProvider } from '../support/watch-model.ts'

const provider = createProvider({ preset: 'slurm' })
const ledger = createLedger(provider, ['7'])
const job = ledger.jobs.get('p:7')

it('shows a job that no provider has listed as not listed yet', () => {
  expect(describeStatus(toTaskRecord(job), en)).toBe('State unknown (not listed yet)')
})

it.each([
  ['unknown', 'back at the shell prompt', '已结束，结果未知（已回到 shell 提示符）'],
  ['failed', 'FAILED by signal 9', '失败（被信号 9 终止）'],
  ['failed', 'walltime limit exceeded', '失败（超出 walltime 限制）'],
  ['cancelled', 'deleted', '已取消（已删除）'],
  ['failed', 'TIMEOUT', '失败（TIMEOUT）'],
])("translates a preset's own phrase in an ending: %s, %s", (outcome, stat, expected) => {
  expect(describeStatus(toTaskRecord({ ...job, state: 'done', seenAt: 1, outcome, stat }), zh)).toBe(expected)
})

const [outageAlert] = createOutageAlerts(applyTestPoll(ledger, provider, { failure: 'timed out after 45s' }), [])

it.each([
  [outageAlert, 'p 没有响应，其作业保持最后已知的状态。', 'timed out after 45s'],
  [createConfigAlert({ name: 'p', cause: 'id is required' }), 'job-watch 的 provider p 未启用。', 'id is required'],
  [{ message: 'Cannot use it.' }, zh.hostFault, 'Cannot use it.'],
  [{ message: 'Not sent.', messageZh: '发送失败（HTTP 500）。' }, '发送失败（HTTP 500）。', undefined],
])("separates an alert's English cause from its Chinese summary: %#", (alert, summary, cause) => {
  expect(describeAlert(alert, zh)).toEqual({ summary, cause })
  expect(describeAlert(alert, en)).toEqual({ summary: alert.message })
})
