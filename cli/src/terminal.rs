//! All that goes to stderr: errors, warnings, progress and questions.

use std::{
    cell::RefCell,
    io::{self, IsTerminal, Write},
    rc::Rc,
    time::Duration,
};

use console::Style;
use indicatif::{ProgressBar, ProgressStyle};
use jobdeck_core::display::one_line;

use crate::failure::Failure;

/// Clones share the line of progress.
#[derive(Clone)]
pub struct Terminal {
    is_quiet: bool,
    is_verbose: bool,
    progress: Rc<RefCell<Option<ProgressBar>>>,
}

/// `text` without anything that a terminal would obey, but for its line breaks.
pub fn harmless(text: &str) -> String {
    text.lines()
        .map(|line| one_line(&line.replace('\t', "    ")).into_owned())
        .collect::<Vec<_>>()
        .join("\n")
}

impl Terminal {
    pub fn new(is_quiet: bool, is_verbose: bool) -> Self {
        Self { is_quiet, is_verbose, progress: Rc::default() }
    }

    /// Whether progress and summaries are shown. Cron mails whatever is printed, so by default
    /// they are only for a terminal.
    pub fn is_chatty(&self) -> bool {
        self.is_verbose || !self.is_quiet && io::stderr().is_terminal()
    }

    pub fn can_ask(&self) -> bool {
        io::stdin().is_terminal() && io::stderr().is_terminal()
    }

    pub fn report(&self, failure: &Failure) {
        if !failure.message.is_empty() {
            self.labelled(Style::new().red(), "error:", &failure.message);
        }
        for note in &failure.notes {
            self.say(note);
        }
    }

    pub fn warn(&self, text: &str) {
        self.labelled(Style::new().yellow(), "warning:", text);
    }

    pub fn say(&self, text: &str) {
        self.print(format!("{}\n", harmless(text)));
    }

    pub fn summarize(&self, text: &str) {
        if self.is_chatty() {
            self.print(format!("{}\n", Style::new().for_stderr().dim().apply_to(harmless(text))));
        }
    }

    pub fn log(&self, text: &str) {
        if self.is_verbose {
            self.summarize(text);
        }
    }

    pub fn show_progress(&self, text: &str) {
        if self.is_quiet || !io::stderr().is_terminal() {
            return;
        }
        let mut progress = self.progress.borrow_mut();
        let bar = progress.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{spinner} {elapsed:>3} {wide_msg}");
            let bar = ProgressBar::new_spinner().with_style(style.expect("the template is valid"));
            bar.enable_steady_tick(Duration::from_millis(120));
            bar
        });
        bar.set_message(one_line(text).into_owned());
    }

    pub fn clear_progress(&self) {
        if let Some(bar) = self.progress.take() {
            bar.finish_and_clear();
        }
    }

    /// Whether the user answers yes.
    pub async fn ask(&self, question: &str) -> bool {
        self.clear_progress();
        self.print(format!("{} [y/N] ", harmless(question)));
        let answer = blocking::unblock(|| io::stdin().lines().next()).await;
        let answer = answer.and_then(Result::ok).unwrap_or_default();
        matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
    }

    fn labelled(&self, style: Style, label: &str, text: &str) {
        self.print(format!("{} {}\n", style.for_stderr().bold().apply_to(label), harmless(text)));
    }

    fn print(&self, text: String) {
        // With stderr closed there is nobody to tell, and a job may still need its cancel.
        let write = || _ = io::stderr().write_all(text.as_bytes());
        match &*self.progress.borrow() {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }
}
