// `npm run dist [-- PLATFORM...]`: builds the platforms, by default all that this system can, and packs them into target/dist/.
import fs from 'node:fs'
import path from 'node:path'

import { build, buildEngine, usesZig } from './release/build.mjs'
import { megabytes, sizeFaults, versionFaults } from './release/checks.mjs'
import { licences } from './release/licences.mjs'
import { packDsh, packEngine, packEngineInstaller, packMain, packPlatform, writeChecksums } from './release/pack.mjs'
import { platformNamed, PLATFORMS } from './release/platforms.mjs'
import { targetFolder } from './run.mjs'

/** @param {string[]} faults */
function stopAt(faults) {
  for (const fault of faults) console.error(fault)
  if (faults.length > 0) process.exit(1)
}

/** @param {string} file */
const sized = (file) => `${path.basename(file)} ${megabytes(fs.statSync(file).size)}`

const named = process.argv.slice(2).map(platformNamed)
const platforms = named.length > 0 ? named : PLATFORMS.filter(({ system }) => usesZig || system === process.platform)
stopAt(versionFaults())

const destination = path.join(targetFolder, 'dist')
fs.rmSync(destination, { recursive: true, force: true })
const main = packMain(destination)
packDsh(destination)
const faults = platforms.flatMap((platform) => {
  const binaries = build(platform)
  const tarball = packPlatform(destination, platform, binaries, licences(platform))
  writeChecksums(destination)
  const sizes = { addon: fs.statSync(binaries.addon).size, install: main.unpackedSize + tarball.unpackedSize }
  const files = Object.values(binaries).map(sized)
  console.log(`${platform.name}: ${files.join(', ')}; installed ${megabytes(sizes.install)}`)
  return sizeFaults(platform.name, sizes)
})
packEngineInstaller(destination)
for (const platform of platforms) {
  const engine = buildEngine(platform)
  packEngine(destination, platform, engine, licences(platform, 'engine/Cargo.toml'))
  writeChecksums(destination)
  console.log(`${platform.name}: ${sized(engine)}`)
}
console.log(`The tarballs and their checksums are in ${destination}`)
stopAt(faults)
