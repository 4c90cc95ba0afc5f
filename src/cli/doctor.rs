use serde_json::json;

use super::output::{faint, strong};
use super::{Context, install};
use crate::doctor::{self, Check, Verdict};
use crate::install::Host;
use crate::{Result, maintenance};

/// Find out why the brief is empty. Exits 1 on a fault
#[derive(clap::Args)]
pub struct Args {
    /// Only this host, which must then be wired
    #[arg(long)]
    host: Option<Host>,
    /// First mend what can be mended in the library: damaged indexes, and stored secrets
    #[arg(long)]
    fix: bool,
}

pub fn run(Args { host, fix }: Args, context: &Context) -> Result<()> {
    let fixed = if fix { maintenance::fix(&context.root()?)? } else { Vec::new() };
    // What follows the semicolon is the cure, which has just been applied.
    let fixed: Vec<&str> =
        fixed.iter().map(|it| it.message.rsplit_once("; ").map_or(&*it.message, |it| it.0)).collect();
    let checks = doctor::examine(&install::global_setup(context)?, &context.cwd, context.scope.as_deref(), host);
    let faults = checks.iter().filter(|check| check.verdict == Verdict::Fault).count();
    let verdict = if faults == 0 { "No fault found.".into() } else { format!("{faults} fault(s) found.") };
    let mended = fixed.iter().map(|fault| format!("fixed {:11} {fault}", "library"));
    let prose = || mended.chain(checks.iter().map(line)).chain([strong(&verdict)]).collect::<Vec<_>>().join("\n");
    context.out.print(|| json!({ "ok": faults == 0, "fixed": fixed, "checks": checks }), prose);
    context.exit_code.set(u8::from(faults > 0));
    Ok(())
}

fn line(Check { subject, verdict, finding, cure }: &Check) -> String {
    let mark = match verdict {
        Verdict::Ok => faint("ok   "),
        Verdict::Warning => "warn ".into(),
        Verdict::Fault => strong("FAULT"),
    };
    let cure = cure.iter().map(|cure| format!("\n{:18}{cure}", "")).collect::<String>();
    format!("{mark} {subject:11} {finding}{cure}")
}
