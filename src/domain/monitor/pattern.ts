import { type AST, parseRegExpLiteral, visitRegExpAST } from '@eslint-community/regexpp'
import * as Result from 'effect/Result'
import { ValidationError } from '../shared/errors.ts'
import { escapeForRegExp } from '../shared/text.ts'
import { findLineEnd, findLineStart } from '../terminal/line-assembler.ts'
import { translatePattern } from './dialect.ts'

export const MAX_PATTERN_CHARS = 2000
/** The most steps that a pattern may take at one position of the text and still run in the host. */
const MAX_STEPS_IN_HOST = 256
const MIN_USEFUL_LITERAL = 2

export type Pattern = {
  /** The tool parameter that it came from, for error messages. */
  readonly parameter: string
  readonly source: string
  readonly flags: string
  readonly groupNames: ReadonlyArray<string>

  readonly hasGrepAlternation: boolean
} & (
  | { readonly runsIn: 'host'; readonly scan: RegExp; readonly line: RegExp }
  /** `scan` finds candidate lines in a whole block at once, and never backtracks far. */
  | { readonly runsIn: 'child'; readonly scan: RegExp | undefined }
)

/** A matching line of a block. All are indexes into the block's text. */
export interface LineMatch {
  readonly start: number
  readonly end: number
  readonly matchIndex: number
}

export interface MatchResult {
  readonly matches: ReadonlyArray<LineMatch>
  /** The last value that each named group captured. */
  readonly groups: Readonly<Record<string, string | undefined>>
}

/** Checks a pattern and decides where it may run, without ever running it: V8 cannot be interrupted as it compiles. */
export const compilePattern = (
  written: string,
  caseSensitive: boolean,
  parameter = 'pattern',
): Result.Result<Pattern, ValidationError> =>
  Result.try({
    try(): Pattern {
      const { source, ignoresCase, hasGrepAlternation } = translatePattern(written)
      const unicode = /\\[pPu]\{/.test(source) ? 'u' : ''
      const flags = (caseSensitive && !ignoresCase ? '' : 'i') + unicode
      const line = new RegExp(source, flags)
      const { pattern } = parseRegExpLiteral(line)
      const groupNames: Array<string> = []
      visitRegExpAST(pattern, { onCapturingGroupEnter: ({ name }) => void groupNames.push(...(name ? [name] : [])) })
      const required = findRequiredLiterals(pattern.alternatives)
      const isUseful = getMinLength(required) >= MIN_USEFUL_LITERAL && required.join('').length <= MAX_STEPS_IN_HOST

      const common = { parameter, source, flags, groupNames, hasGrepAlternation }
      if (estimateCost(pattern.alternatives).steps <= MAX_STEPS_IN_HOST) {
        return { ...common, runsIn: 'host', scan: new RegExp(source, `gm${flags}`), line }
      }
      const scan = isUseful ? new RegExp(required.map(escapeForRegExp).join('|'), `gi${unicode}`) : undefined
      return { ...common, runsIn: 'child', scan }
    },
    catch: (error) =>
      new ValidationError(`${parameter} is not a valid JavaScript regular expression: ${(error as Error).message}`),
  })

/** The non-empty lines of `block` that `scan` finds and `line` confirms. */
function scanLines(block: string, scan: RegExp, line?: RegExp): Array<LineMatch> {
  const matches: Array<LineMatch> = []
  scan.lastIndex = 0
  for (let candidate; (candidate = scan.exec(block));) {
    const { index } = candidate
    const start = findLineStart(block, index)
    const end = findLineEnd(block, index)
    // The scan can cross a line break, as `\s` does, so only the line alone decides.
    const column = line ? block.slice(start, end).search(line) : 0
    if (end > start && column >= 0) matches.push({ start, end, matchIndex: start + column })
    scan.lastIndex = end + 1
  }
  return matches
}

export function matchInHost({ scan, line, groupNames }: Pattern & { runsIn: 'host' }, block: string): MatchResult {
  const matches = scanLines(block, scan, line)
  const groups: Record<string, string | undefined> = {}
  for (const { start, end } of groupNames.length > 0 ? matches : []) {
    const captured = line.exec(block.slice(start, end))!.groups!
    for (const name of groupNames) groups[name] = captured[name] ?? groups[name]
  }
  return { matches, groups }
}

/** The lines that may match, for the child process, and a function that maps its result back to `block`. */
export function selectCandidates(block: string, scan: RegExp) {
  const shifts = new Map<number, number>()
  let candidateText = ''
  for (const { start, end } of scanLines(block, scan)) {
    shifts.set(candidateText.length, start - candidateText.length)
    candidateText += `${block.slice(start, end)}\n`
  }
  const restorePositions = ({ matches, groups }: MatchResult): MatchResult => ({
    groups,
    matches: matches.map(({ start, end, matchIndex }) => {
      const shift = shifts.get(start)!
      return { start: start + shift, end: end + shift, matchIndex: matchIndex + shift }
    }),
  })
  return { candidateText, restorePositions }
}

/** The paths through a part of a pattern, and the steps that trying all of them takes. */
interface Cost {
  readonly paths: number
  readonly steps: number
}

const UNBOUNDED: Cost = { paths: Infinity, steps: Infinity }
const concatenateCosts = (a: Cost, b: Cost): Cost => ({ paths: a.paths * b.paths, steps: a.steps + a.paths * b.steps })

function estimateCost(alternatives: ReadonlyArray<AST.Alternative>): Cost {
  return alternatives
    .map(({ elements }) => elements.map(estimateElementCost).reduce(concatenateCosts, { paths: 1, steps: 1 }))
    .reduce((a, b) => ({ paths: a.paths + b.paths, steps: a.steps + b.steps }))
}

function estimateElementCost(element: AST.Element): Cost {
  switch (element.type) {
    case 'Group':
      return element.modifiers ? UNBOUNDED : estimateCost(element.alternatives)
    case 'CapturingGroup':
      return estimateCost(element.alternatives)
    case 'Assertion':
      return element.kind === 'lookahead' || element.kind === 'lookbehind' ? UNBOUNDED : { paths: 1, steps: 1 }
    case 'Backreference':
      return UNBOUNDED
    case 'Quantifier': {
      if (element.max > MAX_STEPS_IN_HOST) return UNBOUNDED
      const once = estimateElementCost(element.element)
      const optional = { paths: once.paths + 1, steps: once.steps }
      const copies = Array.from({ length: element.max }, (_, index) => (index < element.min ? once : optional))
      return copies.reduce(concatenateCosts, { paths: 1, steps: element.max === 0 ? once.steps : 0 })
    }
    default:
      // A Unicode property is hundreds of ranges, and slow to compile.
      return { paths: 1, steps: /\\p\{/i.test(element.raw) ? 64 : 1 }
  }
}

const getMinLength = (literals: ReadonlyArray<string>): number => Math.min(...literals.map(({ length }) => length))

/** Strings of which every match holds at least one. An empty string among them means that nothing is known. */
function findRequiredLiterals(alternatives: ReadonlyArray<AST.Alternative>): Array<string> {
  return alternatives.flatMap(({ elements }) => {
    let best = ['']
    let run = ''
    for (const element of elements) {
      run = element.type === 'Character' ? run + String.fromCodePoint(element.value) : ''
      const inner = element.type === 'Quantifier' && element.min > 0 ? element.element : element
      const isGroup = inner.type === 'Group' || inner.type === 'CapturingGroup'
      const candidate = isGroup ? findRequiredLiterals(inner.alternatives) : [run]
      if (getMinLength(candidate) > getMinLength(best)) best = candidate
    }
    return best
  })
}
