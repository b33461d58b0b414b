//! Windows' own progress bar and message box.
#![expect(unsafe_code, reason = "calls the operating system")]

use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::HWND;
use windows_sys::Win32::UI::Controls::{InitCommonControls, PBM_SETPOS, PROGRESS_CLASSW};
use windows_sys::Win32::UI::WindowsAndMessaging::{
    CreateWindowExW, DestroyWindow, DispatchMessageW, GetSystemMetrics, MB_ICONERROR, MSG,
    MessageBoxW, PM_REMOVE, PeekMessageW, SM_CXSCREEN, SM_CYSCREEN, SendMessageW, WS_CAPTION,
    WS_VISIBLE,
};

const SIZE: (i32, i32) = (480, 70);

fn wide(text: &str) -> Vec<u16> {
    text.encode_utf16().chain([0]).collect()
}

/// A progress bar that is a window of its own. It stays on the thread that made it.
pub(super) struct ProgressWindow(HWND);

impl ProgressWindow {
    pub(super) fn open(title: &str) -> Option<Self> {
        // SAFETY: both texts end with a zero, and the window has no parent, menu or parameter.
        let window = unsafe {
            InitCommonControls();
            CreateWindowExW(
                0,
                PROGRESS_CLASSW,
                wide(title).as_ptr(),
                WS_CAPTION | WS_VISIBLE,
                (GetSystemMetrics(SM_CXSCREEN) - SIZE.0) / 2,
                (GetSystemMetrics(SM_CYSCREEN) - SIZE.1) / 2,
                SIZE.0,
                SIZE.1,
                null_mut(),
                null_mut(),
                null_mut(),
                null(),
            )
        };
        (!window.is_null()).then(|| Self(window))
    }

    pub(super) fn show(&self, percent: u8) {
        let mut message = MSG::default();
        // SAFETY: the window is this thread's, and a message is dispatched as it was received.
        unsafe {
            SendMessageW(self.0, PBM_SETPOS, percent.into(), 0);
            while PeekMessageW(&mut message, null_mut(), 0, 0, PM_REMOVE) != 0 {
                DispatchMessageW(&message);
            }
        }
    }
}

impl Drop for ProgressWindow {
    fn drop(&mut self) {
        // SAFETY: the window is this thread's, and is not used again.
        unsafe { DestroyWindow(self.0) };
    }
}

/// Waits until the user has seen it.
pub(crate) fn show_error(title: &str, message: &str) {
    let (title, message) = (wide(title), wide(message));
    // SAFETY: both texts end with a zero, and outlive the call.
    unsafe { MessageBoxW(null_mut(), message.as_ptr(), title.as_ptr(), MB_ICONERROR) };
}
