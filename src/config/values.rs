//! The kinds of value in a config. Each is checked while it is read, which gives an error its line,
//! and each says what its schema is.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use anyhow::{Context, Result, bail, ensure};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::base::finding::Level;
use crate::base::globs::Globs;
use crate::base::show::suggestion;

/// A value that is written as one scalar.
pub trait FromText: Sized {
    fn expected() -> String;
    fn from_text(text: &str) -> Result<Self>;

    fn schema() -> Schema {
        json_schema!({"type": "string"})
    }
}

/// A value that is written as one of a few words, in any case.
pub trait Choice: Copy + 'static {
    const NOUN: &str;
    const CHOICES: &[(&str, Self)];
}

/// A value that is written as a mapping, whose keys have to agree with each other.
pub trait FromKeys: Sized {
    const EXPECTED: &str;
    type Keys: de::DeserializeOwned + JsonSchema;
    fn from_keys(keys: Self::Keys) -> Result<Self>;

    /// The short form, where there is one.
    fn from_scalar(text: &str) -> Result<Self> {
        bail!("found `{text}`, expected {}", Self::EXPECTED)
    }
}

pub struct Text<T>(T);

/// A list of scalars. One scalar, or nothing at all, stands for a list too.
pub struct List<T> {
    pub items: Vec<T>,
}

pub struct Mapping<T>(T);

impl<T> Text<T> {
    pub fn value(self) -> T {
        self.0
    }
}

impl<T> Mapping<T> {
    pub fn value(self) -> T {
        self.0
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self { items: Vec::new() }
    }
}

/// Reads a `Text`, a `List` or a `Mapping`.
struct Reader<T>(PhantomData<T>);

impl<T: FromText> Visitor<'_> for Reader<Text<T>> {
    type Value = Text<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&T::expected())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Text<T>, E> {
        T::from_text(text).map(Text).map_err(E::custom)
    }
}

impl<'de, T: FromText> Visitor<'de> for Reader<List<T>> {
    type Value = List<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "a list, each item {}", T::expected())
    }

    fn visit_unit<E>(self) -> Result<List<T>, E> {
        Ok(List::default())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<List<T>, E> {
        Ok(List {
            items: vec![T::from_text(text).map_err(E::custom)?],
        })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<List<T>, A::Error> {
        let mut items = Vec::new();
        while let Some(Text(item)) = sequence.next_element()? {
            items.push(item);
        }
        Ok(List { items })
    }
}

impl<'de, T: FromKeys> Visitor<'de> for Reader<Mapping<T>> {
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

impl<'de, T: FromText> Deserialize<'de> for Text<T> {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        value.deserialize_str(Reader::<Self>(PhantomData))
    }
}

impl<'de, T: FromText> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        value.deserialize_any(Reader::<Self>(PhantomData))
    }
}

impl<'de, T: FromKeys> Deserialize<'de> for Mapping<T> {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        value.deserialize_any(Reader::<Self>(PhantomData))
    }
}

/// Gives a wrapper the schema of what it holds, written out wherever it is used.
macro_rules! inline_schema {
    ($wrapper:ident<T: $bound:ident>, |$generator:pat_param| $schema:expr) => {
        impl<T: $bound> JsonSchema for $wrapper<T> {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                $schema
            }
        }
    };
}

inline_schema!(Text<T: FromText>, |_| T::schema());
inline_schema!(Mapping<T: FromKeys>, |generator| T::Keys::json_schema(generator));
inline_schema!(List<T: FromText>, |_| json_schema!({
    "anyOf": [{"type": "array", "items": T::schema()}, T::schema(), {"type": "null"}]
}));

fn words_of<T: Choice>() -> Vec<&'static str> {
    T::CHOICES.iter().map(|&(word, _)| word).collect()
}

impl<T: Choice> FromText for T {
    fn expected() -> String {
        format!("one of `{}`", words_of::<T>().join("`, `"))
    }

    fn from_text(text: &str) -> Result<Self> {
        match T::CHOICES
            .iter()
            .find(|(word, _)| word.eq_ignore_ascii_case(text.trim()))
        {
            Some(&(_, value)) => Ok(value),
            None => bail!(
                "unknown {} `{text}`; {}",
                T::NOUN,
                suggestion(text, words_of::<T>())
            ),
        }
    }

    fn schema() -> Schema {
        json_schema!({"enum": words_of::<T>()})
    }
}

impl FromText for String {
    fn expected() -> String {
        "text".to_owned()
    }

    fn from_text(text: &str) -> Result<Self> {
        ensure!(
            !text.trim().is_empty(),
            "it is empty; give it a value or remove it"
        );
        Ok(text.to_owned())
    }
}

impl FromText for u32 {
    fn expected() -> String {
        "a whole number".to_owned()
    }

    fn from_text(text: &str) -> Result<Self> {
        let number = text.trim().parse().ok();
        number.with_context(|| format!("`{text}` is not a whole number; write one such as `3`"))
    }

    fn schema() -> Schema {
        json_schema!({"type": "integer", "minimum": 0})
    }
}

/// The value of a `level` key.
#[derive(Clone, Copy, PartialEq)]
pub enum Switch {
    On(Level),
    /// In the hook, each finding blocks only once.
    Once,
    Off,
}

impl Switch {
    pub fn level(self) -> Option<Level> {
        match self {
            Self::On(level) => Some(level),
            Self::Once => Some(Level::Block),
            Self::Off => None,
        }
    }

    pub fn is_once(key: &Option<Text<Self>>) -> bool {
        matches!(key, Some(Text(Self::Once)))
    }

    pub fn level_or_block(key: Option<Text<Self>>) -> Option<Level> {
        key.map_or(Some(Level::Block), |switch| switch.value().level())
    }
}

impl FromText for Switch {
    fn expected() -> String {
        "`block`, `once`, `warn` or `off`".to_owned()
    }

    fn from_text(text: &str) -> Result<Self> {
        match text.trim().to_ascii_lowercase().as_str() {
            "block" => Ok(Self::On(Level::Block)),
            "warn" => Ok(Self::On(Level::Warn)),
            "once" => Ok(Self::Once),
            // A tool that reads YAML 1.1 saves `off` as `false`.
            "off" | "false" => Ok(Self::Off),
            _ => bail!(
                "unknown level `{text}`; {}",
                suggestion(text, ["block", "once", "warn", "off"])
            ),
        }
    }

    fn schema() -> Schema {
        json_schema!({"enum": ["block", "once", "warn", "off", false]})
    }
}

/// One pattern that is known to compile.
pub struct Glob(String);

impl FromText for Glob {
    fn expected() -> String {
        "a glob such as \"src/**\"".to_owned()
    }

    fn from_text(text: &str) -> Result<Self> {
        if let Err(cause) = Globs::new([text]) {
            bail!("{cause}; globs follow gitignore, as in \"src/**/*.ts\"");
        }
        Ok(Self(text.to_owned()))
    }
}

impl List<Glob> {
    pub fn globs(&self) -> Result<Globs> {
        Ok(Globs::new(
            self.items.iter().map(|Glob(text)| text.as_str()),
        )?)
    }
}
