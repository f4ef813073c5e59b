// `npm run package [output directory]`: builds the release tarball, with its dependencies inlined, and prints its path.
import { execSync } from 'node:child_process'
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { build } from 'tsdown'
import { rowsConfig, scriptConfigs } from '../tsdown.config.ts'

const ROOT = resolve(import.meta.dirname, '..')
const LICENSES_FILE = 'THIRD-PARTY-LICENSES.md'
const PACKAGE_DIRECTORY = /^.*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/

const readManifest = (directory: string) => JSON.parse(readFileSync(join(directory, 'package.json'), 'utf8'))

/** Returns the directories of the inlined packages. */
async function buildLibrary(outDir: string): Promise<Set<string>> {
  const inlined = new Set<string>()
  await build({
    ...rowsConfig,
    config: false,
    cwd: ROOT,
    outDir,
    deps: { alwaysBundle: () => true, onlyBundle: false },
    // V8 keeps a module's source in memory, at two bytes a character if any is outside Latin-1.
    minify: { compress: true, mangle: true, codegen: { asciiOnly: true } },
    plugins: {
      name: 'list-inlined-packages',
      moduleParsed: ({ id }) =>
        PACKAGE_DIRECTORY.exec(id)
          ?.slice(0, 1)
          .forEach((directory) => inlined.add(directory)),
    },
  })
  for (const config of scriptConfigs) await build({ ...config, config: false, cwd: ROOT, outDir, clean: false })
  return inlined
}

function formatLicense(directory: string): string {
  const { name, version } = readManifest(directory)
  const file = readdirSync(directory).find((entry) => /^licen[cs]e/i.test(entry))
  if (!file) throw new Error(`${name} has no licence file, so it cannot be inlined.`)
  return `## ${name} ${version}\n\n${readFileSync(join(directory, file), 'utf8').trim()}\n`
}

const outputDirectory = resolve(process.argv[2] ?? join(ROOT, 'dist'))
const staging = mkdtempSync(join(tmpdir(), 'dsh-longrun-package-'))
try {
  const inlined = await buildLibrary(join(staging, 'lib'))
  const licenses = [...inlined].map(formatLicense).toSorted()
  writeFileSync(join(staging, LICENSES_FILE), ['# Packages inlined in lib/\n', ...licenses].join('\n'))

  const manifest = readManifest(ROOT)
  for (const key of ['dependencies', 'devDependencies', 'devEngines', 'scripts']) delete manifest[key]
  for (const name of [...manifest.files, 'README.md', 'README.zh.md', 'LICENSE']) {
    if (name !== 'lib') cpSync(join(ROOT, name), join(staging, name), { recursive: true })
  }
  manifest.files.push(LICENSES_FILE)
  writeFileSync(join(staging, 'package.json'), `${JSON.stringify(manifest, undefined, 2)}\n`)

  const tarball = execSync('npm pack --silent', { cwd: staging, encoding: 'utf8' }).trim()
  mkdirSync(outputDirectory, { recursive: true })
  cpSync(join(staging, tarball), join(outputDirectory, tarball))
  console.log(join(outputDirectory, tarball))
} finally {
  rmSync(staging, { recursive: true })
}
