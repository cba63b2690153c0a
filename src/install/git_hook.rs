//! Git's hooks. stopgate's lines go at the top of a shell script that is there, which then runs as
//! it always did. Any other hook moves to a folder beside git's, keeps its name, and is called.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::Audience;
use crate::base::ascii::re;
use crate::base::disk;
use crate::base::text::mentions;
use crate::git::Repo;

/// Git runs the second for a merge that needs no help, and the first for any other commit.
const NAMES: [&str; 2] = ["pre-commit", "pre-merge-commit"];
const TEMPLATE: &str = include_str!("../../hooks/pre-commit");
const BEGIN: &str = "# stopgate: begin.";
const END: &str = "# stopgate: end.\n";
const SHEBANG: &str = "#!/bin/sh\n";
const IF_MISSING: &str =
    "echo \"stopgate: the commit goes ahead without a review, since $stopgate is gone\" >&2";
const IF_MISSING_IN_TEAM: &str = ": a teammate need not have it";
const ASIDE: &str = ".before-stopgate";

pub struct GitHooks {
    pub folder: PathBuf,
    pub hooks: Vec<GitHook>,
    audience: Audience,
    /// `core.hooksPath` names a folder that is no part of this repository.
    pub is_global: bool,
    /// Where git looks without `core.hooksPath`.
    default_folder: PathBuf,
}

pub struct GitHook {
    pub path: PathBuf,
    name: &'static str,
}

#[derive(PartialEq)]
pub enum State {
    Absent,
    /// The hook is installed, with the program that it falls back on if it has one.
    Installed(Option<String>),
}

impl GitHooks {
    pub fn of(repo: &Repo) -> Result<Self> {
        let folder = disk::real(&repo.shared_path("hooks")?);
        let config = disk::real(&repo.config_path()?);
        let is_private = config.parent().is_some_and(|own| folder.starts_with(own));
        let inside = folder
            .strip_prefix(repo.root())
            .ok()
            .filter(|_| !is_private);
        let may_be_committed = inside.is_some_and(|inside| repo.ignores(inside) == Ok(false));
        Ok(Self {
            hooks: NAMES.map(|name| GitHook::in_folder(&folder, name)).into(),
            audience: if may_be_committed {
                Audience::Team
            } else {
                Audience::Personal
            },
            is_global: !is_private && inside.is_none(),
            default_folder: config.with_file_name("hooks"),
            folder,
        })
    }

    /// stopgate's hook in the folder that git no longer looks in.
    pub fn bypassed(&self) -> Option<GitHook> {
        let hook = GitHook::in_folder(&self.default_folder, NAMES[0]);
        let is_there = hook.state().is_ok_and(|state| state != State::Absent);
        (is_there && self.folder != self.default_folder).then_some(hook)
    }

    /// Every file that may hold one of the hooks. Hook managers rename a hook that is not theirs.
    fn all_places(folder: &Path) -> Vec<GitHook> {
        let mut hooks = Vec::new();
        for name in NAMES {
            let paths =
                ["", "legacy", "old"].map(|extension| folder.join(name).with_extension(extension));
            hooks.extend(paths.map(|path| GitHook { path, name }));
        }
        hooks
    }

    /// The hook manager that writes these files afresh, and the file of its own that takes a
    /// command.
    pub fn manager(&self) -> Option<(&'static str, &'static str)> {
        if self.folder.ends_with(".husky/_") {
            return Some(("husky", ".husky/pre-commit"));
        }
        let text = disk::read_through_link(&self.hooks[0].path);
        let is_lefthooks = text.text()?.contains("call_lefthook");
        is_lefthooks.then_some(("lefthook", "lefthook.yml"))
    }

    /// Returns whether anything changed.
    pub fn install(&self) -> Result<bool> {
        if let Some((manager, file)) = self.manager() {
            bail!(
                "{manager} writes git's hooks afresh, and would erase stopgate's, so nothing was installed; \
                 have {file} run this: if command -v stopgate >/dev/null; then stopgate check --staged; fi"
            );
        }
        ensure!(
            self.folder.is_dir() || !self.folder.exists(),
            "`core.hooksPath` names no folder, so git runs no hook; unset it first"
        );
        let (place, if_missing) = match self.audience {
            Audience::Personal => (super::own_path_quoted()?, IF_MISSING),
            Audience::Team => ("stopgate".to_owned(), IF_MISSING_IN_TEAM),
        };
        let block = TEMPLATE
            .replace("@SEARCH@", &super::command::search_for_git(self.audience))
            .replace("@IF_MISSING@", if_missing)
            .replace("@PLACE@", &place);
        let mut has_changed = false;
        for hook in &self.hooks {
            has_changed |= hook.install(&block, self.audience)?;
        }
        Ok(has_changed)
    }

    pub fn uninstall(&self) -> Result<bool> {
        let mut has_changed = false;
        let folders = [&self.folder, &self.default_folder]
            .into_iter()
            .filter(|folder| folder.is_dir());
        for hook in folders.flat_map(|folder| Self::all_places(folder)) {
            has_changed |= hook.uninstall()?;
        }
        Ok(has_changed)
    }
}

impl GitHook {
    /// pre-commit and prek overwrite a hook of their own, and run the one that they moved aside.
    fn in_folder(folder: &Path, name: &'static str) -> Self {
        let own = folder.join(name);
        let content = disk::read(&own);
        let text = content.text().unwrap_or_default();
        let is_managed = mentions(
            &text,
            &["File generated by pre-commit", "File generated by prek"],
        );
        let path = if is_managed {
            own.with_extension("legacy")
        } else {
            own
        };
        Self { path, name }
    }

    fn text(&self) -> Result<Option<String>> {
        Ok(super::read(&self.path)?.and_then(|bytes| String::from_utf8(bytes).ok()))
    }

    pub fn state(&self) -> Result<State> {
        let text = self.text()?.unwrap_or_default();
        let Some((_, block)) = text.split_once(BEGIN) else {
            return Ok(State::Absent);
        };
        let place = re!(r"\|\| stopgate=(.+)")
            .first(block)
            .and_then(shlex::split);
        let found = super::command::found_by_git(block);
        Ok(State::Installed(found.or_else(|| place?.pop())))
    }

    fn install(&self, block: &str, audience: Audience) -> Result<bool> {
        let present = self.text()?;
        let script = match &present {
            Some(text) if text.contains(BEGIN) || self.takes_lines(text) => {
                self.without_block(text)?
            }
            _ if self.path.symlink_metadata().is_err() => SHEBANG.to_owned(),
            _ if audience == Audience::Personal => self.move_aside()?,
            _ => bail!(
                "{} may be your team's, and is no shell script, so it was left alone; have it run `stopgate check --staged`",
                self.path.display()
            ),
        };
        let (shebang, rest) = match script.split_once('\n') {
            Some((first, rest)) if first.starts_with("#!") => (format!("{first}\n"), rest),
            _ => (String::new(), script.as_str()),
        };
        let text = format!("{shebang}{block}{rest}");
        if present.is_some_and(|present| present == text) {
            return Ok(false);
        }
        super::write(&self.path, text.as_bytes(), 0o777).map(|()| true)
    }

    /// A link leads to a file that has other uses, and git skips a hook that is not executable.
    fn takes_lines(&self, text: &str) -> bool {
        let is_shell = re!(r"^#!.*[/ ](?:ba|da|z|k)?sh(?: -\w+)*\n").is_match(text);
        is_shell && !self.path.is_symlink() && super::is_executable(&self.path)
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// The folder that a moved hook goes to. It is as deep as git's own, so that relative paths
    /// still work.
    fn aside(&self) -> PathBuf {
        let mut folder = self.folder().as_os_str().to_owned();
        folder.push(ASIDE);
        folder.into()
    }

    fn moved(&self) -> PathBuf {
        self.aside().join(self.name)
    }

    /// The script that only calls the hook which was moved aside.
    fn caller(&self) -> Result<String> {
        let aside = disk::file_name(&self.aside()).into_owned();
        let hook = format!("/../{aside}/{}", self.name);
        let hook = shlex::try_quote(&hook)?;
        Ok(format!(
            "{SHEBANG}earlier=$(dirname \"$0\"){hook}\n[ ! -x \"$earlier\" ] || exec \"$earlier\" \"$@\"\n"
        ))
    }

    fn move_aside(&self) -> Result<String> {
        let moved = self.moved();
        let is_own_link = fs::read_link(&moved).is_ok_and(|target| target == self.path);
        ensure!(
            is_own_link || moved.symlink_metadata().is_err(),
            "{} is not stopgate's, and {} exists too; merge the two, then try again",
            self.path.display(),
            moved.display()
        );
        let done = fs::create_dir_all(self.aside()).and_then(|()| fs::rename(&self.path, &moved));
        self.explained(done)?;
        // The moved hook may look for its helpers in its own folder.
        #[cfg(unix)]
        for neighbour in disk::entries(self.folder()) {
            let link = self.aside().join(&*disk::file_name(&neighbour));
            let _ = std::os::unix::fs::symlink(&neighbour, link);
        }
        self.caller()
    }

    fn uninstall(&self) -> Result<bool> {
        let Some(text) = self.text()?.filter(|text| text.contains(BEGIN)) else {
            return Ok(false);
        };
        let rest = self.without_block(&text)?;
        if rest == SHEBANG {
            self.explained(fs::remove_file(&self.path))?;
        } else if rest == self.caller()? {
            self.explained(self.move_back())?;
        } else {
            super::write(&self.path, rest.as_bytes(), 0o777)?;
        }
        Ok(true)
    }

    fn without_block(&self, text: &str) -> Result<String> {
        without_block(text).with_context(|| {
            format!(
                "stopgate's lines in {} were edited, so it was left alone; take them out, and try again",
                self.path.display()
            )
        })
    }

    fn move_back(&self) -> io::Result<()> {
        match fs::rename(self.moved(), &self.path) {
            Err(error) if disk::is_absence(&error) => return fs::remove_file(&self.path),
            done => done?,
        }
        let entries = disk::entries(&self.aside());
        let is_own_link = |entry: &PathBuf| {
            fs::read_link(entry).is_ok_and(|target| target.parent() == Some(self.folder()))
        };
        if entries.iter().all(is_own_link) {
            fs::remove_dir_all(self.aside())?;
        }
        Ok(())
    }

    fn explained(&self, result: io::Result<()>) -> Result<()> {
        let hook = self.path.display();
        result.with_context(|| format!("cannot change {hook}; check its folder's permissions"))
    }
}

/// `text` without stopgate's lines. One that the user put among them stays. `None` if one of
/// stopgate's is changed or gone, since what is left of them would not run.
fn without_block(text: &str) -> Option<String> {
    let Some((before, rest)) = text.split_once(BEGIN) else {
        return Some(text.to_owned());
    };
    let (block, after) = rest.split_once(END)?;
    let is_own = |line: &&str| {
        TEMPLATE.lines().any(|own| own.trim() == line.trim())
            || mentions(line, &["|| stopgate=", IF_MISSING, IF_MISSING_IN_TEAM])
    };
    let (own, added): (Vec<_>, Vec<_>) = block.split_inclusive('\n').skip(1).partition(is_own);
    let markers = [BEGIN, END].len();
    let is_whole = own.len() + markers == TEMPLATE.lines().count();
    is_whole.then(|| format!("{before}{}{after}", added.concat()))
}
