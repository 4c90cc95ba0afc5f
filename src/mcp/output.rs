//! Standard output for the server. Tokio's hands each write and each flush to another thread, which takes longer than
//! most tools do.

use std::io::{Result, Write, stdout};
use std::pin::Pin;
use std::task::{Context, Poll};

pub struct Output;

impl tokio::io::AsyncWrite for Output {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context, bytes: &[u8]) -> Poll<Result<usize>> {
        Poll::Ready(stdout().write_all(bytes).map(|()| bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<Result<()>> {
        Poll::Ready(stdout().flush())
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context) -> Poll<Result<()>> {
        self.poll_flush(context)
    }
}
