// ZCode's SessionStart hook, for a setup that runs a script rather than `srelay hook`. It always exits 0.
import { spawn } from 'node:child_process'
import { fileURLToPath } from 'node:url'

try {
  const native = await import('@srelay/native')
  if (process.argv[2] === '--backfill') {
    native.sync(process.argv[3])
  } else {
    const { output, unfinished } = native.sessionStartHook('zcode')
    process.stdout.write(output)
    const detached = { detached: true, stdio: /** @type {const} */ ('ignore'), windowsHide: true }
    for (const root of unfinished) {
      spawn(process.execPath, [fileURLToPath(import.meta.url), '--backfill', root], detached).unref()
    }
  }
} catch (error) {
  const cause = error instanceof Error ? error.message : error
  const additionalContext = `[srelay] project memory is off: ${cause}\nTell the user so, and that \`srelay install zcode\` repairs it.`
  console.log(JSON.stringify({ hookSpecificOutput: { hookEventName: 'SessionStart', additionalContext } }))
}
