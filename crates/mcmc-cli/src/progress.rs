//! A progress bar with the time left. It shows only on a terminal, and only for a job that lasts.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const QUIET: Duration = Duration::from_millis(300);

pub(crate) struct Bar {
    began: Instant,
    shown: Option<(ProgressBar, &'static str)>,
    /// When the job gives up.
    deadline: Option<Duration>,
}

impl Bar {
    pub(crate) fn new(deadline: Option<Duration>) -> Self {
        Self { began: Instant::now(), shown: None, deadline }
    }

    /// `open` says that the goal is only the next check.
    pub(crate) fn show(&mut self, task: &'static str, done: u64, goal: u64, open: bool) {
        let elapsed = self.began.elapsed();
        if elapsed < QUIET {
            return;
        }
        self.shown.take_if(|(_, shown)| *shown != task);
        let (bar, _) = self.shown.get_or_insert_with(|| {
            let style = ProgressStyle::with_template(
                "{prefix} {wide_bar} {human_pos}/{human_len}, {eta} {msg}",
            );
            let bar = ProgressBar::new(goal)
                .with_style(style.expect("the template is valid"))
                .with_prefix(task);
            (bar.with_position(done).with_finish(ProgressFinish::AndClear), task)
        });
        let left = self.deadline.map(|deadline| {
            format!("; gives up in {}s", deadline.saturating_sub(elapsed).as_secs())
        });
        let message = format!(
            "{}{}",
            if open { "to the next check" } else { "left" },
            left.unwrap_or_default()
        );
        bar.update(|state| {
            state.set_len(goal);
            state.set_pos(done);
        });
        bar.set_message(message);
    }
}
