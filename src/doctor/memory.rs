//! From the folder to the brief: which project, its library, what is captured, and what would be told.

use std::fs;
use std::path::Path;

use super::Check;
use crate::brief::{self, BriefOptions};
use crate::capture::{self, SourceSurvey};
use crate::maintenance::{self, Fault};
use crate::project::{self, Mode, Places, Status, Via, memory_folder};
use crate::{Error, Result, library, semantic, sessions};

pub fn examine(places: &Places, cwd: &Path, scope: Option<&str>) -> Vec<Check> {
    let resolution = project::resolve(places, Some(cwd), scope);
    let root = resolution.root.as_deref().unwrap_or(cwd);
    let shown = root.display();
    let found = match (resolution.status, resolution.reason) {
        (Status::Resolved, _) if resolution.via == Some(Via::Binding) => {
            format!("{shown}, by this conversation's binding")
        }
        (Status::Resolved, _) => shown.to_string(),
        (_, Some(reason)) => {
            let finding = format!("{shown} has no library, and gets none by itself because it is {reason}");
            return vec![Check::fault(
                "project",
                finding,
                "Go to your project; or, if this is one, run `srelay init`.",
            )];
        }
        _ => {
            let cure = "Run `srelay init`, or start a conversation here in a wired host.";
            return vec![Check::fault("project", format!("{shown} has no library yet"), cure)];
        }
    };
    let mut checks = vec![Check::ok("project", found)];
    let faults = maintenance::check(root);
    checks.extend(faults.iter().map(|fault| library_fault(root, fault)));
    // A damaged library fails later links too, which would add nothing.
    if let (Err(error), true) = (follow_chain(places, root, faults.is_empty(), &mut checks), faults.is_empty()) {
        checks.push(Check::failed("library", &error));
    }
    checks.extend(custom_adapters(root));
    let problem = semantic::status(places, root).ok().and_then(|status| status.problem);
    checks.extend(problem.map(|it| Check::warning("semantic", it, "Until then, search goes by keywords alone.")));
    checks
}

fn library_fault(root: &Path, fault: &Fault) -> Check {
    match library::reader(root) {
        Err(Error::Corrupt(reason)) if !fault.is_fixable() => Check::fault(
            "library",
            format!("{} is damaged: {reason}", project::library_file(root).display()),
            "Restore it from a backup; or move it away and run `srelay init`, which reads the transcripts that are left.",
        ),
        _ => Check::failed("library", &fault.message),
    }
}

fn follow_chain(places: &Places, root: &Path, is_sound: bool, checks: &mut Vec<Check>) -> Result<()> {
    let status = sessions::status(root)?;
    let conversations: u32 = status.counts.by_source.values().sum();
    let size = format!("sound, with {conversations} conversation(s) in {} MB", status.megabytes());
    checks.extend(is_sound.then(|| Check::ok("library", size)));
    if library::reader(root)?.is_read_only()? {
        checks.push(Check::failed("library", &Error::ReadOnly));
    }
    let brief = brief::brief(root, &BriefOptions::default())?;
    let mode = status.mode;
    if mode != Mode::Full {
        let finding = format!("the mode is `{}`, so no new decision is captured", mode.name());
        checks.push(Check::warning("capture", finding, "Run `srelay mode full`.").fault_if(brief.text.is_empty()));
    }
    if mode != Mode::Off {
        let surveys = capture::survey(places, root)?;
        checks.extend(surveys.iter().flat_map(source_checks));
        if surveys.iter().all(|survey| survey.conversations + survey.waiting == 0) {
            let looked = surveys.iter().flat_map(|survey| &survey.locations).map(|place| place.display().to_string());
            let finding = format!("none of this project's in {}", looked.collect::<Vec<_>>().join(", "));
            let cure = "If a client keeps them elsewhere, set the same variable here as for it, such as CODEX_HOME.";
            checks.push(Check::warning("transcripts", finding, cure));
        }
    }
    if let Some(withheld) = status.withheld.as_ref().filter(|it| it.is_foreign || !brief.text.is_empty()) {
        let cure = "`srelay release` lists what waits.";
        checks.push(
            Check::warning("trust", withheld.notice(crate::project::Lang::En), cure).fault_if(withheld.is_foreign),
        );
    }
    checks.push(match brief.items.len() {
        0 => Check { cure: None, ..Check::warning("brief", format!("empty: {}", status.why_brief_is_empty()), "") },
        items => Check::ok("brief", format!("{items} item(s) in {} characters", brief.text.chars().count())),
    });
    Ok(())
}

fn source_checks(survey: &SourceSurvey) -> Vec<Check> {
    const SUBJECT: &str = "transcripts";
    let SourceSurvey { source, conversations, waiting, .. } = *survey;
    let unreadable = |failure: &String| Check::fault(SUBJECT, failure, "Make it readable, then run `srelay sync`.");
    let mut checks: Vec<Check> = survey.failures.iter().map(unreadable).collect();
    if !survey.is_captured {
        let cure = "To capture it, take it out of `capture.ignore_sources` in .sessionrelay/config.json.";
        checks.push(Check::warning(SUBJECT, format!("{source}: turned off"), cure));
    } else if waiting > 0 {
        // A conversation under way is always a little ahead of the library, so only "none at all" is a fault.
        let finding = format!("{source}: {conversations} conversation(s) captured, {waiting} with unread messages");
        checks.push(Check::warning(SUBJECT, finding, "Run `srelay sync`.").fault_if(conversations == 0));
    } else if conversations > 0 {
        checks.push(Check::ok(SUBJECT, format!("{source}: {conversations} conversation(s) captured, none unread")));
    }
    checks
}

fn custom_adapters(root: &Path) -> Vec<Check> {
    let files = fs::read_dir(memory_folder(root).join("adapters")).into_iter().flatten().flatten().map(|it| it.path());
    let scripts =
        files.filter(|file| file.extension().is_some_and(|extension| extension == "js" || extension == "cjs"));
    let cure = "Have it pass its conversations to `srelay ingest`, or to `ingest()` in JavaScript.";
    let finding = |file: &Path| format!("{} is not run: srelay runs no code from a project folder", file.display());
    scripts.map(|file| Check::warning("adapters", finding(&file), cure)).collect()
}
