import { type CSSProperties, memo, type ReactNode } from 'react'
import { GAP_LINE } from '../../../domain/output/gap-line.ts'
import type { LineRange } from '../../../domain/output/scrollback.ts'
import type { StyleSpan, TextStyle } from '../../../domain/terminal/style.ts'
import type { SearchMatch } from '../../../domain/ui/find.ts'
import { useText } from '../page.tsx'

/** Lines are rendered in blocks, so that new output lays out only the last one. */
const BLOCK_LINES = 50

/** The first 16 colours of xterm's palette follow the theme. The rest are a 6×6×6 cube and 24 greys. */
function toCssColor(color: number | string | undefined): string | undefined {
  if (typeof color !== 'number') return color
  if (color < 16) return `var(--lr-ansi-${color})`
  const getLevel = (divisor: number) => [0, 95, 135, 175, 215, 255][Math.floor((color - 16) / divisor) % 6]
  return `rgb(${[36, 6, 1].map((divisor) => (color < 232 ? getLevel(divisor) : color * 10 - 2312)).join()})`
}

function toCssStyle({ fg, bg, bold, dim, italic, underline, inverse }: TextStyle): CSSProperties {
  const [color, background] = inverse
    ? [toCssColor(bg) ?? 'var(--dsw-alias-bg-layer-1)', toCssColor(fg) ?? 'var(--dsw-alias-label-primary)']
    : [toCssColor(fg), toCssColor(bg)]
  return {
    color,
    backgroundColor: background,
    fontWeight: bold && 600,
    opacity: dim && 0.65,
    fontStyle: italic && 'italic',
    textDecoration: underline && 'underline',
  }
}

/** The part of `line` from `start` to `end`, in its styles. */
function renderStyled(line: string, spans: ReadonlyArray<StyleSpan>, start: number, end: number): Array<ReactNode> {
  const parts: Array<ReactNode> = []
  for (const [spanStart, spanEnd, style] of spans) {
    const from = Math.max(start, spanStart)
    const to = Math.min(end, spanEnd)
    if (from >= to) continue
    parts.push(
      line.slice(start, from),
      <span key={from} style={toCssStyle(style)}>
        {line.slice(from, to)}
      </span>,
    )
    start = to
  }
  return [...parts, line.slice(start, end)]
}

interface LinesProps {
  readonly range: LineRange
  readonly matches: ReadonlyArray<SearchMatch>
  readonly current: SearchMatch | undefined
}

function StyledLines({ range: { first, lines, styles }, matches, current }: LinesProps) {
  const gapLabel = useText().screen.gap
  const matchesByLine = Map.groupBy(matches, ({ line }) => line)
  return lines.map((line, index) => {
    if (line === GAP_LINE)
      return (
        <span key={index} className="lr-gap">
          {gapLabel}
        </span>
      )
    const spans = styles?.[index] ?? []
    const parts: Array<ReactNode> = []
    let offset = 0
    for (const match of matchesByLine.get(first + index) ?? []) {
      parts.push(
        renderStyled(line, spans, offset, match.start),
        <mark key={match.start} data-current={match === current}>
          {line.slice(match.start, match.end)}
        </mark>,
      )
      offset = match.end
    }
    return [parts, renderStyled(line, spans, offset, line.length), '\n']
  })
}

const isSameBlock = (a: LinesProps, b: LinesProps): boolean =>
  a.matches.length + b.matches.length === 0 &&
  a.range.lines.length === b.range.lines.length &&
  a.range.lines.every(
    (line, index) => line === b.range.lines[index] && a.range.styles?.[index] === b.range.styles?.[index],
  )

const Block = memo(function Block(props: LinesProps) {
  const { lines, styles } = props.range
  const isPlain = props.matches.length === 0 && !styles?.some((spans) => spans?.length) && !lines.includes(GAP_LINE)
  return <div>{isPlain ? `${lines.join('\n')}\n` : <StyledLines {...props} />}</div>
}, isSameBlock)

const getBlockIndex = (line: number): number => Math.floor(line / BLOCK_LINES)

export function ScreenLines({ range, matches, current }: LinesProps) {
  const matchesByBlock = Map.groupBy(matches, ({ line }) => getBlockIndex(line))
  return [...Map.groupBy(range.lines, (_, index) => getBlockIndex(range.first + index))].map(([blockIndex, lines]) => {
    const first = Math.max(range.first, blockIndex * BLOCK_LINES)
    const styles = range.styles?.slice(first - range.first, first - range.first + lines.length)
    return (
      <Block
        key={blockIndex}
        range={{ first, lines, styles }}
        matches={matchesByBlock.get(blockIndex) ?? []}
        current={current}
      />
    )
  })
}
