/** A colour is an index into the xterm 256-colour palette, or `#rrggbb`. */
export interface TextStyle {
  readonly fg?: number | string
  readonly bg?: number | string
  readonly bold?: true
  readonly dim?: true
  readonly italic?: true
  readonly underline?: true
  readonly inverse?: true
}

/** `start` and `end` are UTF-16 indexes into a line. */
export type StyleSpan = readonly [start: number, end: number, style: TextStyle]

const ATTRIBUTES: Readonly<Record<number, Partial<Record<keyof TextStyle, true | undefined>>>> = {
  1: { bold: true },
  2: { dim: true },
  3: { italic: true },
  4: { underline: true },
  7: { inverse: true },
  22: { bold: undefined, dim: undefined },
  23: { italic: undefined },
  24: { underline: undefined },
  27: { inverse: undefined },
  39: { fg: undefined },
  49: { bg: undefined },
}

const toByte = (value: number): number => Math.min(value, 255)

/** The style after a Select Graphic Rendition sequence, `ESC [ parameters m`. */
export function applySgr(style: TextStyle, parameters: ReadonlyArray<number>): TextStyle {
  let next: Record<string, unknown> = parameters.length === 0 ? {} : { ...style }
  const rest = [...parameters]
  for (let code; (code = rest.shift()) !== undefined;) {
    const [group, colour] = [Math.floor(code / 10), code % 10]
    const layer = group === 3 || group === 9 ? 'fg' : 'bg'
    if (code === 0) next = {}
    else if ([3, 4, 9, 10].includes(group) && colour < 8) next[layer] = group > 4 ? colour + 8 : colour
    else if (code === 38 || code === 48 || code === 58) {
      const valueCount = rest.shift() === 2 ? 3 : 1
      const values = rest.splice(0, valueCount).map(toByte)
      const hex = values.map((value) => value.toString(16).padStart(2, '0')).join('')
      if (code !== 58) next[layer] = values.length === 3 ? `#${hex}` : values[0]
    } else Object.assign(next, ATTRIBUTES[code])
  }
  return Object.fromEntries(Object.entries(next).filter(([, value]) => value !== undefined))
}
