//! Paths whose very names hint at secrets, alone or quoted in prose. Either slash and any letter case count.

use std::borrow::Cow;

use super::{REDACTED, digest};

#[rustfmt::skip]
const FOLDERS: &[&str] = &[
    ".ssh", ".aws", ".gnupg", ".kube", ".azure", ".password-store", "secret", "secrets", ".secret", ".secrets",
    "credential", "credentials", ".credentials",
];
const NESTED: &[[&str; 2]] = &[[".docker", "config.json"], [".config", "gcloud"], ["gh", "hosts.yml"]];
#[rustfmt::skip]
const NAME_STARTS: &[&str] = &[
    "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", ".npmrc", ".netrc", "_netrc", ".git-credentials", ".pypirc",
    ".pgpass", ".htpasswd", ".dockercfg", ".my.cnf", ".s3cfg", ".vault-token",
];
/// Words that mark a data file, but not source code that merely deals with such things.
const NAME_WORDS: &[&str] = &["credential", "credentials", "secret", "secrets", "kubeconfig"];
const EXTENSIONS: &[&str] =
    &["env", "key", "pem", "p8", "p12", "pfx", "ppk", "jks", "keystore", "kdbx", "tfstate", "tfvars", "ovpn"];
const TEMPLATE_WORDS: &[&str] = &["example", "sample", "template", "dist"];
#[rustfmt::skip]
pub const SOURCE_EXTENSIONS: &[&str] = &[
    "c", "cc", "cjs", "cpp", "cs", "css", "cts", "cxx", "dart", "ex", "exs", "go", "h", "hpp", "hs", "html", "java",
    "js", "jsx", "kt", "lua", "m", "mjs", "mm", "mts", "php", "py", "rb", "rs", "scala", "scss", "svelte", "swift",
    "ts", "tsx", "vue", "zig",
];
/// In prose, `process.env` and `event.key` are code.
#[rustfmt::skip]
const OBJECTS: &[&str] = &[
    "process", "import", "deno", "bun", "os", "c", "ctx", "context", "e", "ev", "event", "this", "self", "item", "row",
    "entry", "node", "props", "obj", "options",
];

pub fn is_sensitive(path: &str) -> bool {
    let path = path.trim().to_lowercase();
    let components: Vec<&str> = path.split(['/', '\\']).filter(|component| !component.is_empty()).collect();
    let Some((name, folders)) = components.split_last() else { return false };
    components.iter().any(|component| FOLDERS.contains(component))
        || folders.iter().any(|folder| folder.starts_with(".env"))
        || components.windows(2).any(|pair| NESTED.iter().any(|nested| pair == nested))
        || is_sensitive_name(name.trim_end_matches('~'))
}

fn is_sensitive_name(name: &str) -> bool {
    let words = || name.split(['.', '-', '_', ' ']);
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    if words().next_back().is_some_and(|last| TEMPLATE_WORDS.contains(&last)) {
        return false;
    }
    name.starts_with(".env")
        || NAME_STARTS.iter().any(|start| name.starts_with(start))
        || !SOURCE_EXTENSIONS.contains(&extension)
            && (name.starts_with("credential")
                || extension != "md" && words().any(|word| NAME_WORDS.contains(&word))
                || name.replace(['-', '_'], "").contains("serviceaccount") && extension == "json"
                || name.split('.').skip(1).any(|part| EXTENSIONS.contains(&part)))
}

/// How a touched file is stored. A sensitive one keeps only a short mark, by which it is still counted as one file.
pub fn conceal(path: String) -> String {
    if is_sensitive(&path) { format!("{REDACTED}#{:04x}", digest(&[&path]) as u16) } else { path }
}

pub fn is_concealed(path: &str) -> bool {
    path.starts_with(REDACTED)
}

/// `text` with each sensitive path in it replaced.
pub fn redact_paths(text: &str) -> String {
    let ends_word = |c: char| c.is_whitespace() || "\"'`()[]{}<>,;=|!?，。；：、！？（）“”‘’「」《》".contains(c);
    let pieces = text.split_inclusive(ends_word).flat_map(|piece| {
        let word = piece.trim_end_matches(ends_word);
        [redact_word(word), piece[word.len()..].into()]
    });
    pieces.collect()
}

/// Chinese has no spaces, so a word may be a whole clause, with a path as one ASCII run in it.
fn redact_word(word: &str) -> Cow<'_, str> {
    let mut kept = String::new();
    let mut done = 0;
    for run in word.split(|c: char| !c.is_ascii()) {
        let path = run.trim_matches(['*', ':']).trim_end_matches('.');
        let is_whole_word = run.len() == word.len();
        if !is_quoted_secret(
            path.split_once(':').filter(|_| !path.contains(['/', '\\'])).map_or(path, |it| it.0),
            is_whole_word,
        ) {
            continue;
        }
        let start = path.as_ptr().addr() - word.as_ptr().addr();
        let end = start + path.len();
        // A slash at its edge or beyond means that the path goes on in Chinese.
        if !is_whole_word && (word[..=start].contains(['/', '\\']) || word[end - 1..].contains(['/', '\\'])) {
            return REDACTED.into();
        }
        kept.extend([&word[done..start], REDACTED]);
        done = end;
    }
    if done == 0 { word.into() } else { (kept + &word[done..]).into() }
}

fn is_quoted_secret(word: &str, stands_alone: bool) -> bool {
    let lower = word.to_lowercase();
    let is_path = match lower.split_once('.') {
        _ if lower.contains(['/', '\\']) => true,
        // "a .pem file" names no file.
        Some(("", rest)) => !stands_alone || rest == "env" || !EXTENSIONS.contains(&rest),
        Some((object, _)) => !OBJECTS.contains(&object),
        None => NAME_STARTS.iter().any(|start| lower.starts_with(start)),
    };
    // Without its line number, as in `certs/prod.key:12`.
    is_path && is_sensitive(lower.trim_end_matches(|c: char| c == ':' || lower.contains(':') && c.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn sensitive_paths_are_known_with_either_slash_in_any_case() {
        let paths = ".env a/.env.local .envrc .env-prod prod.env credentials credentials-prod.json ~/.aws/config
            infra/secrets/a.txt secrets.yaml .secrets/x .ssh/config .gnupg/ring id_rsa.pub id_ed25519 .npmrc .netrc
            .git-credentials .kube/config a.key a.pem a.p12 a.pfx a.jks a.tfstate a.tfstate.backup a.key.bak
            client_secret_1.json .docker/config.json 配置/生产.key";
        for path in paths.split_whitespace() {
            assert!(is_sensitive(path) && is_sensitive(&path.to_uppercase().replace('/', "\\")), "{path}");
            assert_eq!(redact_paths(&format!("see `x/{path}`.")), "see `[redacted]`.", "{path}");
        }
    }

    #[test]
    fn look_alikes_are_left() {
        let paths = ".env.example .env.sample src/credentials.ts src/secrets.rs src/env.ts vite.env.d.ts keyboard.md
            secretary.txt monkey docs/environment.md";
        for path in paths.split_whitespace() {
            assert!(!is_sensitive(path), "{path}");
        }
        let prose = "Keep secrets and credentials in process.env.TOKEN, not event.key or a .pem file. 密钥不入库。";
        assert_eq!(redact_paths(prose), prose);
    }

    #[test]
    fn prose_loses_only_the_path() {
        assert_eq!(redact_paths("Copied from .env, then prod.key:12."), "Copied from [redacted], then [redacted].");
        assert_eq!(redact_paths("变量放在.env.local里面，别提交"), "变量放在[redacted]里面，别提交");
        assert_eq!(redact_paths("见：配置/secrets/生产.txt。"), "见：[redacted]。");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn redacting_twice_changes_nothing(text in r"(\.env|secrets|a|\.key|[/\\ .:*中\[\]é1]){0,12}") {
            let once = redact_paths(&text);
            prop_assert_eq!(redact_paths(&once), once);
        }
    }
}
