// Installs that compile. They use the debug profile and the checkout's target folder, so few dependencies are built anew.
import path from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'

import { copy, repository, sourceFiles, targetFolder } from '../../scripts/run.mjs'
import { consumer, managers, userEnvironment } from '../support/consumer.mjs'

const env = { ...userEnvironment, SRELAY_PROFILE: 'debug', CARGO_TARGET_DIR: targetFolder }

test('npm builds it from a Git URL', async (t) => {
  const { base, run, commandWorks, addonWorks } = consumer(t)
  const origin = path.join(base, '源码 origin')
  for (const file of sourceFiles()) copy(path.join(repository, file), path.join(origin, file))
  const git = ['git', '-C', origin, '-c', 'user.name=test', '-c', 'user.email=test@example.com']
  for (const step of [['init'], ['add', '.'], ['commit', '-m', 'All']]) await run([...git, ...step])

  await run([...managers.npm, 'add', `git+${pathToFileURL(origin)}`], { env })
  await addonWorks()
  await commandWorks([...managers.npm, 'exec', '--', 'srelay'])
})

test('cargo installs the executable', async (t) => {
  const { app, run, commandWorks } = consumer(t)
  await run(['cargo', 'install', '--path', repository, '--locked', '--debug', '--root', app], { env })
  await commandWorks([path.join(app, 'bin', 'srelay')])
})
