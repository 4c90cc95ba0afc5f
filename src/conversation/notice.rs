//! What a conversation is told in place of a brief, in English and Chinese. Each is one line.

use std::path::{Path, PathBuf};

use crate::project::{Lang, Mode};
use crate::sources::noise::BRIEF_OPENING;
use crate::text::{one_line, shorten};
use crate::trust::Withheld;

const MOST_CANDIDATES: usize = 5;
/// In UTF-16 units. With these no notice is longer than a brief, which is far inside every host's cap.
const LONGEST_PATH: usize = 160;
const LONGEST_FAILURE: usize = 400;

pub enum Notice<'a> {
    NothingYet(&'a Path),
    StillReading(&'a Path),
    NotCapturing(&'a Path, Mode),
    Withheld(Withheld),
    NoLibrary(&'a Path),
    Excluded(&'a Path, &'a str),
    UnknownProject(&'a [PathBuf]),
    Failed(&'a str),
    /// Follows a brief that could be read but not brought up to date.
    Stale(&'a str),
}

impl Notice<'_> {
    pub fn text(&self, lang: Lang) -> String {
        let (english, chinese) = self.wordings();
        format!("{BRIEF_OPENING}{}", if lang == Lang::Zh { chinese } else { english })
    }

    fn wordings(&self) -> (String, String) {
        let path = |path: &Path| shorten(&one_line(&path.to_string_lossy()), LONGEST_PATH).into_owned();
        let name = |root: &Path| path(root.file_name().map_or(root, Path::new));
        let cause = |failure: &str| shorten(&one_line(failure), LONGEST_FAILURE).into_owned();
        match *self {
            Self::NothingYet(root) => (
                format!("Memory is on for {}, and holds no decision or open question yet.", name(root)),
                format!("{} 的项目记忆已开启，目前还没有决定或未决问题。", name(root)),
            ),
            Self::StillReading(root) => (
                format!("The history of {} is still being read, so there is no brief yet; search later.", name(root)),
                format!("仍在读取 {} 的历史对话，暂时没有简报；请稍后再搜索。", name(root)),
            ),
            Self::NotCapturing(root, mode) => (
                format!(
                    "No brief for {}: its capture mode is `{}`; `srelay mode full` changes that.",
                    name(root),
                    mode.name()
                ),
                format!("{} 没有简报：采集模式为 `{}`；可用 `srelay mode full` 更改。", name(root), mode.name()),
            ),
            Self::Withheld(ref withheld) => (
                format!("No brief: {}.", withheld.notice(Lang::En)),
                format!("没有简报：{}。", withheld.notice(Lang::Zh)),
            ),
            Self::NoLibrary(root) => (
                format!("No project memory: {} has no library; `srelay init` there makes one.", path(root)),
                format!("没有项目记忆：{} 还没有记忆库；在该目录运行 `srelay init` 即可创建。", path(root)),
            ),
            Self::Excluded(root, reason) => (
                format!(
                    "No project memory: {} is {reason}; if it is a project, the user can run `srelay init` there.",
                    path(root)
                ),
                format!(
                    "没有项目记忆：{} 不会自动建库（{reason}）；如果它是项目，用户可在该目录运行 `srelay init`。",
                    path(root)
                ),
            ),
            Self::UnknownProject([]) => (
                "No project memory: this conversation has no folder, and no project has a library.".into(),
                "没有项目记忆：本对话没有工作目录，也没有任何项目建有记忆库。".into(),
            ),
            Self::UnknownProject(candidates) => {
                let list =
                    candidates.iter().take(MOST_CANDIDATES).map(|root| path(root)).collect::<Vec<_>>().join("; ");
                (
                    format!(
                        "No project memory: the project is unknown. Ask the user, then use srelay_bind_project. Candidates: {list}"
                    ),
                    format!(
                        "没有项目记忆：无法确定是哪个项目。请先询问用户，再使用 srelay_bind_project。候选项目：{list}"
                    ),
                )
            }
            Self::Failed(failure) => (
                format!(
                    "Project memory is not working ({}). Tell the user, who can run `srelay doctor`.",
                    cause(failure)
                ),
                format!("项目记忆无法使用（{}）。请告知用户，可运行 `srelay doctor` 排查。", cause(failure)),
            ),
            Self::Stale(failure) => (
                format!("This may be out of date, because capture failed ({}). Tell the user.", cause(failure)),
                format!("采集失败（{}），以上内容可能已过时。请告知用户。", cause(failure)),
            ),
        }
    }
}
