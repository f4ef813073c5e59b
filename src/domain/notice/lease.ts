export const LEASE_RENEWAL_MS = 60_000
/** A host that has not renewed its lease for this long has exited, even if another process now has its pid. */
const LEASE_DURATION_MS = 5 * LEASE_RENEWAL_MS

/** The latest renewal that this host has read from another host's lease. */
export interface LeaseObservation {
  /** The other host's stamp, in wall time. */
  readonly renewedAt: number
  /** In this host's steady time. */
  readonly expiresAt: number
}

/** Wall time counts only at the first observation, so that a suspend or a clock change expires no lease. */
export function observeLease(
  previous: LeaseObservation | undefined,
  renewedAt: number,
  time: { readonly now: number; readonly wallTime: number },
): LeaseObservation {
  if (previous?.renewedAt === renewedAt) return previous
  const ageMs = previous ? 0 : Math.max(0, time.wallTime - renewedAt)
  return { renewedAt, expiresAt: time.now - ageMs + LEASE_DURATION_MS }
}
