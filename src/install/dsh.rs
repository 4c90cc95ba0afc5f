//! The DSH bundle: one copy in DSH's home, with its own copy of the addon, linked into each profile.
//!
//! A profile gets what `dsh plugin add link:…` would give it, so that a later run of pnpm there keeps the link.
//! DSH does not start while a listed bundle is missing, so files come before manifests and leave after them.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::settings::JsonSettings;
use super::{Change, Goal, Plan, Setup, copies};
use crate::project::{Places, paths};
use crate::{Error, Result, files};

const BUNDLE: &str = "@srelay/dsh";
const ADDON: &str = "@srelay/native";
const ADDON_FILE: &str = "srelay.node";
/// SessionRelay's plugin registers the same tool names, so the two cannot be loaded together.
const OLD_BUNDLE: &str = "dsh-srelay-brief";
const BUNDLES_KEY: [&str; 3] = ["dsh", "profile", "bundles"];
const BUNDLE_FILES: [(&str, &str); 6] = [
    ("package.json", include_str!("../../integrations/dsh/package.json")),
    ("cordis.patch.yml", include_str!("../../integrations/dsh/cordis.patch.yml")),
    ("index.js", include_str!("../../integrations/dsh/index.js")),
    ("memory.js", include_str!("../../integrations/dsh/memory.js")),
    ("review.js", include_str!("../../integrations/dsh/review.js")),
    ("tools.js", include_str!("../../integrations/dsh/tools.js")),
];
/// The profiles that DSH makes on first use, each with the bundle that follows `dsh-base`.
const BUILT_IN_PROFILES: [(&str, &str); 2] =
    [("web", "@deepseek-ai/dsh-web-app"), ("headless", "@deepseek-ai/dsh-headless")];
const PNPM_SETTINGS: &str = "packages:\n  - .\n\nnodeLinker: hoisted\nautoInstallPeers: false\n";

struct Profile {
    name: String,
    folder: PathBuf,
    manifest: JsonSettings,
}

impl Profile {
    fn read(places: &Places, name: &str) -> Result<Self> {
        let folder = places.dsh_home().join("profiles").join(name);
        Ok(Self { name: name.into(), manifest: JsonSettings::read(&folder.join("package.json"))?, folder })
    }

    fn link(&self) -> PathBuf {
        self.folder.join("node_modules").join("@srelay").join("dsh")
    }

    fn lists(&self, bundle: &str) -> bool {
        self.manifest.get(&BUNDLES_KEY).as_array().is_some_and(|bundles| bundles.iter().any(|it| it == bundle))
    }

    fn unlist(&mut self, bundle: &str) {
        if let Some(Value::Array(bundles)) = self.manifest.get_mut(&BUNDLES_KEY) {
            bundles.retain(|listed| listed != bundle);
        }
        if let Some(Value::Object(dependencies)) = self.manifest.get_mut(&["dependencies"]) {
            dependencies.shift_remove(bundle);
        }
    }

    /// Starts a built-in profile as DSH would have.
    fn create(&mut self) -> Result<Change> {
        let name = &self.name;
        let (_, app) = BUILT_IN_PROFILES.iter().find(|(built_in, _)| built_in == name).ok_or_else(|| {
            Error::NotFound(format!("DSH has no profile `{name}`; make it with `dsh plugin --profile {name} install`"))
        })?;
        let dsh = json!({ "profile": { "bundles": ["@deepseek-ai/dsh-base", app] } });
        self.manifest.value =
            json!({ "name": format!("dsh-profile-{name}"), "private": true, "dependencies": {}, "dsh": dsh });
        Ok(Change::Settings { path: self.folder.join("pnpm-workspace.yaml"), text: Some(PNPM_SETTINGS.into()) })
    }

    fn wire(&mut self, bundle: &Path) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        if !self.manifest.path.exists() {
            changes.push(self.create()?);
        }
        if !paths::same(paths::canonical(&self.link()), paths::canonical(bundle)) {
            changes.push(Change::Link { path: self.link(), target: bundle.to_owned() });
        }
        self.unlist(OLD_BUNDLE);
        self.manifest.object(&["dependencies"])?.insert(BUNDLE.into(), json!("link:../../srelay"));
        if !self.lists(BUNDLE) {
            self.manifest.list(&BUNDLES_KEY)?.push(json!(BUNDLE));
        }
        changes.extend(self.manifest.change());
        Ok(changes)
    }

    fn unwire(&mut self) -> Vec<Change> {
        self.unlist(BUNDLE);
        let link = self.link().symlink_metadata().is_ok().then(|| Change::Remove { path: self.link() });
        self.manifest.change().into_iter().chain(link).collect()
    }
}

fn bundle_folder(places: &Places) -> PathBuf {
    let home = places.dsh_home();
    std::path::absolute(&home).unwrap_or(home).join("srelay")
}

fn profile_names(places: &Places) -> Vec<String> {
    let entries = fs::read_dir(places.dsh_home().join("profiles")).into_iter().flatten().flatten();
    let profiles = entries.filter(|entry| entry.path().join("package.json").is_file());
    let mut names: Vec<String> = profiles.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort();
    names
}

pub(super) fn plan(setup: &Setup, goal: Goal) -> Result<Plan> {
    if setup.project.is_some() {
        return Err(Error::BadInput("DSH has no project settings; leave out --project, or choose a --profile".into()));
    }
    let Setup { places, profiles, .. } = setup;
    let (bundle, existing) = (bundle_folder(places), profile_names(places));
    let chosen = match (&profiles[..], &existing[..]) {
        ([], []) => BUILT_IN_PROFILES.map(|(name, _)| name.to_owned()).to_vec(),
        ([], names) | (names, _) => names.to_vec(),
    };
    let mut plan = Plan::default();
    if goal == Goal::Wired {
        plan.changes = outdated_files(setup)?;
    }
    for name in &chosen {
        let mut profile = Profile::read(places, name)?;
        plan.changes.extend(if goal == Goal::Wired { profile.wire(&bundle)? } else { profile.unwire() });
    }
    if goal == Goal::Unwired && bundle.exists() {
        let others = existing.iter().filter(|name| !chosen.contains(name)).map(|name| Profile::read(places, name));
        if !others.collect::<Result<Vec<_>>>()?.iter().any(|profile| profile.lists(BUNDLE)) {
            plan.changes.push(Change::Remove { path: bundle });
        }
    }
    if !plan.changes.is_empty() {
        plan.steps.push("Restart DSH.".into());
    }
    Ok(plan)
}

fn addon_folder(places: &Places) -> PathBuf {
    bundle_folder(places).join("node_modules").join("@srelay").join("native")
}

/// The release that last wrote the bundle.
pub(super) fn installed_version(places: &Places) -> Option<String> {
    let manifest: Value = files::read_json(&addon_folder(places).join("package.json")).ok()??;
    manifest["version"].as_str().map(str::to_owned)
}

/// The changes that would make the installed bundle this release's.
pub(super) fn outdated_files(setup: &Setup) -> Result<Vec<Change>> {
    let (bundle, folder) = (bundle_folder(&setup.places), addon_folder(&setup.places));
    let addon = find_addon(&setup.executable)?;
    let mut changes = Vec::from_iter(copies::copy(&addon, folder.join(ADDON_FILE))?);
    changes.extend(BUNDLE_FILES.iter().filter_map(|(name, text)| copies::write(bundle.join(name), text)));
    // The plugin needs none of the package's JavaScript. The version comes last, so that a broken upgrade is repeated.
    let manifest = json!({ "name": ADDON, "version": copies::VERSION, "main": ADDON_FILE });
    changes.extend(copies::write(folder.join("package.json"), &format!("{manifest:#}\n")));
    Ok(changes)
}

/// The addon that this executable came with: beside it in a package, or at the top of the checkout that built it.
fn find_addon(executable: &Path) -> Result<PathBuf> {
    let addon_in = |folder: &Path| {
        let manifest: Value = files::read_json(&folder.join("package.json")).ok()??;
        let platform = manifest["name"].as_str()?.strip_prefix(ADDON)?;
        Some(folder.join(format!("srelay{}.node", platform.replacen('-', ".", 1)))).filter(|file| file.is_file())
    };
    executable.ancestors().find_map(addon_in).ok_or_else(|| {
        Error::NotFound(format!(
            "the DSH plugin needs the addon, which is not beside {}; run the srelay of `npm install {ADDON}`, \
             or `npm run build` in a checkout",
            executable.display()
        ))
    })
}

#[derive(Debug)]
pub struct ProfileWiring {
    pub name: String,
    pub lists_ours: bool,
    pub lists_sessionrelay: bool,
    /// The plugin's module, if the profile can reach it.
    pub module: Option<PathBuf>,
}

pub fn inspect(places: &Places) -> Result<Vec<ProfileWiring>> {
    let wiring = |profile: Profile| ProfileWiring {
        lists_ours: profile.lists(BUNDLE),
        lists_sessionrelay: profile.lists(OLD_BUNDLE),
        module: Some(profile.link().join("index.js")).filter(|module| module.is_file()),
        name: profile.name,
    };
    profile_names(places).iter().map(|name| Profile::read(places, name).map(wiring)).collect()
}

/// Whether `install` left a bundle that differs from this release's.
pub fn is_outdated(setup: &Setup) -> bool {
    bundle_folder(&setup.places).exists() && outdated_files(setup).is_ok_and(|writes| !writes.is_empty())
}
