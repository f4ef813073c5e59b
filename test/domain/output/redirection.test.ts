import { expect, it } from 'vitest'
import { parseRedirections } from '../../../src/domain/output/redirection.ts'

it.each([
  ['node server.js > srv.log 2>&1', ['stdout srv.log']],
  ['make>out 2>>err', ['stdout out', 'stderr >> err']],
  ['python3 a2>out', ['stdout out']],
  ['cd api && npm start &> "my logs/服务.log"', ['stdout api/my logs/服务.log']],
  ['cd api && run >& /var/x.log', ['stdout /var/x.log']],
  ['python train.py *> C:\\logs\\a.log', ['stdout C:\\logs\\a.log']],
  ['echo "a > b" \'>\' c', []],
  ['run >&2', []],
  ['run > $LOG', []],
  ['echo x > config; run', []],
  ['echo x > config && run', []],
  ['cat > a.py <<EOF\nprint(1 > 0)\nEOF', []],
  ['run | tail > x', []],
])('finds the redirections of %s', (command, expected) => {
  const found = parseRedirections(command)
  expect(found.map(({ channel, isAppend, path }) => `${channel} ${isAppend ? '>> ' : ''}${path}`)).toEqual(expected)
})
