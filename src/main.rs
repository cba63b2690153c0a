fn main() -> std::process::ExitCode {
    stopgate::run()
}
