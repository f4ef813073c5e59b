/** A length of time as DSH's own clock shows it: `9s`, `4m 05s`, `2h 00m 31s`. */
export function formatElapsed(ms: number): string {
  const total = Math.max(0, Math.floor(ms / 1000))
  const hours = Math.floor(total / 3600)
  const minutes = Math.floor(total / 60) % 60
  const seconds = total % 60
  if (hours > 0) return `${hours}h ${twoDigits(minutes)}m ${twoDigits(seconds)}s`
  return minutes > 0 ? `${minutes}m ${twoDigits(seconds)}s` : `${seconds}s`
}

const twoDigits = (value: number): string => String(value).padStart(2, '0')
