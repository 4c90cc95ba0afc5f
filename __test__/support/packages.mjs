// The published packages, laid out by hand as a package manager would, from what `npm run build` left.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'

import { platformName } from '../../loader.js'
import { executable } from '../../scripts/programs.mjs'
import { fillMain, manifestIn, publishedManifest } from '../../scripts/release/pack.mjs'
import { repository } from '../../scripts/run.mjs'

export function laidOut(project) {
  const manifest = manifestIn(`npm/${platformName()}`)
  const [main, platform] = ['@srelay/native', manifest.name].map((name) => path.join(project, 'node_modules', name))
  for (const folder of [main, platform]) fs.mkdirSync(folder, { recursive: true })
  fillMain(main)
  fs.writeFileSync(path.join(main, 'package.json'), JSON.stringify(publishedManifest('.')))
  fs.writeFileSync(path.join(platform, 'package.json'), JSON.stringify(manifest))
  const binaries = { addon: path.join(platform, manifest.main), executable: path.join(platform, path.basename(executable)) }
  fs.copyFileSync(path.join(repository, 'srelay.node'), binaries.addon)
  fs.copyFileSync(executable, binaries.executable)
  const launcher = path.join(main, 'bin', 'srelay.js')
  const srelay = (args, options) => spawnSync(process.execPath, [launcher, ...args], { cwd: project, encoding: 'utf8', ...options })
  return { main, platform, manifest, launcher, srelay, ...binaries }
}
