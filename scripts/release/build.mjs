// Builds one platform's binaries: with Zig on Linux, and elsewhere with the system's own compiler.
import path from 'node:path'

import { ADDON_ARGUMENTS, binariesIn, executableName } from '../compile.mjs'
import { profile, run, targetFolder } from '../run.mjs'
import { crossEnvironment } from './toolchain.mjs'

/** @typedef {import('./platforms.mjs').Platform} Platform */

export const usesZig = process.platform === 'linux'

/** @param {Platform} platform */
export const tripleOf = (platform) => (usesZig ? platform.crossTarget.replace(/\.\d+\.\d+$/, '') : platform.triple)

/** @param {string} triple */
function linkingFlags(triple) {
  // An addon cannot hold a musl of its own, and a Windows without Visual C++ has no runtime to share.
  if (triple.endsWith('-musl')) return '-C target-feature=-crt-static'
  return triple.endsWith('-msvc') ? '-C target-feature=+crt-static' : ''
}

/**
 * Runs a cargo command for a platform, and gives the folder of its products.
 * @param {Platform} platform
 * @param {string} command
 * @param {string[]} args
 * @param {string} chosen the profile
 */
function cargoFor(platform, command, args, chosen = profile) {
  if (!usesZig && platform.system !== process.platform) throw new Error(`${platform.name} can be built on its own system, or on Linux`)
  const triple = tripleOf(platform)
  const folder = path.join(targetFolder, 'cross')
  const target = usesZig ? ['--target', platform.crossTarget, '-Zbuild-std=std,panic_unwind'] : ['--target', triple]
  // Linux and macOS on x64 fit the size limits only without the standard library's backtraces and the line numbers of panics.
  const isLean = usesZig && (platform.system === 'linux' || platform.name === 'darwin-x64')
  if (isLean) target.push('-Zbuild-std-features=panic-unwind')
  const flags = ['--locked', ...(chosen === 'release' ? ['--release'] : [])]
  run(usesZig ? 'cargo-zigbuild' : 'cargo', [command, ...target, ...flags, ...args], {
    ...(usesZig && crossEnvironment()),
    CARGO_TARGET_DIR: folder,
    [`CARGO_TARGET_${triple.toUpperCase().replaceAll('-', '_')}_RUSTFLAGS`]: `${linkingFlags(triple)} ${isLean ? '-Zlocation-detail=none' : ''}`.trim(),
    ...(platform.system === 'darwin' && { MACOSX_DEPLOYMENT_TARGET: '11.0' }),
  })
  return path.join(folder, triple, chosen)
}

/** @param {Platform} platform */
export function build(platform) {
  const shared = '--features=cli-crates,node-crates'
  cargoFor(platform, 'rustc', ['--bin=srelay', '--no-default-features', '--features=cli', shared])
  return binariesIn(cargoFor(platform, 'rustc', [...ADDON_ARGUMENTS, shared]), platform.system)
}

/**
 * Gives the path of the engine of semantic search.
 * @param {Platform} platform
 */
export function buildEngine(platform) {
  const folder = cargoFor(platform, 'rustc', ['--manifest-path=engine/Cargo.toml', '--bin=srelay-embed'])
  return path.join(folder, executableName('srelay-embed', platform.system))
}

/**
 * Runs the Rust tests for a platform, and exits if one fails.
 * @param {Platform} platform
 * @param {string[]} runner the command line that runs one of its programs
 * @param {string[]} leftOut parts of the names of tests
 */
export function runRustTests(platform, runner, leftOut) {
  const setting = `--config=target.${tripleOf(platform)}.runner=${JSON.stringify(runner)}`
  cargoFor(platform, 'test', [setting, '--tests', '--', ...leftOut.flatMap((name) => ['--skip', name])], 'debug')
}
