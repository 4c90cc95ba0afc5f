// Makes the tarballs that are published: the main package, the DSH bundle, the engine's installer, and each platform's binaries.
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'

import { place } from '../compile.mjs'
import { copy, npm, output, repository } from '../run.mjs'
import { PLATFORMS } from './platforms.mjs'

/** @typedef {import('./platforms.mjs').Platform} Platform */
/** @typedef {{ filename: string, unpackedSize: number }} Tarball */

/** @param {string} folder within the repository */
export const manifestIn = (folder) => JSON.parse(fs.readFileSync(path.join(repository, folder, 'package.json'), 'utf8'))

/**
 * @param {string} destination
 * @param {object} manifest
 * @param {(folder: string) => void} fill
 * @returns {Tarball}
 */
function pack(destination, manifest, fill) {
  fs.mkdirSync(destination, { recursive: true })
  const folder = fs.mkdtempSync(path.join(destination, 'package-'))
  try {
    fill(folder)
    fs.copyFileSync(path.join(repository, 'LICENSE'), path.join(folder, 'LICENSE'))
    // Provenance is accepted only from the repository that the package names.
    const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: name } = process.env
    const origin = name && { repository: { type: 'git', url: `git+${server}/${name}.git` } }
    fs.writeFileSync(path.join(folder, 'package.json'), `${JSON.stringify({ ...manifest, ...origin }, null, 2)}\n`)
    const printed = output(npm[0], [...npm.slice(1), 'pack', folder, '--json', '--pack-destination', destination])
    return /** @type {Tarball} */ (Object.values(JSON.parse(printed))[0])
  } finally {
    fs.rmSync(folder, { recursive: true })
  }
}

/**
 * The platform packages are named only here, so that a checkout never installs a published addon beside its own.
 * @param {string} folder
 */
export function publishedManifest(folder) {
  const manifest = manifestIn(folder)
  for (const key of ['files', 'scripts', 'devDependencies', 'allowScripts']) delete manifest[key]
  const optionalDependencies = Object.fromEntries(PLATFORMS.map(({ name }) => [`${manifest.name}-${name}`, manifest.version]))
  return { ...manifest, optionalDependencies }
}

/**
 * Copies the package's files, but for the binaries that a build from source adds.
 * @param {string} folder
 */
export function fillMain(folder) {
  const { files } = manifestIn('.')
  const wanted = fs.readdirSync(repository).filter((name) => files.includes(name) || name.startsWith('README'))
  for (const name of wanted) copy(path.join(repository, name), path.join(folder, name))
}

/** @param {string} destination */
export const packMain = (destination) => pack(destination, publishedManifest('.'), fillMain)

/** @param {string} destination */
export function packDsh(destination) {
  const source = path.join('integrations', 'dsh')
  return pack(destination, manifestIn(source), (folder) => copy(path.join(repository, source), folder))
}

/**
 * @param {string} destination
 * @param {{ name: string, description: string }} manifest
 * @param {string} licences
 * @param {(folder: string) => void} fill
 */
function packBinaries(destination, manifest, licences, fill) {
  return pack(destination, manifest, (folder) => {
    fill(folder)
    fs.writeFileSync(path.join(folder, 'THIRD-PARTY-LICENSES.txt'), licences)
    fs.writeFileSync(path.join(folder, 'README.md'), `# ${manifest.name}\n\n${manifest.description}. Install that package, which picks this one.\n`)
  })
}

/**
 * @param {string} destination
 * @param {Platform} platform
 * @param {import('../compile.mjs').Binaries} binaries
 * @param {string} licences
 */
export function packPlatform(destination, platform, binaries, licences) {
  const manifest = manifestIn(`npm/${platform.name}`)
  return packBinaries(destination, manifest, licences, (folder) => place(binaries, folder, manifest.main))
}

/** @param {string} destination */
export function packEngineInstaller(destination) {
  return pack(destination, publishedManifest('npm/embed'), (folder) => {
    for (const file of ['npm/embed/install.js', 'loader.js']) fs.copyFileSync(path.join(repository, file), path.join(folder, path.basename(file)))
  })
}

/** @param {Platform} platform */
export function engineManifest({ name }) {
  const manifest = manifestIn(`npm/${name}`)
  const description = manifest.description.replace(/.* for /, 'The engine of @srelay/embed for ')
  return { ...manifest, name: `@srelay/embed-${name}`, description, main: undefined }
}

/**
 * @param {string} destination
 * @param {Platform} platform
 * @param {string} engine
 * @param {string} licences
 */
export function packEngine(destination, platform, engine, licences) {
  return packBinaries(destination, engineManifest(platform), licences, (folder) => fs.copyFileSync(engine, path.join(folder, path.basename(engine))))
}

/**
 * Lists every tarball in `folder` as `sha256sum --check` reads it.
 * @param {string} folder
 */
export function writeChecksums(folder) {
  const tarballs = fs.readdirSync(folder).filter((name) => name.endsWith('.tgz'))
  const line = (/** @type {string} */ name) => `${createHash('sha256').update(fs.readFileSync(path.join(folder, name))).digest('hex')}  ${name}\n`
  fs.writeFileSync(path.join(folder, 'SHA256SUMS'), tarballs.toSorted().map(line).join(''))
}
