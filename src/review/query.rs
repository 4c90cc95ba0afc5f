//! Git for an agent that may only read. A subcommand or long option that is not listed here is refused, which also
//! rules out aliases, abbreviations and global options.

use std::path::Path;
use std::process::Command;

use super::{among, refused};
use crate::Result;
use crate::git::Git;

/// These change nothing, whatever their operands.
const READERS: &str = "log show diff blame shortlog merge-base rev-list rev-parse describe ls-tree ls-files cat-file \
    grep count-objects status show-ref for-each-ref";
/// Their long options, each also with `no-`. None of these writes a file or starts a program.
const READER_OPTIONS: &str = "abbrev abbrev-commit abbrev-ref absolute-git-dir after after-context all all-match always \
    ancestry-path and author author-date-order basic-regexp batch batch-check before before-context binary boundary \
    branch branches break cached candidates check cherry cherry-mark cherry-pick children color color-moved color-words \
    column committer compact-summary contains context count date date-order decorate deleted dereference diff-algorithm \
    diff-filter diff-merges directory dirstat email eol error-unmatch exact-match exclude exclude-standard exit-code \
    extended-regexp files-with-matches files-without-match find-copies find-copies-harder find-object find-renames \
    first-parent fixed-strings follow fork-point format full-diff full-history full-index full-name full-tree \
    function-context git-common-dir git-dir git-path glob graph grep group hash head heading heads histogram \
    human-readable ignore-all-space ignore-blank-lines ignore-case ignore-cr-at-eol ignore-rev ignore-space-at-eol \
    ignore-space-change ignore-submodules ignored incremental independent inter-hunk-context invert-grep invert-match \
    is-ancestor is-bare-repository is-inside-work-tree is-shallow-repository left-only left-right line-number \
    line-porcelain long mailmap match max-count max-depth max-parents merge-base merged merges min-parents minimal \
    modified name-only name-status not notes null numbered numstat object-only objects octopus oneline only-matching or \
    others parents patch patch-with-stat patience perl-regexp pickaxe-all pickaxe-regex points-at porcelain prefix \
    pretty quiet raw recurse-submodules regexp-ignore-case relative relative-date remotes renames reverse right-only \
    root short shortstat show-cdup show-email show-function show-name show-number show-prefix show-toplevel \
    simplify-by-decoration since skip sort source stage staged stat submodule summary symbolic symbolic-full-name tags \
    text topo-order unified unmerged until untracked untracked-files verbose verify walk walk-reflogs word-diff \
    word-diff-regex word-regexp";
/// Each of these makes `branch` or `tag` take its operands as patterns or commits.
const LISTING: &str = "-l --list --contains --no-contains --merged --no-merged --points-at";
const BRANCH_OPTIONS: &str =
    "-a -r -v -vv -i --all --remotes --verbose --ignore-case --sort --format --color --no-color";
const TAG_OPTIONS: &str = "-i -n --ignore-case --sort --format --color --no-color";
const CONFIG_READS: &str = "--get --get-all --get-regexp --list -l";
const CONFIG_OPTIONS: &str = "-z --null --local --global --system --worktree --show-origin --show-scope --name-only \
    --bool --int --path --all --regexp";

/// The command that runs `args`, if they only read. It needs no session.
pub fn command(cwd: &Path, args: &[String]) -> Result<Command> {
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    let allowed = read_only(&args).map_err(|fault| {
        refused(format!(
            "`srelay agent git` does not run {fault}. It runs {}, and the query forms of branch, tag, config, reflog, \
             remote, symbolic-ref and worktree. Spell long options in full.",
            READERS.replace(' ', ", ")
        ))
    })?;
    let mut command = Git::at(cwd).with_setting("core.quotePath=false").command();
    command.arg("--no-pager").args(allowed);
    Ok(command)
}

/// The arguments to run, or what is wrong with them.
fn read_only<'a>(args: &[&'a str]) -> Result<Vec<&'a str>, String> {
    let Some((&name, rest)) = args.split_first() else { return Err("without a subcommand".into()) };
    // Also after `--`, which an earlier option may have taken as its value.
    let (options, operands): (Vec<&str>, Vec<&str>) = rest.iter().partition(|it| it.starts_with('-') && **it != "--");
    let options: Vec<&str> = options.into_iter().map(|it| it.split('=').next().unwrap_or(it)).collect();
    let has = |words: &str| options.iter().any(|option| among(words, option));
    let only = |is_allowed: &dyn Fn(&str) -> bool| match options.iter().find(|option| !is_allowed(option)) {
        Some(option) => Err(format!("`{name}` with `{option}`")),
        None => Ok(()),
    };
    let for_reader = |option: &str| match option.strip_prefix("--") {
        Some(long) => among(READER_OPTIONS, long.trim_start_matches("no-")) || among("no-ext-diff no-textconv", long),
        None => name != "grep" || !option.contains('O'),
    };
    let with = |word: &'a str| [&[name, word], rest].concat();
    match (name, rest, &operands[..]) {
        _ if among(READERS, name) => only(&for_reader)?,
        ("branch", ["--show-current"], _) => {}
        ("branch" | "tag", ..) if operands.is_empty() || has(LISTING) => {
            let own = if name == "branch" { BRANCH_OPTIONS } else { TAG_OPTIONS };
            only(&|option| {
                among(LISTING, option) || among(own, option.trim_end_matches(|it: char| it.is_ascii_digit()))
            })?;
            return Ok(with("--list"));
        }
        ("config", ["get" | "list", ..], _) => only(&|option| among(CONFIG_OPTIONS, option))?,
        ("config", [first, ..], _) if first.starts_with('-') && has(CONFIG_READS) => {
            // Git stops reading options at the first operand, and would take a later `--get` as a value to set.
            let mut leading = rest.iter().take_while(|it| it.starts_with('-') && **it != "--");
            leading.find(|it| among(CONFIG_READS, it)).ok_or("`config` with its options last")?;
            only(&|option| among(CONFIG_READS, option) || among(CONFIG_OPTIONS, option))?;
        }
        ("config", [.., last], [key]) if last == key && key.contains('.') => only(&|it| among(CONFIG_OPTIONS, it))?,
        ("reflog", ["show" | "list" | "exists", ..], _) => only(&for_reader)?,
        ("reflog", _, operands) if !operands.iter().any(|it| among("expire delete drop write", it)) => {
            only(&for_reader)?;
            return Ok(with("show"));
        }
        ("remote", _, [] | ["get-url", _]) => only(&|option| among("-v --verbose --all --push", option))?,
        ("symbolic-ref", _, [_]) => only(&|option| among("-q --quiet --short --no-recurse", option))?,
        ("worktree", _, ["list"]) => only(&|option| among("-v -z --verbose --porcelain", option))?,
        _ => return Err(format!("`{}`", args.join(" "))),
    }
    Ok(args.to_vec())
}

#[cfg(test)]
mod tests {
    fn check(line: &str) -> Result<String, String> {
        super::read_only(&line.split(' ').collect::<Vec<_>>()).map(|args| args.join(" "))
    }

    #[test]
    fn queries_run_as_given_and_listings_are_made_explicit() {
        let same = "log --oneline -5 --no-merges -- src|grep -nI --heading x|config --get-regexp ^user|config user.name|\
            remote -v|remote get-url origin|symbolic-ref --short HEAD|worktree list --porcelain|branch --show-current";
        same.split('|').for_each(|line| assert_eq!(check(line).as_deref(), Ok(line)));
        assert_eq!(check("branch -a --contains HEAD").unwrap(), "branch --list -a --contains HEAD");
        assert_eq!(check("tag -n3").unwrap(), "tag --list -n3");
        assert_eq!(check("reflog -3").unwrap(), "reflog show -3");
    }

    #[test]
    fn whatever_could_write_is_refused() {
        let lines = "commit|st|-C . log|-c a=b log|log --output=x|log --outp x|log --grep -- --output=x|log --onel|\
            diff --ext-diff|grep -nOvim x|grep --open-files-in-pager x|describe --dirty|branch new|branch -D x|\
            branch --list -m x|tag v1|tag -d v1|config a.b c|config a.b --get|config --local a.b --get|config edit|\
            config --unset a.b|config set a.b c|reflog expire --all|remote add a b|symbolic-ref HEAD x|\
            symbolic-ref -d HEAD|worktree prune|stash list|log --help";
        lines.split('|').for_each(|line| assert!(check(line).is_err(), "{line}"));
    }
}
