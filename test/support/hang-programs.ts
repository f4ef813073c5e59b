// Real programs that hang, and healthy ones that are just as silent, model-labelled.
import { spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { realpathSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'

const getToolPath = (name) => realpathSync(join(import.meta.dirname, '../../node_modules/.bin', name))
const GO_RUN = 'GOCACHE=$PWD/go-cache go run roles.go'
const STEPS = `for step in range(1, 6):\n    print(f"step {step}/100", flush=True)\n    time.sleep(0.4)`
const NODE_STEPS = `for (let i = 1; i <= 5; i++) { console.log('item', i); await new Promise((r) => setTimeout(r, 400)) }`
const createJavaClass = (name, body) =>
  `public class ${name} { public static void main(String[] args) throws Exception {
    for (int i = 1; i <= 5; i++) { System.out.println("batch " + i); Thread.sleep(400); }
    ${body} } }`

const FILES = {
  'deadlock.py': `import threading, time
${STEPS}
a, b = threading.Lock(), threading.Lock()
def take(first, second):
    with first:
        time.sleep(0.2)
        with second: pass
threading.Thread(target=take, args=(a, b)).start()
take(b, a)`,
  'pool.py': `import multiprocessing, os, time
def work(n):
    if n == 5: os._exit(1)
    time.sleep(0.4)
if __name__ == "__main__":
    with multiprocessing.Pool(2) as pool:
        for n, _ in enumerate(pool.imap(work, range(20))): print("done", n, flush=True)`,
  'full_pipe.py': `import subprocess
print("running the tool", flush=True)
subprocess.Popen(["seq", "1000000"], stdout=subprocess.PIPE).wait()`,
  'spinner.py': `import itertools, time
print("Connecting", flush=True)
for n, frame in enumerate(itertools.cycle("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")):
    print(f"\\r{frame} Waiting for the device ({n // 10}s)", end="", flush=True)
    time.sleep(0.1)`,
  'loader.py': `import threading, time, torch, tqdm
class Data(torch.utils.data.Dataset):
    def __len__(self): return 100
    def __getitem__(self, index):
        if index == 9: threading.Event().wait()
        return index
if __name__ == "__main__":
    for _ in tqdm.tqdm(torch.utils.data.DataLoader(Data(), num_workers=2)): time.sleep(0.4)`,
  'ddp.py': `import threading, time, torch.distributed as dist
dist.init_process_group("gloo")
for step in range(100):
    if step == 6 and dist.get_rank() == 1: threading.Event().wait()
    dist.barrier()
    if dist.get_rank() == 0: print("step", step, "loss 0.31", flush=True)
    time.sleep(0.4)`,
  'test_hang.py': `import pytest, queue, time
@pytest.mark.parametrize("n", range(20))
def test_case(n):
    time.sleep(0.4)
    if n == 7: queue.Queue().get()`,
  'backoff.py': `import time\n${STEPS}\ntime.sleep(900)`,
  'event_wait.py': `import threading, time\n${STEPS}\nthreading.Event().wait(900)`,
  'async_sleep.py': `import asyncio, time\n${STEPS}\nasyncio.run(asyncio.sleep(900))`,
  'app.py': `async def app(scope, receive, send): pass`,
  'threaded_server.py': `import http.server, threading, time
for name in ("config", "routes", "cache", "templates"):
    print("loaded", name, flush=True)
    time.sleep(0.4)
server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
thread = threading.Thread(target=server.serve_forever)
thread.start()
thread.join()`,
  'request.mjs': `${NODE_STEPS}\nawait fetch('http://127.0.0.1:' + process.argv[2])`,
  'delay.mjs': `${NODE_STEPS}\nawait new Promise((r) => setTimeout(r, 900_000))`,
  'server.mjs': `import { createServer } from 'node:http'\n${NODE_STEPS}\ncreateServer().listen(0, '127.0.0.1')`,
  'once.mjs': `console.log('ran')`,
  'Deadlock.java': createJavaClass(
    'Deadlock',
    `Object a = new Object(), b = new Object();
    new Thread(() -> { synchronized (a) { try { Thread.sleep(200); } catch (Exception e) {} synchronized (b) {} } }).start();
    synchronized (b) { Thread.sleep(200); synchronized (a) {} }`,
  ),
  'Sleeper.java': createJavaClass('Sleeper', 'Thread.sleep(900_000);'),
  'Server.java': createJavaClass(
    'Server',
    `com.sun.net.httpserver.HttpServer.create(new java.net.InetSocketAddress("127.0.0.1", 0), 0).start();`,
  ),
  'deadlock.c': `#include <pthread.h>
#include <stdio.h>
int main(void) { pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER; puts("solving"); fflush(stdout); pthread_mutex_lock(&m); pthread_mutex_lock(&m); }`,
  'channel.rs': `fn main() { let (_sender, receiver) = std::sync::mpsc::channel::<u8>(); println!("waiting"); receiver.recv().unwrap(); }`,
  'roles.go': `package main
import ("fmt"; "net/http"; "os"; "time")
func main() {
  for i := range 5 { fmt.Println("item", i); time.Sleep(400 * time.Millisecond) }
  switch os.Args[1] {
  case "serve": http.ListenAndServe("127.0.0.1:0", nil)
  case "sleep": time.Sleep(time.Hour)
  default: http.Get(os.Args[1])
  }
}`,
  'hang.test.mjs': `import test from 'node:test'
for (const n of [1, 2, 3, 4]) test('case ' + n, () => new Promise((r) => setTimeout(r, 400)))
test('request', () => fetch('http://127.0.0.1:' + process.env.PORT))`,
  'async_deadlock.py': `import asyncio, time\n${STEPS}\nasyncio.run(asyncio.Event().wait())`,
  'idle_pool.py': `import concurrent.futures, time
if __name__ == "__main__":
    with concurrent.futures.ProcessPoolExecutor(2) as pool:
        print(list(pool.map(abs, range(4))), flush=True)
        time.sleep(900)`,
  Makefile: `all:\n\t@echo building; sleep 0.4; echo fetching\n\t@mkfifo input.fifo; cat input.fifo`,
}

/** `port` accepts connections and never answers. `wait` is the expected diagnosis, and `needs` a command that must succeed. */
export const listHungPrograms = (port) => [
  {
    name: 'curl',
    command: `curl http://127.0.0.1:${port}/`,
    isForeground: true,
    wait: `curl has been waiting on 127.0.0.1:${port}`,
  },
  {
    name: 'curl | tail',
    command: `curl -s http://127.0.0.1:${port}/ | tail -5`,
    isForeground: true,
    wait: `curl has been waiting on 127.0.0.1:${port}`,
  },
  {
    name: 'git clone',
    command: `git clone git://127.0.0.1:${port}/repo`,
    isForeground: true,
    wait: `git has been waiting on 127.0.0.1:${port}`,
  },
  {
    name: 'ssh',
    command: `ssh -F none -p ${port} 127.0.0.1 true`,
    isForeground: true,
    wait: `ssh has been waiting on 127.0.0.1:${port}`,
  },
  {
    name: 'flock',
    command: 'echo locking; flock a.lock flock a.lock true',
    wait: 'flock has been waiting for a file lock',
  },
  { name: 'make on a FIFO', command: 'make', needs: 'make -v', wait: 'cat has been waiting on a pipe' },
  {
    name: 'a stopped process',
    command: `echo started; sh -c 'kill -STOP $$'; true`,
    wait: 'sh has been stopped by a signal',
  },
  { name: 'Python deadlock', command: 'python3 deadlock.py', wait: 'has been waiting for a lock' },
  {
    name: 'Python deadlock, redirected',
    command: 'python3 deadlock.py > train.log 2>&1',
    wait: 'has been waiting for a lock',
  },
  { name: 'Python pool with a dead worker', command: 'python3 pool.py', wait: 'has been waiting for a lock' },
  { name: 'Python child on a full pipe', command: 'python3 full_pipe.py', wait: 'seq has been waiting on a pipe' },
  { name: 'Python spinner', command: 'python3 spinner.py', wait: 'has been sleeping on a timer' },
  { name: 'Node fetch', command: `node request.mjs ${port}`, wait: `node has been waiting on 127.0.0.1:${port}` },
  {
    name: 'Java deadlock',
    command: 'java Deadlock.java',
    needs: 'java -version',
    wait: 'java has been waiting for a lock',
  },
  {
    name: 'pytest',
    command: 'python3 -m pytest test_hang.py',
    needs: 'python3 -c "import pytest"',
    wait: 'has been waiting for a lock',
  },
  {
    name: 'pytest-xdist',
    command: 'python3 -m pytest -n 2 test_hang.py',
    needs: 'python3 -c "import xdist"',
    wait: 'has been waiting for a lock',
  },
  {
    name: 'PyTorch DataLoader',
    command: 'python3 loader.py',
    needs: 'python3 -c "import torch, tqdm"',
    wait: 'has been waiting for a lock',
  },
  {
    name: 'torchrun',
    command: 'torchrun --nproc-per-node 2 --master-addr 127.0.0.1 --master-port 29571 ddp.py',
    needs: 'python3 -c "import torch"',
    wait: 'has been waiting on',
  },
  {
    name: 'wget',
    command: `wget --no-proxy -O /dev/null http://127.0.0.1:${port}/`,
    needs: 'wget -V',
    isForeground: true,
    wait: `wget has been waiting on 127.0.0.1:${port}`,
  },
  {
    name: 'psql',
    command: `psql -h 127.0.0.1 -p ${port} -U test -c 'select 1'`,
    needs: 'psql -V',
    isForeground: true,
    wait: `psql has been waiting on 127.0.0.1:${port}`,
  },
  {
    name: 'npm',
    command: `npm view local-package --registry http://127.0.0.1:${port} --cache /tmp/npm`,
    isForeground: true,
    wait: `has been waiting on 127.0.0.1:${port}`,
  },
  {
    name: 'node --test',
    command: `PORT=${port} node --test hang.test.mjs`,
    wait: `node has been waiting on 127.0.0.1:${port}`,
  },
  { name: 'Python asyncio deadlock', command: 'python3 async_deadlock.py', wait: 'has been waiting for an event' },
  {
    name: 'C mutex',
    command: 'cc deadlock.c -o mutex && ./mutex',
    needs: 'cc --version',
    wait: 'mutex has been waiting for a lock',
  },
  {
    name: 'Rust channel',
    command: 'rustc channel.rs && ./channel',
    needs: 'rustc -V',
    wait: 'channel has been waiting for a lock',
  },
  {
    name: 'Go request',
    command: `${GO_RUN} http://127.0.0.1:${port}`,
    needs: 'go version',
    wait: `roles has been waiting on 127.0.0.1:${port}`,
  },
]

export const HEALTHY_PROGRAMS = [
  { name: 'sleep', command: 'echo waiting; sleep 900', isForeground: true },
  {
    name: 'a shell loop around sleep',
    command: 'echo waiting; until [ -e ready ]; do sleep 2; done',
    isForeground: true,
  },
  {
    name: 'a silent CPU loop',
    command: `echo solving; python3 -c 'import time\nwhile True: sum(range(10**6)); time.sleep(0.1)'`,
    isForeground: true,
  },
  { name: 'a silent file writer', command: 'while :; do echo x >> data.txt; sleep 1; done', isForeground: true },
  { name: 'tail -f', command: 'echo one > app.log; tail -f app.log | grep --line-buffered one', isForeground: true },
  { name: 'Python http.server', command: 'python3 -u -m http.server --bind 127.0.0.1 0', isForeground: true },
  { name: 'Python server on a thread', command: 'python3 threaded_server.py' },
  { name: 'Python time.sleep', command: 'python3 backoff.py' },
  { name: 'Python Event.wait', command: 'python3 event_wait.py' },
  { name: 'Python asyncio.sleep', command: 'python3 async_sleep.py' },
  { name: 'Node server', command: 'node server.mjs' },
  { name: 'Node setTimeout', command: 'node delay.mjs' },
  { name: 'node --watch', command: 'node --watch once.mjs', isForeground: true },
  { name: 'Java server', command: 'java Server.java', needs: 'java -version' },
  { name: 'Java Thread.sleep', command: 'java Sleeper.java', needs: 'java -version' },
  {
    name: 'uvicorn --reload',
    command: 'python3 -m uvicorn app:app --reload --lifespan off --port 0',
    needs: 'python3 -c "import uvicorn"',
    isForeground: true,
  },
  {
    name: 'watchmedo',
    command: 'mkdir -p watched; echo watching; watchmedo log watched',
    needs: 'watchmedo --version',
    isForeground: true,
  },
  {
    name: 'inotifywait',
    command: 'mkdir -p inbox; inotifywait -m inbox',
    needs: 'command -v inotifywait',
    isForeground: true,
  },
  { name: 'vite', command: `${getToolPath('vite')} --host 127.0.0.1 --port 0`, isForeground: true },
  {
    name: 'tsc --watch',
    command: `mkdir -p ts; cd ts; echo {} > tsconfig.json; echo 'let a' > a.ts; ${getToolPath('tsc')} --watch`,
    isForeground: true,
  },
  { name: 'Go server', command: `${GO_RUN} serve`, needs: 'go version' },
  { name: 'Go time.Sleep', command: `${GO_RUN} sleep`, needs: 'go version' },
  { name: 'Perl sleep', command: `perl -e 'select undef, undef, undef, 900'`, needs: 'perl -v', isForeground: true },
  { name: 'timeout around sleep', command: 'timeout 1000 sleep infinity', isForeground: true },
  { name: 'Python sleep with an idle pool', command: 'python3 idle_pool.py', isForeground: true },
  { name: 'nc -l', command: 'nc -dl 127.0.0.1 29572', needs: 'command -v nc', isForeground: true },
  { name: 'git daemon', command: 'git daemon --verbose --listen=127.0.0.1 --port=29573', isForeground: true },
  { name: 'ssh-agent', command: 'ssh-agent -D -a /tmp/agent.sock', isForeground: true },
]

export const isAvailable = ({ needs = 'true' }) => spawnSync(needs, { shell: true }).status === 0

export function writeProgramFiles(directory) {
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(directory, name), `${text}\n`)
}

/** A server on loopback that accepts connections and never answers. */
export async function startUnresponsiveServer() {
  const server = createServer((socket) =>
    socket
      .resume()
      .unref()
      .on('error', () => {}),
  )
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  return { port: server.address().port, close: () => server.close() }
}

/** A foreground program moves to the background when its call's timeout of one second passes. */
export const callProgram = ({ name, command, isForeground }) => ({
  tool: 'bash',
  args: {
    command,
    description: name,
    ...(isForeground ? { timeoutMs: 1000 } : { run_in_background: true }),
  },
})
