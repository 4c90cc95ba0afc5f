fn main() -> std::process::ExitCode {
    srelay::cli::main()
}
