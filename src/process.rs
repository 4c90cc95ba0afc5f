//! Starting another program, and looking after this one.

use std::ffi::OsStr;
use std::process::Command;

/// [`Command::new`] that opens no console window, as Windows does for the child of a desktop host.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    #[cfg_attr(not(windows), expect(unused_mut))]
    let mut command = Command::new(program);
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        #[link(name = "kernel32")]
        unsafe extern "system" {
            safe fn GetConsoleCP() -> u32;
        }
        // A console that we have is shared, so that Ctrl+C reaches the child.
        if GetConsoleCP() == 0 {
            std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
        }
    }
    command
}

/// Returns freed memory to the system after bulk work. glibc would keep it for each thread that did some of that.
pub fn release_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        unsafe extern "C" {
            safe fn malloc_trim(pad: usize) -> i32;
        }
        malloc_trim(0);
    }
}
