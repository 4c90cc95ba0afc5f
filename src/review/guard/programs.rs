//! What a program's arguments lead to: Git, one of the person's commands, another program, or more shell text.

use super::bash::Stream;
use super::{Judge, Verdict, among, require_outside_git_folder};

/// Programs that run the rest of their arguments: the name, its options that take a value, and how many operands of
/// its own come first.
#[rustfmt::skip]
const WRAPPERS: &[(&str, &str, usize)] = &[
    ("builtin busybox call caffeinate command corepack nohup setsid unbuffer winpty wsl", "", 0),
    ("bunx npx pnpx uvx", "-p --package --from --with", 0),
    ("chrt flock taskset", "-w -E", 1),
    ("doas sudo", "-u -g -h -p -r -t -C -D -R -T -U --user --group --host --prompt --chdir", 0),
    ("env", "-u -C --unset --chdir", 0),
    ("exec", "-a", 0),
    ("gtimeout timeout", "-k -s --kill-after --signal", 1),
    ("ionice nice", "-c -n --class --adjustment", 0),
    ("ltrace strace time", "-e -f -o --format --output", 0),
    ("start start-process", "", 0),
    ("stdbuf", "-e -i -o", 0),
    ("watch", "-n --interval", 0),
    ("parallel xargs", "-a -d -j -n -s -E -I -L -P --arg-file --delimiter --max-args --max-procs", 0),
];
/// These are wrappers after one of the words `exec`, `dlx`, `run` and `x`.
const PACKAGE_RUNNERS: &str = "bun bundle conda npm pipenv pipx pnpm poetry uv yarn";
const SHELLS: &str = "sh bash zsh dash ksh ash fish csh tcsh su source .";
const INTERPRETERS: &str = "python py pypy node nodejs deno bun ruby perl php";
const SPAWNERS: &[&str] = &["subprocess", "system", "exec", "spawn", "popen", "open3", "command(", "qx", "%x"];
const PERSONS_COMMANDS: &str = "review hook install uninstall";

/// As the tables spell it: no folder, extension or capitals.
fn program_name(word: &str) -> String {
    let name = word.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
    let bare = [".exe", ".cmd", ".bat", ".ps1", ".pyz", ".js"].iter().find_map(|ending| name.strip_suffix(ending));
    bare.unwrap_or(&name).to_owned()
}

pub fn is_git(word: &str) -> bool {
    let name = program_name(word);
    name == "git" || name.starts_with("git-")
}

/// The arguments from the first operand on.
fn operands<'a>(mut args: &'a [String], with_value: &str) -> &'a [String] {
    while let [option, rest @ ..] = args
        && option.starts_with('-')
    {
        args = rest.get(usize::from(among(with_value, option))..).unwrap_or_default();
        if option == "--" {
            break;
        }
    }
    args
}

fn first(args: &[String]) -> &str {
    args.first().map_or("", String::as_str)
}

fn rest(args: &[String]) -> &[String] {
    args.get(1..).unwrap_or_default()
}

/// The arguments after the first that `is_it`.
fn after(args: &[String], is_it: impl Fn(&str) -> bool) -> Option<&[String]> {
    args.iter().position(|arg| is_it(arg)).map(|at| &args[at + 1..])
}

impl Judge {
    pub(super) fn program(&mut self, argv: &[String], input: Option<&str>) -> Verdict<Stream> {
        let Some((word, args)) = argv.split_first() else { return Ok(None) };
        self.spend(input.map_or(0, str::len))?;
        if let Some(text) = self.aliases.remove(word) {
            let quoted = shlex::try_join(args.iter().map(String::as_str)).unwrap_or_default();
            let printed = self.script(&format!("{text} {quoted}"), input);
            self.aliases.insert(word.clone(), text);
            return printed;
        }
        let name = if word.starts_with("@srelay/native") { "srelay".into() } else { program_name(word) };
        let persons = || Err("This is one of the human's commands.".into());
        match &*name {
            _ if is_git(word) => return Err("This runs Git.".into()),
            "relay" | "agent_session_relay" if !among("agent --help -h --version", first(args)) => return persons(),
            "srelay" if among(PERSONS_COMMANDS, first(operands(args, "-C --cwd --scope"))) => return persons(),
            "gh" if first(args) == "co"
                || args.windows(2).any(|it| it == ["pr", "checkout"] || it == ["repo", "sync"]) =>
            {
                return Err("This has `gh` run Git.".into());
            }
            "echo" | "printf" => return Ok(Some(printed(&name, args))),
            "command" if among("-v -V", first(args)) => return Ok(args.last().cloned()),
            "which" | "type" | "where" => return Ok(args.last().cloned()),
            "cat" => return Ok(input.map(str::to_owned)),
            "tee" => {
                args.iter().try_for_each(|path| require_outside_git_folder(path))?;
                return Ok(input.map(str::to_owned));
            }
            "export" | "declare" | "local" | "readonly" | "typeset" => args.iter().for_each(|it| self.assign(it)),
            "alias" => {
                self.aliases.extend(args.iter().filter_map(|it| it.split_once('=')).map(|(a, b)| (a.into(), b.into())))
            }
            "eval" => return self.script(&args.join(" "), input),
            "trap" => return self.script(first(operands(args, "")), None),
            "find" => self.find(args)?,
            "cmd" | "powershell" | "pwsh" | "invoke-expression" | "iex" => self.windows_shell(&name, args, input)?,
            _ if among(SHELLS, &name) => return self.shell(args, input),
            _ => return self.nested(|judge| judge.launcher(&name, args, input)),
        }
        Ok(None)
    }

    fn launcher(&mut self, name: &str, args: &[String], input: Option<&str>) -> Verdict<Stream> {
        if among(PACKAGE_RUNNERS, name) && among("exec dlx run x", first(args)) {
            // `npm run` names a script of the project's, not a program.
            let is_script = first(args) == "run" && among("bun npm pnpm yarn", name);
            return if is_script { Ok(None) } else { self.launcher("npx", rest(args), input) };
        }
        if among(INTERPRETERS, name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.')) {
            return self.interpreter(name, args, input).map(|()| None);
        }
        let Some((_, with_value, own)) = WRAPPERS.iter().find(|(names, ..)| among(names, name)) else {
            return Ok(None);
        };
        let mut argv = operands(args, with_value).get(*own..).unwrap_or_default();
        let options = &args[..args.len() - argv.len()];
        // These take the command as one string.
        let joined = options.iter().find_map(|it| it.strip_prefix("--split-string=").or(it.strip_prefix("-S")));
        let is_text = name == "watch" || name == "npx" && options.iter().any(|it| among("-c --call", it));
        if is_text || name == "env" && (joined.is_some() || options.iter().any(|it| it == "--split-string")) {
            return self.script(&format!("{} {}", joined.unwrap_or_default(), argv.join(" ")), input);
        }
        if name == "flock" && first(argv) == "-c" {
            return self.shell(argv, input);
        }
        while among("env sudo", name) && first(argv).contains('=') {
            self.assign(first(argv));
            argv = rest(argv);
        }
        let fed = input.filter(|_| name == "xargs" && !argv.is_empty()).map(|text| text.trim().to_owned());
        let mut argv = argv.to_vec();
        argv.extend(fed.and_then(|text| shlex::split(&text)).into_iter().flatten());
        self.program(&argv, input)
    }

    fn shell(&mut self, args: &[String], input: Option<&str>) -> Verdict<Stream> {
        let with_value = "-o -O --rcfile --init-file";
        let gives_text =
            |it: &str| it == "--command" || it.starts_with('-') && !it.starts_with("--") && it.contains('c');
        let reads_input = operands(args, with_value).is_empty() || args.iter().any(|it| among("-s /dev/stdin", it));
        match (after(args, gives_text), input) {
            (Some(text), _) => {
                let text = operands(text, with_value);
                self.variables.extend(rest(text).iter().enumerate().map(|(at, value)| (at.to_string(), value.clone())));
                self.variables.extend(["@", "*"].map(|all| (all.to_owned(), rest(rest(text)).join(" "))));
                self.script(first(text), input)
            }
            (None, Some(text)) if reads_input => self.script(text, None),
            _ => Ok(None),
        }
    }

    fn windows_shell(&mut self, name: &str, args: &[String], input: Option<&str>) -> Verdict {
        let gives_text = |it: &str| among("/c /k //c -c -command", &it.to_lowercase());
        let text = after(args, gives_text).unwrap_or_else(|| if name == "pwsh" { &[] } else { operands(args, "") });
        self.windows_script(&format!("{}\n{}", text.join(" "), input.unwrap_or_default()))
    }

    fn find(&mut self, args: &[String]) -> Verdict {
        for clause in args.split(|arg| arg == ";" || arg == "+") {
            let argv = after(clause, |it| among("-exec -execdir -ok -okdir", it)).unwrap_or_default();
            self.nested(|judge| judge.program(argv, None))?;
        }
        Ok(())
    }

    fn interpreter(&mut self, name: &str, args: &[String], input: Option<&str>) -> Verdict {
        let gives_code = |it: &str| {
            among("--eval --print eval -r -p", it)
                || it.starts_with('-') && !it.starts_with("--") && it.ends_with(['c', 'e', 'E'])
        };
        let script = operands(args, "");
        let code = match after(args, gives_code) {
            Some(code) => code.join("\n"),
            None if among("relay srelay agent_session_relay", &program_name(first(script))) => {
                return self.program(script, None).map(drop);
            }
            None if script.is_empty() || args.iter().any(|it| it == "-") => input.unwrap_or_default().to_owned(),
            None => return Ok(()),
        };
        let has_backticks = among("ruby perl php", name);
        if spawns_git(&code.to_lowercase(), has_backticks) { Err("This code starts Git.".into()) } else { Ok(()) }
    }
}

fn printed(name: &str, args: &[String]) -> String {
    let args = operands(args, "");
    let text = if name == "printf" && first(args).starts_with("%s") { rest(args).join("\n") } else { args.join(" ") };
    text.replace("\\n", "\n") + "\n"
}

/// Whether a string in `code` begins with the program, and the code can start programs at all.
fn spawns_git(code: &str, has_backticks: bool) -> bool {
    let begins_with_git = |text: &str| is_git(text.split([' ', ')', '}', '"', '\'', '`']).next().unwrap_or_default());
    let quoted = ["\"", "'", "`", "qx(", "qx{", "%x(", "%x{"].into_iter();
    let mut strings = quoted.flat_map(|opening| code.split(opening).skip(1));
    has_backticks && code.split('`').skip(1).step_by(2).any(begins_with_git)
        || SPAWNERS.iter().any(|it| code.contains(it)) && strings.any(begins_with_git)
}
