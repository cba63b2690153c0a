//! A binary that a plugin or a project brought is not on the PATH, and yet its messages name
//! commands such as `stopgate trust`. Those messages end with the path to type.

use crate::base::platform;
use crate::base::show::printable;
use crate::clients::payload::Reply;

pub fn with_binary_path(mut reply: Reply) -> Reply {
    let text = match &mut reply {
        Reply::Allow => return reply,
        Reply::Block(text)
        | Reply::Continue(text)
        | Reply::Tell(text)
        | Reply::TellBoth(text)
        | Reply::Refuse(text) => text,
    };
    if text.contains("`stopgate ")
        && which::which("stopgate").is_err()
        && let Some(path) = own_path()
    {
        *text += &format!("\n`stopgate` is not on the PATH, so type this in its place: {path}");
    }
    reply
}

fn own_path() -> Option<String> {
    let path = platform::with_slashes(std::env::current_exe().ok()?.to_str()?);
    Some(printable(&shlex::try_quote(&path).ok()?).into_owned())
}
