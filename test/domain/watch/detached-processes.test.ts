import { expect, it } from 'vitest'
import { findDetachedLaunches, selectDetachedPids } from '../../../src/domain/watch/detached-processes.ts'
import { createProvider } from '../../support/watch-model.ts'

const providers = [
  { id: 'pid', preset: 'pid' },
  { id: 'gpu', preset: 'pid', ssh: 'me@gpu' },
].map(createProvider)

const LISTING = `
   10     1 2-01:00:00 python train.py --lr 3
   20     1      00:01 bash -c cd run && nohup python train.py --lr 1 > log &
   21    20      00:01 python train.py --lr 1
   22    21      00:01 python train.py --lr 1
   23     1      00:01 python train.py --lr 2
   30     1      00:01 /bin/bash ./run.sh
   40     1      00:01 /opt/bin/solver input
   50     1      00:01 bash -c make; make test
   51    50      00:01 make
   60     9      00:00 ps -ww -x -o pid= -o ppid= -o etime= -o args=`

const findPids = (command, printedText = '') =>
  findDetachedLaunches(command, providers).flatMap(({ provider, calls }) =>
    selectDetachedPids(LISTING, calls, 5000, printedText).map((pid) => `${provider.id}:${pid}`),
  )

it.each([
  ['cd run && nohup python train.py --lr 1 > log &', ['pid:21']],
  ['for lr in 1 2; do CUDA_VISIBLE_DEVICES=0 nohup python train.py --lr $lr &> $lr.log & done', ['pid:21', 'pid:23']],
  ['setsid -f ./run.sh', ['pid:30']],
  [`nohup bash -c 'make; make test' &`, ['pid:50']],
  ['ssh gpu "nohup conda run -n a python train.py --lr 2 >log 2>&1 &"', ['gpu:23']],
  ['nohup python train.py --lr 3 &', []],
  ['nohup python train.py --lr 1', []],
  ['python train.py --lr 1 &', []],
  ['echo "nohup ./run.sh &"', []],
  ['ssh other "setsid ./run.sh"', []],
])('finds the processes that %j detached', (command, expected) => {
  expect(findPids(command)).toEqual(expected)
})

it('uses a printed pid when the program has replaced itself, unless that process is old', () => {
  expect(findPids('nohup ./solve.sh & echo $!', 'started 40 on 10 cores')).toEqual(['pid:40'])
})
