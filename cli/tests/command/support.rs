//! A folder with a `config.json`, fake servers, and the command run in it.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, Read, Write},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    time::Duration,
};

use nix::{
    pty::{Winsize, openpty},
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use serde_json::{Value, json};
use tempfile::TempDir;

/// The connections, each named for its engine.
pub const ENGINES: [&str; 3] = ["bigquery", "dremio", "trino"];
pub const TWO_ROWS: &str = "SELECT n -- fake: rows=2";
pub const TWO_ROWS_CSV: &str = "n,label\n0,row 0\n1,row 1\n";
pub const SLOW: &str = "SELECT 1 -- fake: run_ms=600000";
const BINARY: &str = env!("CARGO_BIN_EXE_jobdeck");

pub struct Setup {
    folder: TempDir,
    fakes: Child,
    address: String,
    config: Value,
    variables: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Setup {
    pub fn new() -> Self {
        let fakes = Command::new(Path::new(BINARY).with_file_name("jobdeck-fakes"))
            .stdout(Stdio::piped())
            .spawn();
        let mut fakes = fakes.expect("`cargo build -p jobdeck-fakes` builds the fake servers");
        let address = BufReader::new(fakes.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let entry = |engine| json!({ "name": engine, "engine": engine, "url": format!("{address}/{engine}/it") });
        let config = json!({ "connections": ENGINES.map(entry) });
        let setup =
            Self { folder: TempDir::new().unwrap(), fakes, address, config, variables: Vec::new() };
        setup.with("bigquery", "project", "p1")
    }

    /// Changes one key of a connection.
    pub fn with(mut self, engine: &str, key: &str, value: impl Into<Value>) -> Self {
        let at = ENGINES.iter().position(|it| *it == engine).unwrap();
        self.config["connections"][at][key] = value.into();
        self.write(".config/jobdeck/config.json", &self.config.to_string());
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// All that is in the folder besides the configuration.
    pub fn files(&self) -> Vec<String> {
        let names = fs::read_dir(&self.folder)
            .unwrap()
            .map(|it| it.unwrap().file_name().into_string().unwrap());
        names.filter(|name| name != ".config").collect()
    }

    /// `words` are split at spaces, and `rest` are not.
    pub fn command(&self, words: &str, rest: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        command.args(words.split_whitespace()).args(rest).current_dir(&self.folder).env_clear();
        command.env("HOME", self.folder.path()).env("PATH", "/usr/bin:/bin").env("TERM", "xterm");
        command
            .envs(self.variables.clone())
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn start(&self, words: &str, rest: &[&str]) -> Child {
        self.command(words, rest).spawn().unwrap()
    }

    pub fn jobdeck(&self, words: &str, rest: &[&str]) -> Ran {
        ended(self.start(words, rest))
    }

    /// `jobdeck run -c WORDS -e SQL`.
    pub fn run(&self, words: &str, sql: &str) -> Ran {
        self.jobdeck(&format!("run -c {words} -e"), &[sql])
    }

    /// On a terminal of 60 columns, at which the user types `keys`. All that it shows is `stdout`.
    pub fn on_terminal(&self, words: &str, rest: &[&str], keys: &str) -> Ran {
        let pty =
            openpty(&Winsize { ws_row: 24, ws_col: 60, ws_xpixel: 0, ws_ypixel: 0 }, None).unwrap();
        let end = || pty.slave.try_clone().unwrap();
        let mut child =
            self.command(words, rest).stdin(end()).stdout(end()).stderr(end()).spawn().unwrap();
        let mut screen = File::from(pty.master);
        screen.write_all(keys.as_bytes()).unwrap();
        let code = child.wait().unwrap().code().unwrap();
        // Another test's process may have inherited the terminal, so its end cannot be waited for.
        File::from(pty.slave).write_all(b"\0").unwrap();
        let shown = BufReader::new(screen).split(0).next().unwrap().unwrap();
        Ran {
            code,
            stdout: String::from_utf8(shown).unwrap().replace("\r\n", "\n"),
            stderr: String::new(),
        }
    }

    /// Posts to a fake's control API.
    pub fn control(&self, engine: &str, what: &str, body: Value) {
        agent()
            .post(format!("{}/{engine}/it/control/{what}", self.address))
            .send(body.to_string())
            .unwrap();
    }

    pub fn fault(&self, engine: &str, fault: Value) {
        self.control(engine, "faults", fault);
    }

    /// The server's own account of its jobs.
    pub fn jobs(&self, engine: &str) -> Vec<Value> {
        get(&format!("{}/{engine}/it/control/jobs", self.address)).as_array().unwrap().clone()
    }

    pub fn until_running(&self, engine: &str) {
        until(|| self.jobs(engine).iter().any(|job| job["outcome"] == "running"));
    }
}

impl Drop for Setup {
    fn drop(&mut self) {
        _ = self.fakes.kill();
        _ = self.fakes.wait();
    }
}

impl Ran {
    /// Its output, which must have come with no word on stderr.
    #[track_caller]
    pub fn quiet_success(&self) -> &str {
        assert_eq!((self.code, &*self.stderr), (0, ""), "{self:?}");
        &self.stdout
    }

    #[track_caller]
    pub fn assert_ends(&self, code: i32, words: &str) {
        let said = format!("{}{}", self.stdout, self.stderr);
        assert!(self.code == code && said.contains(words), "not {code} with {words:?}: {self:#?}");
    }
}

pub fn ended(child: Child) -> Ran {
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into());
    Ran { code: output.status.code().unwrap(), stdout, stderr }
}

pub fn signal(child: &Child, signal: Signal) {
    kill(Pid::from_raw(child.id() as i32), signal).unwrap();
}

/// Reads a little of what `child` prints, and closes the pipe.
pub fn close_pipe(child: &mut Child) {
    child.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
}

#[track_caller]
pub fn until(mut has_happened: impl FnMut() -> bool) {
    for _ in 0..3000 {
        if has_happened() {
            return;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    panic!("what was waited for never happens");
}

pub fn get(url: &str) -> Value {
    let reply = agent().get(url).header("x-trino-user", "test").call().unwrap();
    serde_json::from_reader(reply.into_body().into_reader()).unwrap()
}

fn agent() -> ureq::Agent {
    ureq::Agent::config_builder().proxy(None).build().into()
}
