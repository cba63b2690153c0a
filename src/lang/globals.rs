//! Names that a file's host provides, without any import.

use super::{Language, Source, role};
use crate::base::path;
use crate::base::text::{listed, mentions};

const SCRIPT: &str = "undefined NaN Infinity globalThis global window self document navigator location history screen \
    console process Buffer require module exports __dirname __filename arguments fetch Request Response Headers FormData \
    URL URLSearchParams URLPattern Blob File FileReader FileList crypto Crypto CryptoKey performance Performance \
    PerformanceObserver structuredClone atob btoa setTimeout clearTimeout setInterval clearInterval setImmediate \
    clearImmediate queueMicrotask requestAnimationFrame cancelAnimationFrame requestIdleCallback AbortController \
    AbortSignal TextEncoder TextDecoder TextEncoderStream TextDecoderStream WebSocket Worker MessageChannel MessagePort \
    BroadcastChannel EventSource EventTarget XMLHttpRequest ReadableStream WritableStream TransformStream \
    CompressionStream DecompressionStream Node Element Document Window Text Range Selection Storage localStorage \
    sessionStorage indexedDB caches alert confirm prompt Image Audio Notification CSS matchMedia getComputedStyle \
    WebAssembly Object Function Array String Number Boolean Symbol BigInt Date RegExp Map Set WeakMap WeakSet WeakRef \
    Promise Proxy Reflect JSON Math Intl Temporal Atomics ArrayBuffer SharedArrayBuffer DataView Iterator AsyncIterator \
    Error TypeError RangeError SyntaxError ReferenceError AggregateError DOMException DOMParser DOMRect parseInt \
    parseFloat isNaN isFinite encodeURI decodeURI encodeURIComponent decodeURIComponent escape unescape eval Deno Bun \
    chrome browser React JSX NodeJS Express Record Partial Required Readonly Pick Omit Exclude Extract NonNullable \
    ReturnType Parameters InstanceType ConstructorParameters Awaited NoInfer Uppercase Lowercase Capitalize Uncapitalize \
    PromiseLike ArrayLike Iterable AsyncIterable IterableIterator AsyncIterableIterator Generator AsyncGenerator \
    Disposable AsyncDisposable PropertyKey RequestInit RequestInfo ResponseInit BodyInit HeadersInit ErrorOptions \
    defineProps defineEmits defineExpose";
const SCRIPT_PREFIXES: [&str; 8] = [
    "HTML",
    "SVG",
    "ReadableStream",
    "WritableStream",
    "Readonly",
    "Uint",
    "Float32",
    "RTC",
];
const SCRIPT_SUFFIXES: [&str; 6] = [
    "Event", "Observer", "8Array", "16Array", "32Array", "64Array",
];
/// What comes before those suffixes in the names of the web platform.
const WEB_WORDS: &str = "Custom Mouse Keyboard Pointer Touch Focus Input Drag Wheel Message Error Close Progress Submit \
    Clipboard Animation Transition Storage UI Resize Mutation Intersection";
const TEST_RUNNERS: &str = "describe it test expect jest vi vitest suite context specify before after beforeEach afterEach \
    beforeAll afterAll assertType expectTypeOf onTestFinished cy Cypress jasmine spyOn fail pending xit xdescribe fit \
    fdescribe QUnit";
const PYTHON: &str = "_ ngettext gettext pgettext npgettext N_ get_ipython display dbutils spark sc snakemake \
    get_config execfile StandardError";
// Python files that run inside a program which puts its own names in their scope.
const HOSTED_NAMES: &str = "SConstruct SConscript wscript BUILD Tiltfile";
const HOSTED_PATHS: &[&str] = &[
    "jupyter_",
    "ipython_",
    "jupyterhub_",
    ".cfg.py",
    "split_settings",
    "snippets/",
    "templates/",
];
const HOSTED_MARKS: &[&str] = &[
    "# Databricks notebook",
    "# %%",
    "# In[",
    "F821",
    "undefined-variable",
    "Import(\"env\")",
    "Import('env')",
];

pub fn is_provided(source: &Source, name: &str) -> bool {
    if source.language == Language::Python {
        let is_hosted = listed("ipynb pyi", path::extension(&source.path))
            || listed(HOSTED_NAMES, path::name(&source.path))
            || mentions(&source.path, HOSTED_PATHS)
            || mentions(&source.text, HOSTED_MARKS);
        let provokes_it = role::is_test(&source.path) && source.text.contains("NameError");
        return is_hosted
            || provokes_it
            || listed(PYTHON, name)
            || listed("file buffer reload cmp", name)
                && mentions(&source.text, &["PY2", "PY3", "version_info"])
            || source.path.ends_with("conf.py") && name == "tags";
    }
    listed(SCRIPT, name)
        || SCRIPT_PREFIXES.iter().any(|it| name.starts_with(it))
        || SCRIPT_SUFFIXES.iter().any(|it| {
            name.strip_suffix(it).is_some_and(|start| {
                listed(WEB_WORDS, start) || start.is_empty() || it.ends_with("Array")
            })
        })
}

/// Whether `source` had the name from a test runner, which can also provide it as a global.
pub fn is_from_test_runner(source: &Source, name: &str) -> bool {
    let is_own_package = ["'", "\""].iter().any(|quote| {
        source
            .text
            .contains(&format!("require({quote}{name}{quote})"))
    });
    source.language != Language::Python
        && listed(TEST_RUNNERS, name)
        && !is_own_package
        && (role::is_test(&source.path)
            || mentions(&source.text, &["vitest", "jest", "mocha", "cypress"]))
}
