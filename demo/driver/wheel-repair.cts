// Works around two packaging faults of the 0.2.1rc2 wheel, for the tour and the tests.
const modules = process.getBuiltinModule('node:module')
const threads = process.getBuiltinModule('node:worker_threads')
const files = process.getBuiltinModule('node:fs')

// A job's own Node must not inherit this preload, which a sandbox may hide.
delete process.env.NODE_OPTIONS

// Its workspace controller cannot find this package, so the page has no workspaces.
const UNRESOLVED_PACKAGE = '@deepseek-ai/dsh-host-directory-picker'
const PARENT_PACKAGE = `/snapshot/node/node_modules/@deepseek-ai/dsh/node_modules/${UNRESOLVED_PACKAGE}-browse`

modules.registerHooks({
  resolve: (specifier, context, next) =>
    specifier === UNRESOLVED_PACKAGE && context.parentURL?.startsWith('file:///snapshot/')
      ? { url: `file://${PARENT_PACKAGE}/node_modules/${UNRESOLVED_PACKAGE}/lib/index.js`, shortCircuit: true }
      : next(specifier, context),
})

// Its worker threads cannot read its packed files, so it migrates no session from 0.1.
threads.Worker = new Proxy(threads.Worker, {
  construct(Worker, [entry, options]) {
    if (!String(entry).endsWith('/dsh-session-persistence-jsonl/lib/worker.cjs')) return new Worker(entry, options)
    const directory = `${process.env.DSH_HOME}/wheel-worker`
    files.mkdirSync(`${directory}/lib`, { recursive: true })
    for (const name of ['lib/worker.cjs', 'package.json']) {
      files.writeFileSync(`${directory}/${name}`, files.readFileSync(new URL(`../${name}`, entry).pathname))
    }
    return new Worker(`${directory}/lib/worker.cjs`, options)
  },
})
modules.syncBuiltinESMExports()
