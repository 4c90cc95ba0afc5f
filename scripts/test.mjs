// Runs every test: Rust's, then JavaScript's against what `npm run build` left.
import fs from 'node:fs'
import path from 'node:path'

import { repository, run, userNode } from './run.mjs'

const files = fs.readdirSync(path.join(repository, '__test__')).filter((name) => name.endsWith('.test.mjs'))
run('cargo', ['test'])
run(userNode, ['--test', '--test-reporter=spec', ...files.map((name) => path.join('__test__', name))])
