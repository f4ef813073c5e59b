import { SessionId } from '../shared/session.ts'
import { type Ledger, getLoginError, listVisibleJobs } from './ledger.ts'
import type { Provider, ProviderConfigError } from './provider.ts'

export function createConfigAlert({ name, cause, usable }: ProviderConfigError) {
  const [effect, effectZh] = usable ? ['has a mistake', '配置有误'] : ['is not used', '未启用']
  return {
    key: `watch-config:${name}:${cause}`,
    message: `The job-watch provider ${name} ${effect}: ${cause}.`,
    messageZh: `job-watch 的 provider ${name} ${effectZh}。${cause}`,
  }
}

/** One alert for each provider whose jobs are stale. */
export function createOutageAlerts(ledger: Ledger, providers: ReadonlyArray<Provider>) {
  const stale = listVisibleJobs(ledger).filter((job) => job.stale)
  return [...Map.groupBy(stale, (job) => job.provider)].map(([id, jobs]) => {
    const job = jobs[0]!
    const provider = providers.find((provider) => provider.id === id)
    const label = provider?.label ?? job.candidates?.join(' / ') ?? id
    const loginError = getLoginError(ledger, job)
    const login = `ssh ${provider?.ssh ?? 'HOST'}`
    const messages = loginError
      ? {
          message: `The ssh login for ${label} was refused (${loginError}). Polling has stopped, so that the account is not locked. Make "${login}" work without a prompt, by loading the key or opening a master connection, and then refresh.`,
          messageZh: `${label} 的 ssh 登录被拒绝（${loginError}）。为避免账号被锁定，轮询已停止。请加载密钥或建立主连接，使“${login}”无需输入即可登录，然后刷新。`,
        }
      : {
          message: `${label} is not answering (${job.stale?.error}). Its jobs keep their last known state.`,
          messageZh: `${label} 没有响应（${job.stale?.error}），其作业保持最后已知的状态。`,
        }
    return {
      key: `watch-outage:${id}`,
      sessions: [...new Set(jobs.map((job) => SessionId(job.sessionId)))],
      ...messages,
    }
  })
}
