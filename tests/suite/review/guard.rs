//! What the guard denies and allows.

use proptest::prelude::*;
use serde_json::{Value, json};

fn call(tool: &str, input: Value) -> Result<(), String> {
    srelay::review::guard::check(tool, Some(&serde_json::value::to_raw_value(&input).unwrap()))
}

fn shell(command: &str) -> Result<(), String> {
    call("Bash", json!({ "command": command }))
}

/// One command a line, with `⏎` for a line break inside it.
fn commands(list: &str) -> impl Iterator<Item = String> {
    list.lines().map(|line| line.trim().replace('⏎', "\n")).filter(|line| !line.is_empty())
}

const RUNS_GIT: &str = r#"
    git status
    /usr/bin/git log
    "C:\Program Files\Git\bin\GIT.EXE" add .
    C:\Git\bin\git.exe add .
    git-upload-pack .
    g'i't status
    \git status
    $'\x67it' status
    {git,status}
    ls; git diff
    ls && git diff || true
    ls | git apply
    ls⏎git diff
    ls &⏎git diff # why
    (cd a && { git diff; })
    if git diff; then :; fi
    if a; then b; elif c; then d; else git diff; fi
    ! git diff
    while git status; do :; done
    until false; do git status; done
    for f in a b; do git add $f; done
    for c in ls git; do $c; done
    case a in a) git diff;; esac
    f() { git diff; }; f
    A=1 B=2 git diff
    G=git; $G status
    export G="git status"; $G
    ${G:-git} status
    alias g=git⏎g status
    $(which git) status
    "$(command -v git)" status
    echo $(git status)
    echo "a `git status` b"
    echo `git status`
    x=$(git status)
    x=(a $(git status))
    echo $(a $(b $(c $(git status))))
    echo ${X:-$(git status)}
    echo $((1 + $(git rev-list --count HEAD)))
    [[ -n "$(git status)" ]]
    diff <(git show a) a
    cat <<E⏎say "$(git status)"⏎E
    2>/dev/null git status
    command git status
    exec -a x git status
    nohup git gc &
    time -p git status
    env -i -u A B=1 git status
    env -S 'git status'
    env --split-string='git status'
    sudo -u me git status
    timeout 5 git status
    timeout -k 1 5s nice -n 3 stdbuf -oL git status
    watch -n 1 'git status'
    flock x -c 'git status'
    ls | xargs -n 1 -I {} git add {}
    echo git status | xargs env
    eval "git" status
    trap 'git stash' EXIT
    find . -name a -exec ls {} \; -exec git add {} +
    bash -lc 'cd a; git status'
    bash -o pipefail -c "sh -c 'git status'"
    sh -c '$0 status' git
    echo 'git status' | sh
    printf '%s\n' ls 'git status' | tee log | bash -s
    bash <<< 'git status'
    bash <<'E'⏎git status⏎E
    cat <<E | sh⏎git status⏎E
    bash <(echo git status)
    source <(echo git status)
    echo `echo \`git log\``
    perl -e 'qx{git status}'
    npx -y git status
    pnpm exec git status
    uv run git status
    gh pr checkout 7
    pwsh -NoProfile -Command 'foreach ($f in $all) { git add $f }'
    cmd.exe /c "cd a && git status"
    python3 -c "import subprocess; subprocess.run(['git', 'status'])"
    python - <<E⏎import os⏎os.system("git status")⏎E
    node -e "require('child_process').execSync('git status')"
    ruby -e '`git status`'
    perl -e 'system("/usr/bin/git status")'
    echo x > .git/HEAD
    relay finish
    python3 relay.pyz abort
    srelay review finish
    /opt/srelay -C . --json review suspend
    srelay hook agent-stop --host kiro
    npx @srelay/native review abort
"#;

const HARMLESS: &str = r#"
    echo git status
    grep -rn git . --exclude-dir=.git
    echo '$(git status)' '`git status`'
    echo "\$(git status)"
    echo "git status; it's" # git status
    cat <<'E'⏎$(git status)⏎git status⏎E
    cat > notes.md <<E⏎git status isn't "run" in $(pwd)⏎E
    echo "$(cat <<'E'⏎git isn't run⏎E⏎)"
    echo git status | wc
    command -v git
    which git && type git
    echo $((1<<2))
    (( x <<= 1 ))
    [[ $a == git ]]
    ls 2>/dev/null
    ls !(git) git
    for d in src git; do ls $d; done
    cat .gitignore .git/HEAD > .github/x
    timeout 5 grep git f
    sudo -u git ls
    ls | xargs grep git
    find . -name git -exec ls {} +
    bash build.sh git
    echo git | bash build.sh
    npm run git-hooks
    gh pr view 7
    python -c "print('git status')"
    node -e "console.log('use git')"
    pwsh -c 'Write-Host ("git")'
    echo 中文 "项目 $HOME" \
    srelay agent diff pending -- a
    srelay agent git log
    srelay search review
    relay agent status
    relay --version
"#;

#[test]
fn git_is_found_however_it_is_reached() {
    let is_found = |command: &String| shell(command).is_err_and(|denial| denial.starts_with("This "));
    assert_eq!(commands(RUNS_GIT).filter(|command| !is_found(command)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn mentions_are_allowed() {
    assert_eq!(commands(HARMLESS).filter(|command| shell(command).is_err()).collect::<Vec<_>>(), [""; 0]);
}

/// On Windows it is read as PowerShell instead.
#[cfg(unix)]
#[test]
fn what_cannot_be_read_is_denied_quickly() {
    let nested = |opening: &str, closing: &str, depth| format!("{}ls{}", opening.repeat(depth), closing.repeat(depth));
    assert_eq!(shell(&nested("echo $(", ")", 8)), Ok(()));
    let deep = [
        ("echo $(", ")", 13),
        ("eval ", "", 20),
        ("nice ", "", 5000),
        ("( ", " )", 50_000),
        ("{ ", "; }", 50_000),
        ("ls; ", "", 70_000),
    ];
    assert!(shell(&format!("[[ {} ]]; git log", nested("! ", "", 130_000))).is_err());
    let doubling = format!("a=x; {}", "a=$a$a; ".repeat(60));
    let broken = ["echo 'a", "echo \"a", "cat <<E\nnever closed", &doubling].map(str::to_owned);
    for command in deep.map(|(opening, closing, depth)| nested(opening, closing, depth)).into_iter().chain(broken) {
        assert!(shell(&command).is_err(), "{command:.40}");
    }
}

#[test]
fn tools_are_told_apart_by_name() {
    for denied in
        ["", "git", "git_status", "@git/log", "mcp__git__show", "mcp__tools__git_commit", "x/git_add", "shell"]
    {
        assert!(call(denied, json!({})).is_err(), "{denied}");
    }
    for allowed in ["BashOutput", "KillShell", "fs_read", "mcp__github__get_issue", "digit"] {
        assert_eq!(call(allowed, json!({ "path": ".git/HEAD" })), Ok(()), "{allowed}");
    }
    for runner in ["execute_bash", "executeCommand", "functions.exec_command", "mcp__x__run_command", "Terminal"] {
        assert!(call(runner, json!({ "cmd": "git status" })).is_err(), "{runner}");
    }
    assert_eq!(call("Write", json!({ "file_path": "/w/.gitignore", "command": "git" })), Ok(()));
    assert!(call("Write", json!({ "file_path": r"C:\w\.git\config" })).is_err());
}

#[test]
fn a_list_is_one_command_unless_it_holds_several() {
    assert_eq!(call("shell", json!({ "command": ["grep", "git", "f"] })), Ok(()));
    for input in [
        json!({ "command": ["git", "status"] }),
        json!({ "command": ["bash", "-lc", "git status"] }),
        json!({ "command": ["ls -l", "git status"] }),
        json!({ "commands": ["ls", "git status"] }),
        json!({ "command": 7 }),
    ] {
        assert!(call("shell", input.clone()).is_err(), "{input}");
    }
}

#[test]
fn powershell_is_not_held_to_bash_syntax() {
    let powershell = |command: &str| call("PowerShell", json!({ "command": command }));
    for denied in
        [r"& 'C:\Program Files\Git\git.exe' log", "$s = git status", r#"echo "at $(git log)""#, "iex 'git log'"]
    {
        assert!(powershell(denied).is_err(), "{denied}");
    }
    for allowed in ["foreach ($f in ls) { echo git }", "$s = 'git'", "@'\nit's\ngit log\n'@ > a", "x --vcs=git # git"] {
        assert_eq!(powershell(allowed), Ok(()), "{allowed}");
    }
}

proptest! {
    #![proptest_config(crate::support::seeded(256))]

    #[test]
    fn no_wrapping_changes_the_verdict(layers in prop::collection::vec(0..7_usize, 0..5), runs_git: bool) {
        let wrap = |inner: String, layer| {
            let quoted = shlex::try_quote(&inner).unwrap();
            match layer {
                0 => format!("timeout 5 sh -c {quoted}"),
                1 => format!("x=$( {inner} )"),
                2 => format!("if true; then {inner}; fi"),
                3 => format!("echo {quoted} | bash"),
                4 => format!("eval {quoted}"),
                5 => format!("ls && ( {inner} ) 2>&1"),
                _ => format!("echo \"$( {inner} )\""),
            }
        };
        let command = layers.into_iter().fold(if runs_git { "git log" } else { "echo git" }.to_owned(), wrap);
        prop_assert_eq!(shell(&command).is_err(), runs_git, "{}", command);
    }

    #[test]
    fn any_text_gets_a_verdict_without_a_panic(text in r#"([ \n'"`$(){}<>|&;\\#=!中a-]|sh -c |<<E|eval |cmd /c ){0,24}"#) {
        prop_assert_ne!(shell(&text), Err("The command could not be read.".into()));
    }
}
