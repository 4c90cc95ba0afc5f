// Builds the binaries when the package is packed, or installed from Git: npm calls `prepare` for that, and pnpm `prepack`.
import path from 'node:path'

import { compile } from './compile.mjs'
import { repository } from './run.mjs'

const { npm_lifecycle_event: event, npm_config_local_prefix: project = repository } = process.env
// `prepare` also follows an install of the development tools, which should not take minutes.
if (event === 'prepack' || path.relative(project, repository) !== '') compile()
