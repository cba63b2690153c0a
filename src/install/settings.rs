//! The hooks in a client's settings file. Only stopgate's own entries are touched, in the text
//! itself, so the order and the layout of everything else stay.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstObject, CstRootNode};
use serde_json::{Value, json};

use super::command::{HookCommand, IF_MISSING, WAKE};
use super::entries::Layout;
use super::{Audience, Installed, entries, plugin};
use crate::base::disk;
use crate::clients::payload::Reply;
use crate::clients::setup::{OnWindows, Storage, Worktrees};
use crate::clients::{self, Client};
use crate::git::{self, Repo, Version};

const VIA_PROJECT: &str = " --via project";
/// The key by which a file of hooks states its format, where a client wants that.
const VERSION: &str = "version";
const INVALID: &str = "it is not valid JSON";
const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Local,
    Project,
    User,
}

pub struct Settings {
    pub path: PathBuf,
    pub scope: Scope,
    pub(super) audience: Audience,
    is_tracked: bool,
    layout: Layout,
    pub(super) client: &'static dyn Client,
}

/// A settings file as it was read. One that is missing or blank is an empty object.
pub struct Document {
    pub value: Value,
    json: String,
    has_mark: bool,
    layout: Layout,
}

fn template(client: &dyn Client) -> Value {
    serde_json::from_str(client.setup().hooks).expect("the template is valid")
}

/// The events that the client's hooks are for, each with its entry.
pub fn wanted(client: &dyn Client) -> Vec<(String, Value)> {
    let template = template(client);
    let events = template["hooks"].as_object().into_iter().flatten();
    events
        .map(|(event, groups)| (event.clone(), groups[0].clone()))
        .collect()
}

/// Whether the client's hooks include one that wakes the agent.
pub fn wants_waker(client: &dyn Client) -> bool {
    let mut groups = wanted(client).into_iter();
    groups.any(|(_, mut group)| entries::hooks_in(&mut group).iter().any(entries::is_waker))
}

impl Settings {
    /// The file that the client takes the hooks of this scope from.
    pub fn of(client: &'static dyn Client, root: &Path, scope: Scope) -> Result<Self> {
        Ok(Self::with_overridden(client, root, scope)?.remove(0))
    }

    /// The file that the client takes the hooks from, followed by the files of the same scope that
    /// it overrides.
    pub fn with_overridden(
        client: &'static dyn Client,
        root: &Path,
        scope: Scope,
    ) -> Result<Vec<Self>> {
        let setup = client.setup();
        let path = match scope {
            Scope::Local => root.join(setup.local),
            Scope::Project => root.join(setup.shared),
            Scope::User => (setup.user)().context("there is no home folder; set HOME")?,
        };
        let mut all = Vec::new();
        for file in setup.overriding_files(&path) {
            if file.exists() {
                all.push(Self::at(client, root, scope, file, Layout::TopLevel));
            }
        }
        all.push(Self::at(client, root, scope, path, Layout::UnderHooks));
        Ok(all)
    }

    fn at(
        client: &'static dyn Client,
        root: &Path,
        scope: Scope,
        path: PathBuf,
        layout: Layout,
    ) -> Self {
        let index = Repo::around(root).filter(|_| scope != Scope::User);
        let id = index.map(|repo| repo.file_id(&Version::Index, &disk::relative(&path, root)));
        let is_tracked = id.is_some_and(|id| id.is_ok_and(|id| id.is_some()));
        // Where one file serves both scopes, the team's hooks may be yet to be committed.
        let has_teams_hooks = || {
            disk::read(&path)
                .text()
                .is_some_and(|text| text.contains(VIA_PROJECT))
        };
        let is_shared =
            scope == Scope::Project || scope == Scope::Local && (is_tracked || has_teams_hooks());
        let audience = if is_shared {
            Audience::Team
        } else {
            Audience::Personal
        };
        Self {
            path,
            scope,
            audience,
            is_tracked,
            layout,
            client,
        }
    }

    /// Every settings file that the client loads at `root`, in the order of their precedence.
    pub fn all_for(client: &'static dyn Client, root: &Path) -> Vec<Self> {
        let main =
            git::main_checkout(root).filter(|_| client.setup().worktrees == Worktrees::AlsoMain);
        let mut places = vec![(root, Scope::Local)];
        places.extend(main.as_deref().map(|main| (main, Scope::Local)));
        places.extend([(root, Scope::Project), (root, Scope::User)]);
        let found = places
            .into_iter()
            .filter_map(|(root, scope)| Self::of(client, root, scope).ok());
        let mut all: Vec<_> = found.collect();
        all.dedup_by(|later, earlier| later.path == earlier.path);
        all
    }

    /// The same file in the main checkout, if this is a linked worktree whose client needs both.
    pub fn in_main_checkout(&self, root: &Path) -> Option<Self> {
        let needs_both = self.client.setup().worktrees == Worktrees::NeedBoth;
        let main = git::main_checkout(root).filter(|_| needs_both && self.scope != Scope::User)?;
        Self::of(self.client, &main, self.scope).ok()
    }

    /// What a user types to install here.
    pub fn install_command(&self) -> String {
        let place = match self.scope {
            Scope::Local => "",
            Scope::Project => " --project",
            Scope::User => " --user",
        };
        format!("stopgate install{place}{}", self.client_option())
    }

    fn client_option(&self) -> String {
        match self.client.ids() {
            ids if ids == clients::default().ids() => String::new(),
            ids => format!(" --agent {}", ids[0]),
        }
    }

    fn set_commands(&self, event: &str, hook: &mut Value) -> Result<()> {
        let via = match self.scope {
            Scope::Local if self.audience == Audience::Team && !self.is_tracked => VIA_PROJECT,
            Scope::Local => "",
            Scope::Project => VIA_PROJECT,
            Scope::User => " --via user",
        };
        let (setup, is_waker) = (self.client.setup(), entries::is_waker(hook));
        let mut call = format!("hook{}{via}", self.client_option());
        if is_waker {
            call += &format!(" {WAKE}");
        }
        let notice = self.client.write_reply(&Reply::Tell(IF_MISSING.to_owned()));
        let command = HookCommand {
            call: &call,
            audience: self.audience,
            notice: (event == setup.stop_event && !is_waker).then_some(&notice),
        };
        let key = entries::command_key(hook);
        hook[key] = command.for_sh()?.into();
        match setup.windows {
            OnWindows::OwnKey(own) if cfg!(windows) || self.audience == Audience::Team => {
                hook[own] = command.for_powershell()?.into();
            }
            OnWindows::PowerShell if cfg!(windows) => hook[key] = command.for_powershell()?.into(),
            OnWindows::PowerShellIfNamed if cfg!(windows) => {
                hook[key] = command.for_powershell()?.into();
                hook["shell"] = "powershell".into();
            }
            _ => {}
        }
        Ok(())
    }

    pub fn read(&self) -> Result<Document> {
        let (mut bytes, setup) = (
            super::read(&self.path)?.unwrap_or_default(),
            self.client.setup(),
        );
        if let Storage::Plugin(_) = setup.storage {
            bytes = plugin::settings_in(&bytes).to_string().into_bytes();
        }
        Document::parse(bytes, setup.allows_comments, self.layout).with_context(|| {
            format!(
                "{} was left as it is; fix it and try again",
                self.path.display()
            )
        })
    }

    /// Returns whether the file changed.
    pub fn install(&self) -> Result<bool> {
        let mut groups = wanted(self.client);
        for (event, group) in &mut groups {
            for hook in entries::hooks_in(group) {
                self.set_commands(event, hook)?;
            }
        }
        if let Storage::Plugin(code) = self.client.setup().storage {
            return plugin::install(&self.path, groups, code);
        }
        self.edit(|root, present| {
            if let Some(version) = template(self.client)
                .get(VERSION)
                .filter(|_| root.get(VERSION).is_none())
            {
                root.append(VERSION, entries::to_input(version));
            }
            for (event, group) in groups {
                install_event(root, self.layout, present, &event, group);
            }
        })
    }

    pub fn uninstall(&self) -> Result<bool> {
        if let Storage::Plugin(_) = self.client.setup().storage {
            let is_installed = plugin::is_installed(&self.path)?;
            if is_installed {
                self.remove_file()?;
            }
            return Ok(is_installed);
        }
        self.edit(|root, present| {
            for hook in present {
                entries::remove(root, self.layout, &hook.event);
            }
            let is_own_file = !present.is_empty() && template(self.client).get(VERSION).is_some();
            if let Some(version) = root
                .get(VERSION)
                .filter(|_| is_own_file && root.properties().len() == 1)
            {
                version.remove();
            }
        })
    }

    fn edit(&self, change: impl FnOnce(&CstObject, &[Installed])) -> Result<bool> {
        let document = self.read()?;
        let tree = CstRootNode::parse(&document.json, &ParseOptions::default())?;
        let root = tree.object_value_or_set();
        change(&root, &Installed::all_in(&document.value));
        if tree.to_string() == document.json {
            return Ok(false);
        }
        let is_blank = tree
            .to_string()
            .chars()
            .all(|letter| letter.is_whitespace() || "{}".contains(letter));
        if is_blank && !self.is_tracked && !self.path.is_symlink() {
            self.remove_file()?;
        } else {
            let mark = if document.has_mark {
                BYTE_ORDER_MARK
            } else {
                ""
            };
            super::write(&self.path, format!("{mark}{tree}").as_bytes(), 0o666)?;
        }
        Ok(true)
    }

    fn remove_file(&self) -> Result<()> {
        fs::remove_file(&self.path)
            .with_context(|| format!("cannot remove {}", self.path.display()))?;
        let depth = Path::new(self.client.setup().local).iter().count();
        for folder in self.path.ancestors().take(depth).skip(1) {
            // Only an empty folder goes.
            if self.scope != Scope::User {
                let _ = fs::remove_dir(folder);
            }
        }
        Ok(())
    }
}

fn install_event(
    root: &CstObject,
    layout: Layout,
    present: &[Installed],
    event: &str,
    mut group: Value,
) {
    let of_event = present.iter().filter(|hook| hook.event == event);
    let (own, users): (Vec<_>, Vec<_>) = of_event.partition(|hook| hook.is_own());
    let matcher = group["matcher"].clone();
    let mut is_current = true;
    for hook in entries::hooks_in(&mut group) {
        let is_waker = entries::is_waker(hook);
        let earlier = own.iter().find(|old| old.is_waker() == is_waker);
        for key in ["timeout", "timeoutSec"] {
            if let Some(timeout) = earlier.and_then(|old| old.hook.get(key)) {
                hook[key] = timeout.clone();
            }
        }
        is_current &= own
            .iter()
            .any(|old| old.hook == *hook && old.matcher == matcher);
    }
    // A second call beside the user's own would review each turn twice.
    if !is_current && !users.iter().any(|hook| hook.covers(&matcher)) {
        entries::set(root, layout, event, &group);
    }
}

impl Document {
    /// Whether the file holds stopgate's own hooks, and nothing else.
    pub(super) fn is_all_own(&self) -> bool {
        let Ok(tree) = CstRootNode::parse(&self.json, &ParseOptions::default()) else {
            return false;
        };
        let (root, hooks) = (tree.object_value_or_set(), Installed::all_in(&self.value));
        for hook in &hooks {
            entries::remove(&root, self.layout, &hook.event);
        }
        let others = root.properties().len() - usize::from(root.get(VERSION).is_some());
        !hooks.is_empty() && others == 0 && !tree.to_string().contains('/')
    }

    fn parse(bytes: Vec<u8>, allows_comments: bool, layout: Layout) -> Result<Self> {
        let text = String::from_utf8(bytes).context("it is not UTF-8")?;
        let json = text.trim_start_matches(BYTE_ORDER_MARK);
        let json = if json.trim().is_empty() { "{}\n" } else { json };
        let value: Value = match allows_comments {
            true => {
                jsonc_parser::parse_to_serde_value(json, &with_comments_only()).context(INVALID)?
            }
            false => serde_json::from_str(json).context(INVALID)?,
        };
        let value = match layout {
            Layout::UnderHooks => value,
            Layout::TopLevel => json!({"hooks": value}),
        };
        let has_lists = match &value["hooks"] {
            Value::Object(events) => events
                .iter()
                .all(|(key, value)| value.is_array() || key.starts_with(char::is_lowercase)),
            other => other.is_null(),
        };
        ensure!(
            value.is_object() && has_lists,
            "it must be an object, whose `hooks` has a list for each event"
        );
        Ok(Self {
            value,
            json: json.to_owned(),
            has_mark: text.starts_with(BYTE_ORDER_MARK),
            layout,
        })
    }
}

/// The clients that allow comments in JSON allow no other extension of it.
fn with_comments_only() -> ParseOptions {
    ParseOptions {
        allow_trailing_commas: false,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    }
}
