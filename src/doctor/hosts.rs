//! Whether each host on this machine will call srelay, and gets an answer when it does.

use std::path::{Path, PathBuf};

use super::{Check, probe};
use crate::install::{self, Event, Host, Setup, WiredHook, Wiring, copies, dsh};
use crate::project::{self, Places, paths};
use crate::{Result, files};

pub fn examine(setup: &Setup, cwd: &Path, only: Option<Host>) -> Vec<Check> {
    let (mut checks, mut unwired) = (Vec::new(), Vec::new());
    let is_asked = |host: Host| only.is_none_or(|only| only == host);
    for host in Host::ALL.into_iter().filter(|host| *host != Host::Kiro && is_asked(*host)) {
        let found = if host == Host::Dsh { dsh_checks(setup) } else { hook_checks(setup, cwd, host) };
        match found {
            Ok(found) if found.is_empty() => unwired.push(host),
            Ok(found) => checks.extend(found),
            Err(error) => checks.push(Check::failed(host.name(), &error)),
        }
    }
    // Leaving one host out is a choice. With none wired, no conversation gets a brief.
    let none_is_wired = checks.is_empty();
    for host in unwired.into_iter().filter(|host| only.is_some() || home_of(&setup.places, *host).is_dir()) {
        let finding = format!("{} is not wired, so its conversations get no brief", host.title());
        checks.push(Check::warning(host.name(), finding, reinstall(host)).fault_if(none_is_wired));
    }
    if is_asked(Host::Kiro) {
        let unwired = || only.map(|kiro| Check::fault(kiro.name(), "Kiro is not wired", reinstall(kiro)));
        let found = kiro_check(setup, cwd).unwrap_or_else(|error| Some(Check::failed(Host::Kiro.name(), &error)));
        checks.extend(found.or_else(unwired));
    }
    if copies::is_behind(setup) {
        checks.push(Check::warning("hosts", "hooks run an earlier release", "Run `srelay install <host>` again."));
    }
    if checks.is_empty() {
        let cure = format!("Run `srelay install <host>`, with one of: {}.", Host::ALL.map(Host::name).join(", "));
        checks.push(Check::warning("hosts", "none was found on this machine", cure));
    }
    checks
}

fn home_of(places: &Places, host: Host) -> PathBuf {
    match host {
        Host::Dsh => places.dsh_home(),
        Host::Zcode => places.home.join(".zcode"),
        Host::ClaudeCode => places.claude_home(),
        Host::Codex => places.codex_home(),
        Host::Kiro => places.home.join(".kiro"),
    }
}

fn reinstall(host: Host) -> String {
    format!("Run `srelay install {}`.", host.name())
}

/// Empty if the host has none of our hooks.
fn hook_checks(setup: &Setup, cwd: &Path, host: Host) -> Result<Vec<Check>> {
    let checkout = project::locate(cwd).checkout;
    let is_home = paths::same(&checkout, paths::canonical(&setup.places.home));
    let of_user = install::inspect(setup, host)?;
    let in_project = Setup { project: Some(checkout), ..setup.clone() };
    let of_project = if is_home { Wiring::default() } else { install::inspect(&in_project, host)? };
    let (name, both) = (host.name(), [&of_user, &of_project]);
    let hooks: Vec<&WiredHook> = both.iter().flat_map(|wiring| &wiring.hooks).collect();
    if hooks.is_empty() {
        return Ok(Vec::new());
    }

    let obstacles = both.iter().flat_map(|wiring| &wiring.obstacles);
    let mut checks: Vec<Check> = obstacles.map(|it| Check::fault(name, &it.problem, &it.cure)).collect();
    for (wiring, is_project) in [(&of_user, false), (&of_project, true)] {
        let starts = wiring.hooks.iter().filter(|hook| hook.event == Event::SessionStart);
        checks.extend(starts.map(|hook| start_check(hook, host, cwd, is_project)));
    }
    for event in Event::of(host).filter(|event| hooks.iter().all(|hook| hook.event != *event)) {
        let finding = format!("there is no {} hook", event.trigger());
        checks.push(Check::warning(name, finding, reinstall(host)).fault_if(event == Event::SessionStart));
    }
    match both.iter().flat_map(|wiring| &wiring.servers).next() {
        None => {
            checks.push(Check::warning(name, "there is no MCP server, so the agent cannot search", reinstall(host)))
        }
        Some(server) if server.program().is_absolute() && !server.program().is_file() => {
            let finding = format!("the MCP server {} is gone", server.program().display());
            checks.push(Check::fault(name, finding, reinstall(host)));
        }
        Some(_) => {}
    }
    Ok(checks)
}

fn start_check(hook: &WiredHook, host: Host, cwd: &Path, is_project: bool) -> Check {
    let (name, file, program) = (host.name(), hook.file.display(), hook.command.program());
    let cure = format!("Run `srelay install {name}{}`.", if is_project { " --project" } else { "" });
    if let Some(script) = hook.command.hook_script() {
        return match files::read_text(script) {
            Ok(Some(source)) if source.contains("@srelay/native") => Check::ok(name, format!("{file} runs brief.mjs")),
            _ => Check::fault(name, format!("{file} runs SessionRelay's old hook, {}", script.display()), cure),
        };
    }
    if program.is_absolute() && !program.is_file() {
        return Check::fault(name, format!("{file} runs {}, which is gone", program.display()), cure);
    }
    // A project's settings come with a clone, so a command there is run only if it is this very executable's own.
    if is_project && !hook.is_current {
        return Check::warning(name, format!("{file} runs another srelay, which was not tried"), cure);
    }
    match probe::hook(&hook.command, cwd) {
        Err(reason) => Check::fault(name, format!("the hook in {file} {reason}"), cure),
        Ok(()) if hook.is_current => Check::ok(name, format!("the hook in {file} answers")),
        Ok(()) => Check::ok(name, format!("the hook in {file} answers, through {}", program.display())),
    }
}

/// Kiro has hooks for review only, so having none is not worth a word.
fn kiro_check(setup: &Setup, cwd: &Path) -> Result<Option<Check>> {
    let in_project = Setup { project: Some(project::locate(cwd).checkout), ..setup.clone() };
    let (name, cure) = (Host::Kiro.name(), reinstall(Host::Kiro));
    let mut hooks = install::inspect(setup, Host::Kiro)?.hooks;
    hooks.extend(install::inspect(&in_project, Host::Kiro)?.hooks);
    let Some(file) = hooks.first().map(|hook| hook.file.display()) else { return Ok(None) };
    let is_gone = |hook: &&WiredHook| hook.command.program().is_absolute() && !hook.command.program().is_file();
    let is_ours = |hook: &WiredHook| hook.command.words.ends_with(&["--host".into(), name.into()]);
    let missing = Event::of(Host::Kiro).find(|event| !hooks.iter().any(|hook| hook.event == *event && is_ours(hook)));
    Ok(Some(match (hooks.iter().find(is_gone), missing) {
        (Some(hook), _) => {
            Check::fault(name, format!("{file} runs {}, which is gone", hook.command.program().display()), cure)
        }
        (None, Some(event)) => {
            Check::warning(name, format!("{file} has no {} hook of srelay's", event.trigger()), cure)
        }
        (None, None) => Check::ok(name, format!("{file} has the review hooks")),
    }))
}

/// Empty if no profile has our plugin or SessionRelay's.
fn dsh_checks(setup: &Setup) -> Result<Vec<Check>> {
    let (name, cure) = (Host::Dsh.name(), reinstall(Host::Dsh));
    let profiles = dsh::inspect(&setup.places)?;
    if !profiles.iter().any(|profile| profile.lists_ours || profile.lists_sessionrelay) {
        return Ok(Vec::new());
    }
    let check = |profile: &dsh::ProfileWiring| {
        let about = |finding: &str| format!("profile {} {finding}", profile.name);
        match &profile.module {
            _ if profile.lists_sessionrelay => Check::fault(name, about("loads SessionRelay's old plugin"), &cure),
            _ if !profile.lists_ours => Check::warning(name, about("does not load the plugin"), &cure),
            None => Check::fault(name, about("lists the plugin, but its files are gone"), &cure),
            Some(module) => match probe::plugin(module) {
                Ok(()) => Check::ok(name, about("has the plugin")),
                Err(reason) => Check::fault(name, about(&format!("cannot load the plugin: Node {reason}")), &cure),
            },
        }
    };
    let mut checks: Vec<Check> = profiles.iter().map(check).collect();
    if dsh::is_outdated(setup) {
        checks.push(Check::warning(name, "the installed plugin is not this release's", &cure));
    }
    Ok(checks)
}
