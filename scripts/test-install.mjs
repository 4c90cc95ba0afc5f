// `npm run test:install [-- FOLDER]`: installs srelay in each way that a user can, from the tarballs in FOLDER, or else
// from what `npm run build` left. It is apart from `npm test`, because its builds from source share the target folder.
import fs from 'node:fs'
import path from 'node:path'

import { platformName } from '../loader.js'
import { binariesIn } from './compile.mjs'
import { engine } from './programs.mjs'
import { packDsh, packEngine, packEngineInstaller, packMain, packPlatform } from './release/pack.mjs'
import { platformNamed } from './release/platforms.mjs'
import { profile, repository, run, targetFolder, userNode } from './run.mjs'

function packOwnBuild() {
  const folder = path.join(targetFolder, profile, 'tarballs')
  const platform = platformNamed(platformName())
  const binaries = { ...binariesIn(repository, process.platform), addon: path.join(repository, 'srelay.node') }
  fs.rmSync(folder, { recursive: true, force: true })
  packMain(folder)
  packDsh(folder)
  packEngineInstaller(folder)
  packPlatform(folder, platform, binaries, '')
  packEngine(folder, platform, engine, '')
  return folder
}

const [given] = process.argv.slice(2)
const tests = (given ? ['tarballs'] : ['tarballs', 'source']).map((name) => path.join('__test__', 'install', `${name}.mjs`))
run(userNode, ['--test', '--test-reporter=spec', '--test-concurrency=1', ...tests], {
  SRELAY_TEST_TARBALLS: given ? path.resolve(given) : packOwnBuild(),
})
