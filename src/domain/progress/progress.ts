/**
 * The scope of a value is in its name: `percent` and `etaMs` always describe the whole run, and the `stage` fields
 * describe one part of it. A consumer that ignores the stage fields therefore never mistakes a stage for the run.
 */
export interface Progress {
  readonly percent?: number
  readonly percentPerMinute?: number
  readonly etaMs?: number
  /** Present only when `percent` is not known. */
  readonly stagePercent?: number
  /** Present only when `etaMs` is not known. */
  readonly stageEtaMs?: number
  /** The origin of `etaMs` or `stageEtaMs`: printed by the program, or estimated from the observed rate. */
  readonly etaSource?: 'program' | 'estimate'
  readonly stage?: string
  readonly message?: string
}
