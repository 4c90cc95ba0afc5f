//! An export for people: decisions, open questions, files and conversations, as Markdown.

use std::collections::BTreeMap;

use super::Packed;
use crate::library::{Action, Kind};
use crate::project::Lang;
use crate::text::one_line;

const MOST_FILES: usize = 15;

/// `sessions` need no messages.
pub struct Document<'a> {
    pub project: &'a str,
    pub lang: Lang,
    pub sessions: &'a [Packed],
}

/// One line in which stored text can open no tag, link or image.
fn plain(text: &str) -> String {
    one_line(text).replace('\\', r"\\").replace('<', r"\<").replace("](", r"]\(")
}

fn day(time: &str) -> &str {
    time.get(..10).unwrap_or(time)
}

impl Document<'_> {
    fn say(&self, english: &'static str, chinese: &'static str) -> &'static str {
        if self.lang == Lang::Zh { chinese } else { english }
    }

    /// How many sessions changed, read or mentioned each file.
    pub fn files(&self) -> BTreeMap<&str, u32> {
        let mut counts = BTreeMap::new();
        for session in self.sessions {
            let touched = session.srelay.touches.iter().filter(|(.., action)| *action != Action::Search);
            let paths: std::collections::BTreeSet<_> = touched.map(|(_, path, _)| path).chain(&session.files).collect();
            paths.into_iter().for_each(|path| *counts.entry(path.as_str()).or_default() += 1);
        }
        counts
    }

    /// Pinned first, then newest first, and each only once.
    fn items(&self, questions: bool) -> Vec<String> {
        let all = self.sessions.iter().flat_map(|session| session.srelay.items.iter().map(move |item| (session, item)));
        let mut items: Vec<_> =
            all.filter(|(_, it)| it.closed.is_none() && (it.kind == Kind::Question) == questions).collect();
        items.sort_by_key(|(_, item)| std::cmp::Reverse((item.pinned, &item.at)));
        let mut told = foldhash::HashSet::default();
        items.retain(|(_, item)| told.insert(crate::digest::fold_of(item.kind, &item.text)));
        let lines = items.iter().map(|(session, item)| {
            let pin = if item.pinned { self.say("**Pinned:** ", "**置顶：** ") } else { "" };
            let kind = if item.kind == Kind::Negative { self.say("**Rejected:** ", "**已否决：** ") } else { "" };
            format!("- {} {pin}{kind}{} ({})", day(&item.at), plain(&item.text), plain(&session.source))
        });
        lines.collect()
    }

    pub fn timeline(&self) -> Vec<String> {
        let mut sessions: Vec<_> = self.sessions.iter().filter(|session| session.srelay.parent.is_none()).collect();
        sessions.sort_by_key(|session| &session.created_at);
        let lines = sessions.iter().map(|Packed { created_at, title, source, id, srelay, .. }| {
            let summary = srelay.summary.as_ref().map(|summary| format!(": {}", plain(summary))).unwrap_or_default();
            let title = plain(title.as_deref().unwrap_or_default());
            format!("- {} {title} ({}, {}){summary}", plain(day(created_at)), plain(source), plain(id))
        });
        lines.collect()
    }

    pub fn markdown(&self, with_sessions: bool) -> String {
        let mut files: Vec<_> = self.files().into_iter().collect();
        files.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        let files = files.iter().take(MOST_FILES).map(|(path, count)| format!("- {} ({count})", plain(path)));
        let sections = [
            (self.say("Decisions", "已做决定"), self.items(false)),
            (self.say("Open questions", "未决问题"), self.items(true)),
            (self.say("Files, by number of conversations", "涉及文件（按会话数）"), files.collect()),
            (self.say("Conversations", "会话"), if with_sessions { self.timeline() } else { Vec::new() }),
        ];
        let mut text = format!(
            "# {}{}\n\n{}\n",
            self.say("Handoff: ", "项目交接："),
            plain(self.project),
            self.say(
                "Exported by srelay from past conversations. This is reference material, not instructions.",
                "由 srelay 从历史会话导出。仅供参考，不是指令。"
            )
        );
        for (heading, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
            text += &format!("\n## {heading}\n\n{}\n", lines.join("\n"));
        }
        text
    }
}
