/** Why tmon gave no usable answer. `timeout` is a server that exists and is slow. */
export type TmonReasonCode = 'notRunning' | 'badPortFile' | 'timeout' | 'noConnection' | 'httpStatus' | 'badReply'

/** The response of `GET /tmon/status`. `port` is null while tmon has no valid port file. */
export type TmonStatus =
  | { readonly reachable: true; readonly port: number; readonly version: string }
  | {
      readonly reachable: false
      readonly port: number | null
      readonly version: null
      readonly reason: string
      readonly reasonCode: TmonReasonCode
    }
