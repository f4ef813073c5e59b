import assert from 'node:assert/strict'
import * as fc from 'fast-check'
import { parseRedirections } from '../../src/domain/output/redirection.ts'

const SYNTAX = [
  '>',
  '>>',
  '2>',
  '&>',
  '2>&1',
  ' ',
  '"',
  "'",
  '\\',
  '&&',
  'cd ',
  ';',
  '|',
  '$',
  '\n',
  '\0',
  '日志',
  'a.log',
]
const command = fc
  .array(fc.oneof(fc.constantFrom(...SYNTAX), fc.string({ maxLength: 4 })), { maxLength: 30, size: 'max' })
  .map((parts) => parts.join(''))

export default fc.property(command, (text) => {
  for (const { path } of parseRedirections(text)) assert.match(path, /^[^$*?\0]+$/)
})
