//! `srelay-embed` turns text into vectors for srelay, which starts it and talks to it.
//!
//! `prepare <folder> <file>` turns a model as Hugging Face keeps it into one file that is quick to load.
//!
//! `serve <file>` prints a line, `srelay-embed/1 <dimensions> <fingerprint>`. It then answers each line of its input,
//! a JSON array of texts, with their vectors as little-endian `f32`, until the input ends.
//!
//! `checkpoint` reads the folder, `prepared` is the file, and `encoder` is the network: a `tokenizer` and `layers`.

mod checkpoint;
mod encoder;
mod layers;
mod prepared;
mod tokenizer;

use std::io::{BufRead, Write, stdin, stdout};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};

use encoder::Encoder;

/// The rest of a large machine stays free for its user.
const MOST_THREADS: usize = 4;

fn serve(file: &Path) -> Result<()> {
    let bytes = prepared::map(file)?;
    let encoder = Encoder::load(&prepared::Prepared::read(&bytes)?)?;
    let mut output = stdout().lock();
    writeln!(output, "srelay-embed/1 {} {}", encoder.spec.width, encoder.spec.fingerprint)?;
    output.flush()?;
    for line in stdin().lock().lines() {
        let texts: Vec<String> = serde_json::from_str(&line?).context("a request must be a JSON array of texts")?;
        output.write_all(&encoder.embed(&texts)?.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>())?;
        output.flush()?;
    }
    Ok(())
}

fn run(arguments: &[PathBuf]) -> Result<()> {
    let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_THREADS));
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
    match arguments {
        [verb, folder, file] if verb == "prepare" => checkpoint::prepare(folder, file),
        [verb, file] if verb == "serve" => serve(file),
        [flag] if flag == "--version" => Ok(writeln!(stdout(), "srelay-embed {}", env!("CARGO_PKG_VERSION"))?),
        _ => bail!("this program is run by srelay; see `srelay semantic --help`"),
    }
}

fn main() -> ExitCode {
    match run(&std::env::args_os().skip(1).map(PathBuf::from).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        }
    }
}
