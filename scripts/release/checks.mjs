// What must hold of a release. Each check gives what is wrong, as sentences.
import fs from 'node:fs'
import path from 'node:path'

import { repository } from '../run.mjs'
import { manifestIn } from './pack.mjs'
import { PLATFORMS } from './platforms.mjs'

const LIMITS = { addon: 10_000_000, install: 24_000_000 }

/** @param {number} bytes */
export const megabytes = (bytes) => `${(bytes / 1e6).toFixed(2)} MB`

/** @param {string} file */
const crateVersion = (file) => fs.readFileSync(path.join(repository, file), 'utf8').match(/^version = "(.*)"/m)?.[1]

/** The loader refuses a platform package of another version. */
export function versionFaults() {
  const { name, version } = manifestIn('.')
  const dsh = manifestIn('integrations/dsh')
  const found = {
    ...Object.fromEntries(['Cargo.toml', 'engine/Cargo.toml'].map((file) => [file, crateVersion(file)])),
    'integrations/dsh': dsh.version,
    "integrations/dsh's dependency": dsh.optionalDependencies[name],
    ...Object.fromEntries(['embed', ...PLATFORMS.map((it) => it.name)].map((it) => [`npm/${it}`, manifestIn(`npm/${it}`).version])),
  }
  return Object.entries(found).flatMap(([where, it]) => (it === version ? [] : `${where} is at ${it}, and package.json at ${version}`))
}

/**
 * @param {string} platform
 * @param {typeof LIMITS} sizes unpacked, in bytes
 */
export function sizeFaults(platform, sizes) {
  const over = /** @type {const} */ (['addon', 'install']).filter((part) => sizes[part] > LIMITS[part])
  return over.map((part) => `${platform}: the ${part} is ${megabytes(sizes[part])}, and may be ${megabytes(LIMITS[part])}`)
}
