//! The object store.

use std::io::{self, Read};

use git2::{ObjectType, Oid};

use super::dialogue::{Replies, field};
use super::{Repo, found};
use crate::base::limits;
use crate::base::unknown::{Answer, Unknown};

pub enum Blob {
    Bytes(Vec<u8>),
    /// Past the limit of a file's size, with that size.
    Oversized(u64),
}

pub(super) struct Object {
    pub id: String,
    pub content: Blob,
}

impl Repo {
    pub fn blob(&self, id: &str) -> Answer<Blob> {
        let asked = self.library(|repo| read_object(repo, Oid::from_str(id)?));
        let object = asked.map_or_else(|| self.object_from_git(id), Ok)?;
        let missing = || Unknown::because("its content is missing from this clone; fetch it first");
        Ok(object.ok_or_else(missing)?.content)
    }

    /// The commit that `name` means, as it is stored.
    pub(super) fn commit_object(&self, name: &str) -> Answer<Option<Object>> {
        let asked = self.library(|repo| match found(repo.revparse_single(name))? {
            Some(object) => read_object(repo, object.peel(ObjectType::Commit)?.id()),
            None => Ok(None),
        });
        asked.map_or_else(|| self.object_from_git(&format!("{name}^{{commit}}")), Ok)
    }

    fn object_from_git(&self, name: &str) -> Answer<Option<Object>> {
        if name.contains('\n') {
            return Ok(None);
        }
        let question = format!("{name}\n");
        self.cat_file.ask(
            self,
            &["cat-file", "--batch"],
            question.as_bytes(),
            read_reply,
        )
    }
}

fn read_object(repo: &git2::Repository, id: Oid) -> Result<Option<Object>, git2::Error> {
    let objects = repo.odb()?;
    let Some((size, _)) = found(objects.read_header(id))? else {
        return Ok(None);
    };
    let content = if size > limits::FILE_BYTES {
        Blob::Oversized(size as u64)
    } else {
        Blob::Bytes(objects.read(id)?.data().to_vec())
    };
    Ok(Some(Object {
        id: id.to_string(),
        content,
    }))
}

/// A reply is `ID TYPE SIZE` and the content, or the name and a word such as `missing`.
fn read_reply(replies: &mut Replies) -> io::Result<Option<Object>> {
    let header = field(replies, b'\n')?;
    let words: Vec<_> = header.split(' ').collect();
    let Some(Ok(size)) = words.last().map(|size| size.parse::<u64>()) else {
        return Ok(None);
    };
    let content = if size > limits::FILE_BYTES as u64 {
        io::copy(&mut replies.take(size), &mut io::sink())?;
        Blob::Oversized(size)
    } else {
        let mut bytes = vec![0; size as usize];
        replies.read_exact(&mut bytes)?;
        Blob::Bytes(bytes)
    };
    field(replies, b'\n')?;
    Ok(Some(Object {
        id: words[0].to_owned(),
        content,
    }))
}

/// The id that git gives to this content.
pub fn blob_id(bytes: &[u8]) -> Option<String> {
    Some(Oid::hash_object(ObjectType::Blob, bytes).ok()?.to_string())
}
