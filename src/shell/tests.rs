use super::*;

fn written(text: &str) -> Vec<String> {
    let found = effects(
        &Command::posix(text.to_owned()),
        Path::new("/nowhere"),
        &NothingEarlier,
    );
    let files = found.writes.iter().map(|write| &write.path);
    let places = files.chain(found.areas.iter().map(|area| &area.under));
    places
        .map(|place| crate::base::disk::relative(place, Path::new("/nowhere")))
        .collect()
}

#[test]
fn a_message_is_no_command_whatever_it_holds() {
    for message in ["Don't `rm a.py` > b", "1) it's \"odd; $(mv a b)"] {
        let command = format!("git commit -m \"$(cat <<'EOF'\n{message}\nEOF\n)\" && echo > done");
        assert_eq!(written(&command), ["done"], "{message}");
    }
}

#[test]
fn what_only_reads_writes_nothing() {
    for command in [
        "grep -c '> a.py' b.py 2>/dev/null | sed -n 1,9p",
        "[[ $a > $b ]] && echo $((1 > 2)) >&2",
        "python3 -c \"print(open('a.py').read().replace('a', 'b'))\"",
        "awk '$1 > 2 {print}' a.txt",
    ] {
        assert_eq!(written(command), [""; 0], "{command}");
    }
}

#[test]
fn a_script_writes_the_file_that_it_names_or_else_anywhere() {
    assert_eq!(written("python3 -c \"p = 'a.py'; open(p, 'w')\""), ["a.py"]);
    assert_eq!(written("python3 -c \"for p in names: open(p, 'w')\""), [""]);
    assert_eq!(
        written("python3 -c \"subprocess.run(['rm', 'a.py'])\""),
        ["a.py"]
    );
}

#[test]
fn what_cannot_be_parsed_may_write_anywhere() {
    assert_eq!(written("echo a > b; fi"), [""]);
    assert_eq!(written("ls; fi"), [""; 0]);
}
