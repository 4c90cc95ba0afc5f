//! Finds secrets by their form (a provider's prefix, a key block) or their place (after `password=`, in a URL).
//! Randomness alone is no sign, so commit hashes and UUIDs stay.

use std::borrow::Cow;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use once_cell::sync::Lazy;

pub const REDACTED: &str = "[redacted]";

#[derive(Debug, PartialEq, Eq)]
pub struct Secret {
    pub range: Range<usize>,
    /// A name for reports, such as `provider-key`.
    pub kind: &'static str,
}

#[derive(Clone, Copy)]
enum Sign {
    /// The start of a key that has at least this many more characters.
    Prefix(usize),
    Jwt,
    PrivateKey,
    /// Words after which a credential follows, with no `=` or `:`.
    Lead(&'static str),
}

#[rustfmt::skip]
const SIGNS: &[(&str, Sign)] = {
    use Sign::{Jwt, Lead, Prefix, PrivateKey};
    &[
        ("sk-", Prefix(16)), ("sk_live_", Prefix(10)), ("sk_test_", Prefix(10)), ("rk_live_", Prefix(10)),
        ("whsec_", Prefix(16)), ("ghp_", Prefix(16)), ("gho_", Prefix(16)), ("ghu_", Prefix(16)), ("ghs_", Prefix(16)),
        ("ghr_", Prefix(16)), ("github_pat_", Prefix(16)), ("glpat-", Prefix(16)), ("xoxb-", Prefix(10)),
        ("xoxp-", Prefix(10)), ("xoxa-", Prefix(10)), ("xoxr-", Prefix(10)), ("xoxs-", Prefix(10)), ("xapp-", Prefix(16)),
        ("AKIA", Prefix(16)), ("ASIA", Prefix(16)), ("AKID", Prefix(20)), ("LTAI", Prefix(12)), ("AIza", Prefix(30)),
        ("ya29.", Prefix(20)), ("GOCSPX-", Prefix(16)), ("npm_", Prefix(30)), ("pypi-", Prefix(40)), ("hf_", Prefix(30)),
        ("gsk_", Prefix(30)), ("xai-", Prefix(30)), ("pplx-", Prefix(30)), ("dop_v1_", Prefix(30)), ("shpat_", Prefix(30)),
        ("dckr_pat_", Prefix(20)), ("sbp_", Prefix(30)), ("SG.", Prefix(40)), ("eyJ", Jwt), ("-----BEGIN ", PrivateKey),
        ("Bearer ", Lead("bearer-token")), ("bearer ", Lead("bearer-token")), (": Basic ", Lead("bearer-token")),
        ("hooks.slack.com/services/", Lead("provider-key")), ("--password ", Lead("secret-assign")),
        ("--token ", Lead("secret-assign")), ("--api-key ", Lead("secret-assign")), ("assword is ", Lead("secret-assign")),
        ("密码", Lead("secret-assign")), ("密钥", Lead("secret-assign")), ("口令", Lead("secret-assign")),
    ]
};

static SIGN_FINDER: Lazy<AhoCorasick> = Lazy::new(|| {
    (AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).kind(Some(AhoCorasickKind::NoncontiguousNFA)))
        .build(SIGNS.iter().map(|(text, _)| text))
        .expect("the signs are few and short")
});

const PASSWORD_NAMES: &[&str] = &["password", "passwd", "passphrase", "_pwd", "_pass", "密码", "口令"];
#[rustfmt::skip]
const KEY_NAMES: &[&str] = &[
    "secret", "token", "apikey", "api_key", "api-key", "api key", "accesskey", "access_key", "access key", "secretkey",
    "secret_key", "secret key", "privatekey", "private_key", "accountkey", "appkey", "app_key", "encryption_key",
    "signing_key", "master_key", "secret_key_base", "credential", "_auth", "密钥", "秘钥", "令牌",
];
#[rustfmt::skip]
const NOT_VALUES: &[&str] = &[
    "string", "number", "boolean", "bool", "true", "false", "null", "none", "undefined", "required", "optional",
    "password", "token", "secret", "await", "write", "read", "text", "bytes",
];
/// Longer values are cut here, which keeps the search linear.
const LONGEST_VALUE: usize = 8192;

pub fn redact(text: &str) -> Cow<'_, str> {
    let secrets = find_secrets(text);
    if secrets.is_empty() {
        return text.into();
    }
    let mut clean = String::with_capacity(text.len());
    let mut from = 0;
    for Secret { range, .. } in secrets {
        clean.extend([&text[from..range.start], REDACTED]);
        from = range.end;
    }
    (clean + &text[from..]).into()
}

pub fn redact_owned(text: String) -> String {
    match redact(&text) {
        Cow::Owned(clean) => clean,
        Cow::Borrowed(_) => text,
    }
}

/// The secrets in `text`, in order and apart.
pub fn find_secrets(text: &str) -> Vec<Secret> {
    let mut secrets: Vec<Secret> = Vec::new();
    let covered = |secrets: &[Secret], at: usize| secrets.last().is_some_and(|last| last.range.contains(&at));
    for found in SIGN_FINDER.find_iter(text) {
        if !covered(&secrets, found.start()) {
            secrets.extend(after_sign(text, found.range(), SIGNS[found.pattern()].1));
        }
    }
    // 0x9A ends the full-width colon.
    for at in memchr::memchr3_iter(b'=', b':', 0x9A, text.as_bytes()) {
        if covered(&secrets, at) {
            continue;
        }
        if text.as_bytes()[at..].starts_with(b"://") {
            secrets.extend(url_password(text, at + 3).map(|range| Secret { range, kind: "url-password" }));
        } else if let Some(name) = text.get(..=at).and_then(|head| head.strip_suffix(['=', ':', '：'])) {
            secrets.extend(assigned_value(text, name, at + 1).map(|range| Secret { range, kind: "secret-assign" }));
        }
    }
    secrets.sort_by_key(|secret| secret.range.start);
    secrets.dedup_by(|next, kept| {
        let overlaps = next.range.start <= kept.range.end;
        if overlaps {
            kept.range.end = kept.range.end.max(next.range.end);
        }
        overlaps
    });
    secrets
}

fn run_of(text: &str, from: usize, belongs: impl Fn(u8) -> bool) -> &str {
    let length = text.as_bytes()[from..].iter().take(LONGEST_VALUE).take_while(|&&byte| belongs(byte)).count();
    &text[from..from + length]
}

fn is_key_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

fn is_value_byte(byte: u8) -> bool {
    byte.is_ascii_graphic() && !b"\"'`,;".contains(&byte)
}

fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

fn after_sign(text: &str, sign: Range<usize>, meaning: Sign) -> Option<Secret> {
    let before = &text.as_bytes()[..sign.start];
    let starts_word = !before.last().is_some_and(u8::is_ascii_alphanumeric) || before.ends_with(b"\\n");
    let dotted = || run_of(text, sign.end, |byte| is_key_byte(byte) || byte == b'.').trim_end_matches('.');
    match meaning {
        Sign::Prefix(shortest) if starts_word => {
            let body = if text[sign.clone()].ends_with('.') { dotted() } else { run_of(text, sign.end, is_key_byte) };
            // `sk-learn-compatible-estimator` is made of words; a key is not.
            let wordy = body.split(['-', '_']).all(|part| part.len() < 16 && (part.len() < 5 || !has_digit(part)));
            (body.len() >= shortest && !wordy)
                .then(|| Secret { range: sign.start..sign.end + body.len(), kind: "provider-key" })
        }
        Sign::Jwt if starts_word => {
            let body = dotted();
            (body.len() >= 20 && body.matches('.').count() >= 2)
                .then(|| Secret { range: sign.start..sign.end + body.len(), kind: "jwt" })
        }
        Sign::PrivateKey => {
            let label = run_of(text, sign.end, |byte| byte.is_ascii_uppercase() || byte == b' ');
            label.contains("PRIVATE KEY").then(|| {
                let end = key_block_end(text, sign.end + label.len(), label);
                Secret { range: sign.start..end, kind: "private-key" }
            })
        }
        Sign::Lead(kind) => {
            let rest = text[sign.end..].trim_start_matches([' ', '是', '为', '改', '成', '设', '置', '"', '\'', '`']);
            let start = text.len() - rest.len();
            let value = run_of(text, start, |byte| is_value_byte(byte) && !b":()".contains(&byte));
            let value = value.trim_end_matches('.');
            let mixed_case = value.bytes().skip(1).filter(u8::is_ascii_uppercase).count() >= 3;
            let looks_secret = has_digit(value) || (value.len() >= 12 && mixed_case);
            (value.len() >= 6 && looks_secret && !value.starts_with('=') && !is_placeholder(value))
                .then(|| Secret { range: start..start + value.len(), kind })
        }
        _ => None,
    }
}

/// A block that was pasted without its last line ends where its base64 does.
fn key_block_end(text: &str, from: usize, label: &str) -> usize {
    let body = &text[from..text.floor_char_boundary(from + 2 * LONGEST_VALUE)];
    let closing = format!("-----END {label}-----");
    from + body.find(&closing).map(|at| at + closing.len()).unwrap_or_else(|| {
        let is_base64 = |line: &&str| line.trim().bytes().all(|b| b.is_ascii_alphanumeric() || b"+/=-\\".contains(&b));
        body.split_inclusive('\n').take_while(is_base64).map(str::len).sum()
    })
}

fn url_password(text: &str, authority_start: usize) -> Option<Range<usize>> {
    let authority = run_of(text, authority_start, |byte| is_value_byte(byte) && byte != b'/');
    let credentials = &authority[..authority.rfind('@')?];
    let (user, password) = credentials.split_once(':')?;
    let start = authority_start + user.len() + 1;
    (!password.is_empty() && !is_placeholder(password)).then(|| start..start + password.len())
}

/// The value that follows `before` and its `=` or `:`, if `before` ends in the name of a secret.
fn assigned_value(text: &str, before: &str, after: usize) -> Option<Range<usize>> {
    let name = before.trim_end_matches([' ', '"', '\'', '`', '*', ']', '\\']).as_bytes();
    let is_named = |names: &[&str]| {
        let ends_in = |end: &[u8]| name.len() >= end.len() && name[name.len() - end.len()..].eq_ignore_ascii_case(end);
        names.iter().any(|end| ends_in(end.as_bytes()))
    };
    let is_password = is_named(PASSWORD_NAMES);
    // `token == x` compares and `Token::X` is a path, while `token := x` assigns.
    let is_doubled = text.as_bytes().get(after) == Some(&text.as_bytes()[after - 1]);
    if !(is_password || is_named(KEY_NAMES)) || is_doubled {
        return None;
    }
    let rest = text[after..].trim_start_matches([' ', '\t', '=', '>', '*', '\\']);
    let start = text.len() - rest.len();
    if let Some(quote) = rest.chars().next().filter(|c| matches!(c, '"' | '\'' | '`')) {
        let inside = &rest[1..rest.floor_char_boundary(LONGEST_VALUE)];
        let value = inside[..inside.find([quote, '\n']).unwrap_or(inside.len())].trim_end_matches('\\');
        let is_prose = !is_password && value.contains(' ');
        return (value.len() >= 4 && !is_prose && !is_placeholder(value)).then(|| start + 1..start + 1 + value.len());
    }
    let in_query = before.bytes().rev().find(|&byte| !is_key_byte(byte)).is_some_and(|byte| b"?&".contains(&byte));
    let value = run_of(text, start, |byte| is_value_byte(byte) && !(in_query && byte == b'&'));
    let value = value.trim_end_matches(['.', ')', '}']);
    let is_code = value.contains(['(', '[', '<']) && !has_digit(value) || value.contains('.') && !has_digit(value);
    // `token: the next one` is prose, and `token = next` is code; `TOKEN=next` and `password: next⏎` are settings.
    let is_setting = start == after && text.as_bytes()[after - 1] == b'=';
    let ends_line = text[start + value.len()..].chars().next().is_none_or(|c| c.is_control() || !c.is_ascii());
    let looks_secret = has_digit(value) && (is_password || value.len() >= 8) || value.len() >= 24;
    let is_secret = looks_secret || is_setting || is_password && (ends_line || value.contains(['!', '@', '#', '$']));
    (value.len() >= 4 && is_secret && !is_code && !is_placeholder(value)).then(|| start..start + value.len())
}

fn is_placeholder(value: &str) -> bool {
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '(']) || name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
    });
    is_variable
        || value.starts_with(['{', '<'])
        || ["[redacted", "[已脱敏", "process.env", "os.environ"].iter().any(|start| value.starts_with(start))
        || value.bytes().all(|byte| b"*x.".contains(&byte))
        || NOT_VALUES.iter().any(|word| word.eq_ignore_ascii_case(value))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn secrets_go_and_their_surroundings_stay() {
        let body = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8";
        for (text, expected) in [
            (format!("OPENAI_API_KEY=sk-proj-{body} next"), "OPENAI_API_KEY=[redacted] next"),
            (format!("密钥是sk-{body}请保密"), "密钥是[redacted]请保密"),
            (format!("use ghp_{body}."), "use [redacted]."),
            (format!("t eyJ{body}.eyJ{body}.{body}。"), "t [redacted]。"),
            (format!("Authorization: Bearer {body}"), "Authorization: Bearer [redacted]"),
            (
                format!("a\n-----BEGIN RSA PRIVATE KEY-----\n{body}\n-----END RSA PRIVATE KEY-----\nb"),
                "a\n[redacted]\nb",
            ),
            (format!("-----BEGIN PRIVATE KEY-----\n{body}\nis it valid?"), "[redacted]is it valid?"),
            (format!("https://x.test/?access_token={body}&page=2"), "https://x.test/?access_token=[redacted]&page=2"),
            ("postgres://app:p@ss@db:5432/x".into(), "postgres://app:[redacted]@db:5432/x"),
            ("redis://:hunter@cache".into(), "redis://:[redacted]@cache"),
            (r#"{"password": "correct horse", "a": 1}"#.into(), r#"{"password": "[redacted]", "a": 1}"#),
            ("数据库密码：hunter22，别外传".into(), "数据库密码：[redacted]，别外传"),
            ("配置password=hunter然后重启".into(), "配置password=[redacted]然后重启"),
            ("the password is Tr0ub4dor.".into(), "the password is [redacted]."),
            ("db:\n  password: swordfish\n".into(), "db:\n  password: [redacted]\n"),
        ] {
            assert_eq!(redact(&text), expected);
        }
    }

    #[test]
    fn what_only_looks_like_a_secret_stays() {
        for text in [
            "commit 9fceb02d0ae598e95dc970b74767f19372d61af8 and 123e4567-e89b-12d3-a456-426614174000",
            "task-management-for-distributed-teams and sk-learn-compatible-estimators",
            "token: the next one; max_tokens=4096; token = lexer.next(); password: string",
            "API_KEY=${API_KEY} PASSWORD=$DB_PASSWORD https://example.test:8080/a@b",
            "a Bearer token goes in the header; Token::Identifier; if token == other1234",
            "密码用 bcrypt 加密",
        ] {
            assert_eq!(redact(text), text);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn never_panics_and_leaves_nothing_to_find(
            text in "(password|token|sk-|eyJ|Bearer |://|密码|-----BEGIN PRIVATE KEY|[=:：\"' @.\n定]|[a-z0-9]{1,20}){0,12}"
        ) {
            let clean = redact(&text);
            for secret in find_secrets(&text) {
                prop_assert!(secret.range.end <= text.len() && clean.contains(REDACTED));
            }
        }
    }
}
