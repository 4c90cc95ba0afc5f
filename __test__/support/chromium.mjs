// Finds a Chromium for the dashboard's tests, and installs one if there is none.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'

import { repository } from '../../scripts/run.mjs'

process.env.PLAYWRIGHT_BROWSERS_PATH ??= path.join(repository, '.cache', 'browsers')
const { chromium } = await import('playwright-core')

/** Taken before any test moves to a throwaway home. */
const env = { ...process.env }
const onPath = (...names) => names.flatMap((name) => env.PATH.split(path.delimiter).map((folder) => path.join(folder, name))).find(fs.existsSync)
const installed = () => env.SRELAY_TEST_CHROMIUM ?? onPath('chromium', 'chromium-browser', 'google-chrome') ?? [chromium.executablePath()].find(fs.existsSync)

function install() {
  const run = (program, ...args) => execFileSync(program, args, { env: { ...env, DEBIAN_FRONTEND: 'noninteractive' }, stdio: ['ignore', 2, 2] })
  // Ubuntu's package is only a pointer to a snap.
  if (process.getuid?.() === 0 && onPath('apt-get') && /^ID=debian$/m.test(fs.readFileSync('/etc/os-release', 'utf8'))) {
    run('apt-get', 'update', '-qq')
    run('apt-get', 'install', '-y', '-qq', '-o', 'DPkg::Lock::Timeout=600', '--no-install-recommends', 'chromium', 'fonts-noto-cjk')
  } else {
    run(process.execPath, path.join(repository, 'node_modules', 'playwright-core', 'cli.js'), 'install', '--no-shell', 'chromium')
  }
  return installed()
}

export const launch = () => chromium.launch({ executablePath: installed() ?? install(), env, args: ['--disable-gpu', '--disable-quic'] })
