// Installs the real hosts that the tests run against, once, under the git-ignored `.cache/hosts/`.
// They are too large to be dev dependencies, and npm stalls on DSH's dependency graph, so pnpm does it.
import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

import { nodePackage, NODES } from '../../scripts/release/platforms.mjs'
import { repository } from '../../scripts/run.mjs'

/** Taken before any test moves to a throwaway home, where the user's npm settings would not be found. */
const env = { ...process.env }

const MANIFESTS = {
  'dsh-services': {
    dependencies: {
      '@deepseek-ai/cordis': '4.0.4',
      '@deepseek-ai/dsh-system-prompt': '0.1.0-rc.8',
      '@deepseek-ai/dsh-tools': '0.1.0-rc.8',
      '@deepseek-ai/dsh-user-questions': '0.1.0-rc.8',
    },
  },
  dsh: {
    dependencies: { '@deepseek-ai/dsh': '0.1.0-rc.8' },
    // With newer cordis plugins this release's launcher does not start.
    pnpm: {
      overrides: {
        '@deepseek-ai/cordis': '4.0.1',
        '@deepseek-ai/cordis-plugin-group': '1.0.1',
        '@deepseek-ai/cordis-plugin-hmr': '1.0.16',
        '@deepseek-ai/cordis-plugin-include': '1.0.6',
        '@deepseek-ai/cordis-plugin-loader': '1.0.2',
        '@deepseek-ai/cordis-plugin-timer': '1.1.3',
      },
    },
  },
  nodes: { dependencies: Object.fromEntries(Object.entries(NODES).map(([major, version]) => [`node${major}`, `npm:${nodePackage()}@${version}`])) },
  clients: { dependencies: { '@anthropic-ai/claude-code': '2.1.358', '@openai/codex': '0.177.4' } },
}

/**
 * The `node_modules` folder that holds one set of packages, installed on first use.
 * @param {keyof typeof MANIFESTS} set
 * @param {{ checkout?: string, flags?: string[] }} [elsewhere] to install for another system, with pnpm's flags for it
 */
export function hostPackages(set, { checkout = repository, flags: system = [] } = {}) {
  const manifest = JSON.stringify({ private: true, ...MANIFESTS[set] })
  const cache = join(checkout, '.cache', 'hosts')
  const folder = join(cache, `${set}-${createHash('sha256').update(manifest).digest('hex').slice(0, 8)}`)
  if (!existsSync(folder)) {
    mkdirSync(cache, { recursive: true })
    // Renaming into place keeps a half-finished install from being taken for a whole one.
    const staging = mkdtempSync(`${folder}-`)
    try {
      writeFileSync(join(staging, 'package.json'), manifest)
      const pnpm = join(repository, 'node_modules', 'pnpm', 'bin', 'pnpm.cjs')
      const flags = ['--ignore-scripts', '--ignore-workspace', '--config.node-linker=hoisted']
      execFileSync(process.execPath, [pnpm, 'install', ...flags, ...system], { cwd: staging, env, encoding: 'utf8' })
      if (!existsSync(folder)) renameSync(staging, folder)
    } finally {
      rmSync(staging, { recursive: true, force: true })
    }
  }
  return join(folder, 'node_modules')
}
