// The tools of a cross build, set up on first use under the git-ignored `.cache/cross/`.
// Zig compiles the C and links, and Rust's standard library is built from its source, so no target needs installing.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'

import { output, repository, run } from '../run.mjs'

const PYTHON_PACKAGES = ['ziglang==0.17.1', 'cargo-zigbuild==0.24.1']

/**
 * The folder of one tool. `setUp` fills it, unless an earlier run got to the end of that.
 * @param {string} name
 * @param {(folder: string) => void} setUp
 */
export function tool(name, setUp) {
  const folder = path.join(repository, '.cache', 'cross', name)
  if (!fs.existsSync(`${folder}.ready`)) {
    console.log(`Setting up ${folder}`)
    fs.rmSync(folder, { recursive: true, force: true })
    fs.mkdirSync(folder, { recursive: true })
    setUp(folder)
    fs.writeFileSync(`${folder}.ready`, '')
  }
  return folder
}

/** The variables that give cargo the standard library's source. */
function withRustSource() {
  const sysroot = output('rustc', ['--print', 'sysroot'])
  const source = path.join('lib', 'rustlib', 'src')
  if (fs.existsSync(path.join(sysroot, source))) return {}
  if (spawnSync('micromamba', ['--version']).error) {
    run('rustup', ['component', 'add', 'rust-src'])
    return {}
  }
  // Cargo looks for the source inside the toolchain, so conda-forge's goes into a copy of that.
  const version = output('rustc', ['--version']).split(' ')[1]
  const copy = tool(`rust-${version}`, (folder) => {
    run('cp', ['-a', ...['bin', 'lib'].map((part) => path.join(sysroot, part)), folder])
    const conda = path.join(folder, 'conda')
    run('micromamba', ['create', '-y', '-q', '-p', conda, '-c', 'conda-forge', '--no-deps', `rust-src=${version}`])
    fs.symlinkSync(path.relative(path.join(folder, 'lib', 'rustlib'), path.join(conda, source)), path.join(folder, source))
  })
  return { CARGO: path.join(copy, 'bin', 'cargo'), RUSTC: path.join(copy, 'bin', 'rustc'), LD_LIBRARY_PATH: path.join(copy, 'lib') }
}

/** Holds cargo-zigbuild in `bin/`, and Zig in `ziglang/`. */
export function zigTools() {
  return tool(PYTHON_PACKAGES.join('_').replaceAll('==', '-'), (folder) => {
    run('python3', ['-m', 'pip', 'install', '--quiet', '--target', folder, ...PYTHON_PACKAGES])
  })
}

/** The variables under which `cargo-zigbuild` builds for any target. */
export function crossEnvironment() {
  const zig = zigTools()
  // napi's build script asks MinGW targets for libnode, though the addon finds Node-API in its host when it loads.
  const libnode = tool('libnode', (folder) => {
    fs.writeFileSync(path.join(folder, 'libnode.dll'), '')
    fs.writeFileSync(path.join(folder, 'libnode.a'), '!<arch>\n')
  })
  return {
    ...withRustSource(),
    PATH: [path.join(zig, 'bin'), path.join(zig, 'ziglang'), process.env.PATH].join(path.delimiter),
    LIBNODE_PATH: libnode,
    // Allows -Zbuild-std on a stable compiler.
    RUSTC_BOOTSTRAP: '1',
  }
}
