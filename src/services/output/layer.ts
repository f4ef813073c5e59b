import { LogFiles } from './log-files.ts'

export const layer = LogFiles.layer
