//! Recognises mojibake, which is UTF-8 text that was decoded with another code page.

use encoding_rs::Encoding;

const COMMON: [&Encoding; 10] = [
    encoding_rs::WINDOWS_1252,
    encoding_rs::WINDOWS_1250,
    encoding_rs::WINDOWS_1251,
    encoding_rs::IBM866,
    encoding_rs::MACINTOSH,
    encoding_rs::KOI8_R,
    encoding_rs::GBK,
    encoding_rs::SHIFT_JIS,
    encoding_rs::BIG5,
    encoding_rs::EUC_KR,
];
/// The upper half of the code page of Windows' console, which encoding_rs lacks.
const CONSOLE: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u{a0}";
/// Mojibake is recognised by at most this many of its first characters, and by at least two.
const COMPARED_CHARS: usize = 4;

/// Whether `new` is `old` with its characters misread, or turned into question marks.
pub fn is_misread(old: &str, new: &str) -> bool {
    if old.is_ascii() {
        return false;
    }
    if new.is_ascii() {
        let marked = old.replace(|letter: char| !letter.is_ascii(), "?");
        // One sign may have been changed to a question mark on purpose.
        let lost: Vec<_> = old.chars().filter(|letter| !letter.is_ascii()).collect();
        let is_damage = lost.len() > 1 || lost[0].is_alphabetic();
        return is_damage && marked.trim() == new.trim();
    }
    let mut runs = old
        .split(|letter: char| letter.is_ascii())
        .filter(|run| !run.is_empty() && !new.contains(run));
    runs.any(|run| {
        misreadings(run)
            .iter()
            .any(|garbage| new.contains(garbage) && !old.contains(garbage))
    })
}

fn misreadings(text: &str) -> Vec<String> {
    let read = |text: &str, encoding: &'static Encoding| {
        encoding
            .decode_without_bom_handling(text.as_bytes())
            .0
            .into_owned()
    };
    let mut all = Vec::from(COMMON.map(|encoding| read(text, encoding)));
    all.push(read(&all[0], encoding_rs::WINDOWS_1252));
    all.push(
        text.bytes()
            .filter_map(|byte| CONSOLE.chars().nth(usize::from(byte & 0x7f)))
            .collect(),
    );
    let start = |garbage: &String| -> String {
        garbage
            .chars()
            .take_while(|&letter| letter != char::REPLACEMENT_CHARACTER)
            .take(COMPARED_CHARS)
            .collect()
    };
    all.iter()
        .map(start)
        .filter(|start| start.chars().nth(1).is_some())
        .collect()
}
