// Builds semantic search's engine, always optimised, and puts it beside the executable.
import fs from 'node:fs'
import path from 'node:path'

import { engine } from './programs.mjs'
import { repository, run } from './run.mjs'

const target = path.join(repository, 'engine', 'target')
run('cargo', ['build', '--release', '--manifest-path', path.join('engine', 'Cargo.toml'), '--target-dir', target])
// Overwriting a running program in place would crash it.
fs.rmSync(engine, { force: true })
fs.cpSync(path.join(target, 'release', path.basename(engine)), engine)
