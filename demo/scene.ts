import type { HostFixture } from './driver/host-fixture.ts'

/** One part of the tour: the default export of a file in `scenes/`. They play in the order of their file names. */
export interface Scene {
  readonly title: string
  readonly play: (fixture: HostFixture, narrate: (text: string) => void) => Promise<void>
}

/** The tour's value of the supervisor's `hangSeconds`. */
export const TOUR_HANG_SECONDS = 8

export const indentText = (text = ''): string => text.replace(/^/gm, '  ')
