// Installs from the tarballs in SRELAY_TEST_TARBALLS, with scripts off and no network.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'

import { platformName } from '../../loader.js'
import { node22 } from '../../scripts/programs.mjs'
import { manifestIn } from '../../scripts/release/pack.mjs'
import { NODES } from '../../scripts/release/platforms.mjs'
import { repository } from '../../scripts/run.mjs'
import { consumer, managers } from '../support/consumer.mjs'
import { handlerOf, runHook } from '../support/hooks.mjs'
import { hostPackages } from '../support/host-packages.mjs'
import { tinyModel, writeModel } from '../support/hub.mjs'
import { textOf } from '../support/mock-model.mjs'
import { dshScript, runDsh } from '../support/real-hosts.mjs'
import { registry, tarballName } from '../support/registry.mjs'

const folder = process.env.SRELAY_TEST_TARBALLS
const [main, platform, dsh] = ['.', `npm/${platformName()}`, 'integrations/dsh'].map((it) => path.join(folder, tarballName(manifestIn(it))))

const CONSUMERS = {
  'required.cjs': `const { search } = require('@srelay/native')`,
  'imported.mjs': `import { search } from '@srelay/native'`,
  'required.cts': `import { search } from '@srelay/native'\n// @ts-expect-error\nif (!search) search(1)`,
  'imported.mts': `import { search } from '@srelay/native'\n// @ts-expect-error\nif (!search) search(1)`,
}

for (const [name, manager] of Object.entries(managers)) {
  test(`${name} installs the tarballs offline`, async (t) => {
    const { run, commandWorks, addonWorks } = consumer(t)
    await run([...manager, 'add', '--offline', '--ignore-scripts', main, platform])
    await addonWorks()
    await commandWorks([...manager, 'exec', '--', 'srelay'])
  })

  test(`${name} takes this platform's package from a registry, and nothing else`, async (t) => {
    const { run, root, commandWorks, addonWorks } = consumer(t)
    const { flag, fetched } = await registry(t, folder)
    await run([...manager, 'add', flag, '--ignore-scripts', '@srelay/native'])
    assert.deepEqual(fetched.toSorted(), [main, platform].map((file) => path.basename(file)).toSorted())
    await commandWorks([...manager, 'exec', '--', 'srelay'])
    await addonWorks()
    await run([...manager, 'exec', '--', 'srelay', 'install', 'dsh'])
    assert.match(await run([...manager, 'exec', '--', 'srelay', 'doctor', '--cwd', root]), /has the plugin/)
  })
}

test('require, named imports and strict TypeScript work on each Node', async (t) => {
  const { app, root, run, addonWorks } = consumer(t)
  await run([...managers.npm, 'add', '--offline', '--ignore-scripts', main, platform])
  await addonWorks()
  const use = `console.log(search(${JSON.stringify(root)}, '订单').hits[0].snippet)`
  for (const [file, head] of Object.entries(CONSUMERS)) fs.writeFileSync(path.join(app, file), `${head}\n${use}\n`)
  const tsc = path.join(repository, 'node_modules', 'typescript', 'bin', 'tsc')
  await run([process.execPath, tsc, '--strict', '--module', 'nodenext', '--outDir', 'typed', 'required.cts', 'imported.mts'])

  for (const [major, version] of Object.entries(NODES)) {
    const node = path.join(hostPackages('nodes'), `node${major}`, 'bin', path.basename(node22))
    assert.equal((await run([node, '--version'])).trim(), `v${version}`)
    for (const file of ['required.cjs', 'imported.mjs', 'typed/required.cjs', 'typed/imported.mjs']) {
      assert.match(await run([node, file]), /PostgreSQL/, `${file} on Node ${major}`)
    }
    assert.match(await run([node, 'node_modules/@srelay/native/bin/srelay.js', 'brief', '--cwd', root]), /PostgreSQL/)
  }
})

test('what npx wired works after its cache is cleared', async (t) => {
  const machine = consumer(t)
  const { base, home, root, run } = machine
  const { flag } = await registry(t, folder)
  const cache = path.join(base, 'npm cache')
  for (const host of ['codex', 'zcode', 'dsh']) {
    await run([...managers.npm, 'exec', flag, '--cache', cache, '--yes', '--ignore-scripts', '--', '@srelay/native', 'install', host])
  }
  fs.rmSync(cache, { recursive: true })
  assert.equal(path.dirname(handlerOf(home, 'zcode', 'SessionStart').command), path.join(home, '.sessionrelay-registry', 'bin'))
  for (const host of ['codex', 'zcode']) assert.match(runHook(machine, host, 'SessionStart'), /PostgreSQL/)
  assert.match(textOf((await runDsh({ home, cwd: root, prompt: 'hello' })).requests), /PostgreSQL/)
})

test('DSH installs the bundle from the tarballs, offline', async (t) => {
  const { home, root, run } = consumer(t)
  // DSH runs the pnpm on its path.
  process.env.PATH = [path.join(repository, 'node_modules', '.bin'), process.env.PATH].join(path.delimiter)
  process.env.DSH_TELEMETRY_DISABLED = '1'
  await run([node22, dshScript(), 'plugin', '--profile', 'headless', 'add', '--offline', '--ignore-scripts', dsh, main, platform])
  const { requests, stderr } = await runDsh({ home, cwd: root, prompt: 'hello' })
  assert.equal(stderr, '')
  assert.match(textOf(requests), /PostgreSQL/)
})

test('npx installs the engine where srelay finds it', async (t) => {
  const { base, root, run, commandWorks } = consumer(t)
  const { flag } = await registry(t, folder)
  const npx = [...managers.npm, 'exec', flag, '--yes', '--ignore-scripts', '--']
  await commandWorks([...npx, '@srelay/native'])
  const enable = [...npx, '@srelay/native', 'semantic', 'enable', '--cwd', root, '--json', '--model', writeModel(path.join(base, 'model'), tinyModel())]
  await assert.rejects(run(enable), /npx @srelay\/embed/)
  await run([...npx, '@srelay/embed'])
  assert.equal(JSON.parse(await run(enable)).passages, 1)
})
