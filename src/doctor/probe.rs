//! Running what a host would run. A failure is given as the rest of a sentence about the program.

use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::hooks::PROBE_KEY;
use crate::install::CommandLine;
use crate::text;

const PATIENCE: Duration = Duration::from_secs(10);
const LOAD_PLUGIN: &str = "const file = require('fs').realpathSync(process.argv[1])
    import(require('url').pathToFileURL(file))
      .then(() => require('module').createRequire(file)('@srelay/native'))
      .catch((error) => { console.error(error.message); process.exit(1) })";

/// The session-start hook must answer with an envelope that holds some text.
pub fn hook(line: &CommandLine, cwd: &Path) -> Result<(), String> {
    let through_shell = line.shell_text.as_deref().filter(|_| cfg!(unix)).map(|text| vec!["/bin/sh", "-c", text]);
    let words = through_shell.unwrap_or_else(|| line.words.iter().map(String::as_str).collect());
    let mut command = Command::new(words.first().unwrap_or(&""));
    // Not in the project, where a relative command would find a file that came with the clone.
    command.args(words.iter().skip(1)).current_dir(std::env::home_dir().unwrap_or_default());
    let input = json!({ "hook_event_name": "SessionStart", "cwd": cwd.to_string_lossy(), PROBE_KEY: true });
    let output =
        run(&mut command, &input.to_string()).unwrap_or_else(|error| Err(format!("cannot be run: {error}")))?;
    let answer: Value = serde_json::from_str(&output).unwrap_or_default();
    answer["hookSpecificOutput"]["additionalContext"].as_str().map(drop).ok_or_else(|| "gives no brief".into())
}

/// The plugin and its addon must load. DSH's desktop build has a Node of its own, so finding none is no failure.
pub fn plugin(module: &Path) -> Result<(), String> {
    run(Command::new("node").args(["-e", LOAD_PLUGIN]).arg(module), "").map_or(Ok(()), |outcome| outcome.map(drop))
}

/// Standard output, or how the program failed. Its streams are files, so that it cannot block on a full pipe.
fn run(command: &mut Command, input: &str) -> io::Result<Result<String, String>> {
    let (mut stdin, stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    let mut child = command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
    let deadline = Instant::now() + PATIENCE;
    while child.try_wait()?.is_none() {
        if Instant::now() >= deadline {
            child.kill()?;
            child.wait()?;
            return Ok(Err(format!("did not answer in {} seconds", PATIENCE.as_secs())));
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    let status = child.wait()?;
    let (mut file, mut bytes) = (if status.success() { stdout } else { stderr }, Vec::new());
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    let printed = text::decode(&bytes).into_owned();
    let complaint = || format!("failed ({status}): {}", text::shorten(&text::one_line(&printed), 300));
    Ok(if status.success() { Ok(printed.clone()) } else { Err(complaint()) })
}
