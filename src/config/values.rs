//! The kinds of value in a config. Each is checked while it is read, which gives an error its line.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::base::finding::Level;
use crate::base::globs::Globs;
use crate::base::show::suggestion;
use crate::change::Status;
use crate::lang::{Language, Region};

/// A value that is written as one scalar.
pub trait FromText: Sized {
    const EXPECTED: &str;
    fn from_text(text: &str) -> Result<Self, String>;
}

pub struct Text<T>(pub T);

impl<'de, T: FromText> Deserialize<'de> for Text<T> {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        struct Scalar<T>(PhantomData<T>);
        impl<T: FromText> Visitor<'_> for Scalar<T> {
            type Value = Text<T>;
            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str(T::EXPECTED)
            }
            fn visit_str<E: de::Error>(self, text: &str) -> Result<Text<T>, E> {
                T::from_text(text).map(Text).map_err(E::custom)
            }
        }
        value.deserialize_str(Scalar(PhantomData))
    }
}

/// A list of scalars. One scalar, or nothing at all, stands for a list too.
pub struct List<T>(pub Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: FromText> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        struct Items<T>(PhantomData<T>);
        impl<'de, T: FromText> Visitor<'de> for Items<T> {
            type Value = List<T>;
            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                write!(formatter, "a list, each item {}", T::EXPECTED)
            }
            fn visit_unit<E>(self) -> Result<List<T>, E> {
                Ok(List::default())
            }
            fn visit_str<E: de::Error>(self, text: &str) -> Result<List<T>, E> {
                Ok(List(vec![T::from_text(text).map_err(E::custom)?]))
            }
            fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<List<T>, A::Error> {
                let items = std::iter::from_fn(|| items.next_element::<Text<T>>().transpose());
                items
                    .map(|item| Ok(item?.0))
                    .collect::<Result<_, _>>()
                    .map(List)
            }
        }
        value.deserialize_any(Items(PhantomData))
    }
}

/// A value that is written as a mapping, whose keys have to agree with each other.
pub trait FromKeys: Sized {
    const EXPECTED: &str;
    type Keys: de::DeserializeOwned;
    fn from_keys(keys: Self::Keys) -> Result<Self, String>;

    /// The short form, where there is one.
    fn from_scalar(text: &str) -> Result<Self, String> {
        Err(format!("found `{text}`, expected {}", Self::EXPECTED))
    }
}

pub struct Mapping<T>(pub T);

impl<'de, T: FromKeys> Deserialize<'de> for Mapping<T> {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        struct Entries<T>(PhantomData<T>);
        impl<'de, T: FromKeys> Visitor<'de> for Entries<T> {
            type Value = Mapping<T>;
            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str(T::EXPECTED)
            }
            fn visit_bool<E: de::Error>(self, value: bool) -> Result<Mapping<T>, E> {
                self.visit_str(&value.to_string())
            }
            fn visit_str<E: de::Error>(self, text: &str) -> Result<Mapping<T>, E> {
                T::from_scalar(text).map(Mapping).map_err(E::custom)
            }
            fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Mapping<T>, A::Error> {
                let keys = T::Keys::deserialize(MapAccessDeserializer::new(entries))?;
                T::from_keys(keys).map(Mapping).map_err(de::Error::custom)
            }
        }
        value.deserialize_any(Entries(PhantomData))
    }
}

/// The value of the choice that `text` names, in any case.
pub fn choose<T: Copy>(what: &str, text: &str, choices: &[(&str, T)]) -> Result<T, String> {
    let found = choices
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(text.trim()));
    found.map(|&(_, value)| value).ok_or_else(|| {
        format!(
            "unknown {what} `{text}`; {}",
            suggestion(text, choices.iter().map(|it| it.0))
        )
    })
}

impl FromText for String {
    const EXPECTED: &str = "text";
    fn from_text(text: &str) -> Result<Self, String> {
        if text.trim().is_empty() {
            Err("it is empty; give it a value or remove it".to_owned())
        } else {
            Ok(text.to_owned())
        }
    }
}

impl FromText for u32 {
    const EXPECTED: &str = "a whole number";
    fn from_text(text: &str) -> Result<Self, String> {
        text.trim()
            .parse()
            .map_err(|_| format!("`{text}` is not a whole number; write one such as `3`"))
    }
}

impl FromText for Option<Level> {
    const EXPECTED: &str = "`block`, `warn` or `off`";
    fn from_text(text: &str) -> Result<Self, String> {
        // A tool that reads YAML 1.1 saves `off` as `false`.
        let text = if text.eq_ignore_ascii_case("false") {
            "off"
        } else {
            text
        };
        choose(
            "level",
            text,
            &[
                ("block", Some(Level::Block)),
                ("warn", Some(Level::Warn)),
                ("off", None),
            ],
        )
    }
}

impl FromText for Region {
    const EXPECTED: &str = "`code`, `comment` or `string`";
    fn from_text(text: &str) -> Result<Self, String> {
        choose(
            "place",
            text,
            &[
                ("code", Self::Code),
                ("comment", Self::Comment),
                ("string", Self::String),
            ],
        )
    }
}

impl FromText for Status {
    const EXPECTED: &str = "`create`, `modify` or `delete`";
    fn from_text(text: &str) -> Result<Self, String> {
        choose(
            "action",
            text,
            &[
                ("create", Self::Created),
                ("modify", Self::Modified),
                ("delete", Self::Deleted),
            ],
        )
    }
}

impl FromText for Language {
    const EXPECTED: &str = "a language";
    fn from_text(text: &str) -> Result<Self, String> {
        Self::named(text.trim()).ok_or_else(|| {
            format!(
                "unknown language `{text}`; {}",
                suggestion(text, Self::parsed().map(Self::name))
            )
        })
    }
}

impl FromText for regex::Regex {
    const EXPECTED: &str = "a regular expression in single quotes";
    fn from_text(text: &str) -> Result<Self, String> {
        if text.contains('\u{8}') {
            return Err(r"YAML reads `\b` in double quotes as a backspace; put the pattern in single quotes".to_owned());
        }
        Self::new(String::from_text(text)?.trim_end_matches('\n')).map_err(|error| {
            let error = error.to_string();
            let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            format!(r"bad regular expression: {cause}; write `\` before a character that is meant literally")
        })
    }
}

/// One pattern that is known to compile.
pub struct Glob(String);

impl FromText for Glob {
    const EXPECTED: &str = "a glob such as \"src/**\"";
    fn from_text(text: &str) -> Result<Self, String> {
        match Globs::new([text]) {
            Ok(_) => Ok(Self(text.to_owned())),
            Err(cause) => Err(format!(
                "{cause}; globs follow gitignore, as in \"src/**/*.ts\""
            )),
        }
    }
}

impl List<Glob> {
    pub fn globs(&self) -> Result<Globs, String> {
        Globs::new(self.0.iter().map(|glob| glob.0.as_str())).map_err(|error| error.to_string())
    }
}
