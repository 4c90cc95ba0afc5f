// The notices of everything that is linked into a platform's binaries.
import fs from 'node:fs'
import path from 'node:path'

import { output, repository } from '../run.mjs'
import { tripleOf, usesZig } from './build.mjs'
import { zigTools } from './toolchain.mjs'

/** @typedef {{ title: string, texts: string[] }} Notice */

const LICENCE_FILE = /^(licen[cs]e|copying|copyright|notice|unlicense)/i
/** The licences of code that a crate carries in a subfolder. */
const CARRIED = /** @type {Record<string, string[]>} */ ({
  'zstd-sys': ['zstd/LICENSE'],
  ring: ['third_party/fiat/LICENSE', 'src/polyfill/once_cell/LICENSE-MIT'],
})
/** An MIT licence alone is enough for these. */
const MIT_OR_ANOTHER = /^([\w.-]+( WITH [\w-]+)?( OR |\s?\/\s?))*MIT(( OR |\s?\/\s?)[\w.-]+)*$/

/** @param {string} file */
const read = (file) => fs.readFileSync(file, 'utf8').replaceAll('\r', '').trim()

/** The usual texts, for a crate that was published without its own. */
const USUAL = /** @type {Record<string, string>} */ ({ MIT: 'LICENSE', 'BSD-2-Clause': 'scripts/release/bsd-2-clause.txt' })

/**
 * @param {string} licence
 * @param {string} holders
 */
function usualText(licence, holders) {
  if (!USUAL[licence]) throw new Error(`there is no text of ${licence} for ${holders}; add it to USUAL in ${import.meta.url}`)
  return read(path.join(repository, USUAL[licence])).replace(/^Copyright .*/m, `Copyright (c) ${holders}`)
}

/** What a crate brings in without a licence file. */
const EMBEDDED = /** @type {Record<string, Notice[]>} */ ({
  'libsqlite3-sys': [{ title: 'SQLite', texts: ['SQLite is in the public domain.'] }],
  'jieba-rs': [{ title: "jieba's dictionary (MIT)", texts: [usualText('MIT', '2013 Sun Junyi')] }],
})

/**
 * @param {{ name: string, version: string, license: string | null, authors: string[], manifest_path: string }} crate
 * @returns {Notice}
 */
function noticeOf({ name, version, license, authors, manifest_path: manifest }) {
  const folder = path.dirname(manifest)
  const allowsMit = MIT_OR_ANOTHER.test(license ?? '')
  let files = fs.readdirSync(folder).filter((file) => LICENCE_FILE.test(file) && fs.statSync(path.join(folder, file)).isFile())
  if (allowsMit && files.some((file) => /mit/i.test(file))) files = files.filter((file) => !/apache/i.test(file))
  const texts = [...files, ...(CARRIED[name] ?? [])].map((file) => read(path.join(folder, file)))
  if (texts.length === 0) texts.push(usualText(allowsMit ? 'MIT' : `${license}`, authors.join(', ') || `the authors of ${name}`))
  return { title: `${name} ${version} (${license})`, texts }
}

/**
 * @param {string} triple
 * @param {string} manifest
 */
function linkedCrates(triple, manifest) {
  const features = ['--locked', '--all-features', `--manifest-path=${manifest}`]
  const tree = output('cargo', ['tree', ...features, '--target', triple, '--edges=normal,no-proc-macro', '--prefix=none'])
  const linked = new Set(tree.split('\n').map((line) => line.trim().split(' ', 2).join(' ')))
  /** @type {any[]} */
  const packages = JSON.parse(output('cargo', ['metadata', ...features, '--format-version=1', '--filter-platform', triple])).packages
  return packages.filter(({ name, version, source }) => source && linked.has(`${name} v${version}`))
}

/**
 * What Zig adds when it links.
 * @param {import('./platforms.mjs').Platform} platform
 */
function runtimes({ system }) {
  const files = {
    "Zig's compiler runtime": 'LICENSE',
    ...(system !== 'darwin' && { "LLVM's libunwind": 'lib/libunwind/LICENSE.TXT' }),
    ...(system === 'win32' && { 'The mingw-w64 runtime': 'lib/libc/mingw/COPYING' }),
  }
  return Object.entries(files).map(([title, file]) => ({ title, texts: [read(path.join(zigTools(), 'ziglang', file))] }))
}

/**
 * Each distinct text once, under the names of all that it covers.
 * @param {import('./platforms.mjs').Platform} platform
 * @param {string} [manifest] the Cargo.toml that was built
 */
export function licences(platform, manifest = 'Cargo.toml') {
  const notices = [
    { title: "Rust's standard library (MIT OR Apache-2.0)", texts: [usualText('MIT', 'The Rust Project Contributors')] },
    ...(usesZig ? runtimes(platform) : []),
    ...linkedCrates(tripleOf(platform), manifest).flatMap((crate) => [noticeOf(crate), ...(EMBEDDED[crate.name] ?? [])]),
  ]
  /** @type {Map<string, string[]>} */
  const covered = new Map()
  for (const { title, texts } of notices) {
    for (const text of texts) covered.set(text, [...(covered.get(text) ?? []), title])
  }
  const rule = '='.repeat(80)
  return [...covered].map(([text, titles]) => `${rule}\n${titles.join('\n')}\n${rule}\n\n${text}\n`).join('\n')
}
