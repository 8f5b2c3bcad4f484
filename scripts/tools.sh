# Finds or installs the tools that ./dev needs. Each `need_*` leaves its tools on PATH.
# Installed tools live outside the checkout, so that a fresh clone reuses them.

cache=${JOBDECK_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/jobdeck}

say() { printf '\033[1m%s\033[0m\n' "$*" >&2; }
fail() { say "$*"; exit 1; }
has() { command -v "$1" >/dev/null; }
use_dir() { case ":$PATH:" in *":$1:"*) ;; *) PATH=$1:$PATH ;; esac }

conda_install() {
  local prefix=$1
  shift
  say "Installing $* from conda-forge"
  micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$@"
}

# Builds the tools of one version of a crate. It optimises only the crates named after those, which
# is much quicker than a release build.
cargo_install() {
  local prefix=$1 crate=$2 version=$3 hot settings=(--config profile.dev.debug=false --config profile.dev.debug-assertions=false)
  for hot in "${@:4}"; do settings+=(--config "profile.dev.package.$hot.opt-level=1"); done
  if [ ! -d "$prefix/bin" ]; then
    say "Building $crate $version"
    cargo install "$crate" --version "$version" --locked --debug "${settings[@]}" --root "$prefix"
  fi
  use_dir "$prefix/bin"
}

has_wasm_target() {
  has rustc && [ -d "$(rustc --print target-libdir --target wasm32-unknown-unknown)" ]
}

rustup_adds_wasm() {
  has rustup && rustup target add wasm32-unknown-unknown 2>/dev/null &&
    rustup component add clippy rustfmt
}

need_rust() {
  if [ -x "$cache/rust/bin/trunk" ]; then
    use_dir "$cache/rust/bin"
  elif ! has_wasm_target && ! rustup_adds_wasm; then
    has micromamba || fail "Install Rust with rustup (https://rustup.rs), or micromamba."
    conda_install "$cache/rust" rust=1.96 rust-std-wasm32-unknown-unknown=1.96 trunk binaryen
    use_dir "$cache/rust/bin"
  fi
}

# The command must be of the very version of the crate that the binaries link.
need_wasm_bindgen() {
  local version
  version=$(sed -n '/^name = "wasm-bindgen"$/{n;s/version = "\(.*\)"/\1/p;}' Cargo.lock)
  cargo_install "$cache/wasm-bindgen-$version" wasm-bindgen-cli "$version" \
    walrus wasmparser wasm-encoder wasm-bindgen-cli-support
}

need_trunk() {
  has trunk && has wasm-opt && return
  # Ready-made builds save compiling Trunk, and npm's wasm-opt is many times slower.
  if has micromamba; then
    need_conda_packages "$cache/trunk-conda" trunk=0.21 binaryen
    PATH=$PATH:$cache/trunk-conda/bin
    return
  fi
  has trunk || cargo_install "$cache/trunk" trunk 0.21.14
  if ! has wasm-opt; then
    [ -x "$cache/binaryen/node_modules/.bin/wasm-opt" ] ||
      npm install --prefix "$cache/binaryen" binaryen@121
    use_dir "$cache/binaryen/node_modules/.bin"
  fi
}

need_node() {
  [ ! -d "$cache/node/bin" ] || use_dir "$cache/node/bin"
  has npm && return
  has micromamba || fail "Install Node.js 20.19 or later (https://nodejs.org)."
  conda_install "$cache/node" nodejs=22
  use_dir "$cache/node/bin"
}

# Installs the npm packages of the folder $1, unless they are those of its lock file already.
need_packages() {
  need_node
  cmp -s "$1/package-lock.json" "$1/node_modules/.installed" && return
  (cd "$1" && npm ci --ignore-scripts && cp package-lock.json node_modules/.installed)
}

find_chromium() {
  local name
  for name in "${CHROMIUM:-}" chromium chromium-browser google-chrome \
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"; do
    command -v "$name" && return
  done
}

# Installs the browser $1, which the variables $2 can also name, from the Debian packages that
# follow. A browser is a system package, so only root installs it.
install_browser() {
  { [ "$(id -u)" = 0 ] && has apt-get; } ||
    fail "Install $1 (on Debian: sudo apt-get install ${*:3}), or set $2."
  say "Installing $1"
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes "${@:3}" >/dev/null
}

# Sets the browser and its driver.
need_browser() {
  if ! find_chromium >/dev/null || ! has "${CHROMEDRIVER:-chromedriver}"; then
    install_browser "Chromium and its driver" "CHROMIUM and CHROMEDRIVER" \
      chromium chromium-driver chromium-headless-shell
  fi
  CHROMIUM=$(find_chromium)
  CHROMEDRIVER=$(command -v "${CHROMEDRIVER:-chromedriver}")
  # It has no windows to build, so journeys take a third less time in it.
  HEADLESS_CHROMIUM=$(command -v chromium-headless-shell || echo "$CHROMIUM")
  export CHROMIUM CHROMEDRIVER HEADLESS_CHROMIUM
}

# Makes $1 a Python environment with the packages that the file $2 lists.
need_python_packages() {
  local prefix=$1 requirements=$2
  cmp -s "$requirements" "$prefix/.installed" && return
  rm -rf "$prefix"
  if python3.13 --version >/dev/null 2>&1; then
    python3.13 -m venv "$prefix"
  else
    has micromamba || fail "Install Python 3.13, or micromamba."
    conda_install "$prefix" python=3.13 pip
  fi
  "$prefix/bin/python" -m pip install --quiet --no-compile --root-user-action=ignore --requirement "$requirements"
  cp "$requirements" "$prefix/.installed"
}

# Sets PYTHON to one that has local-bigquery, independent clients and the readers of exported files.
need_python() {
  export PYTHON=$cache/python/bin/python
  need_python_packages "$cache/python" tests/engines/requirements.txt
}

# Sets BQEMULATOR_PYTHON. The two emulators need different versions of sqlglot.
need_bqemulator() {
  export BQEMULATOR_PYTHON=$cache/bqemulator/bin/python
  need_python_packages "$cache/bqemulator" tests/engines/requirements-bqemulator.txt
}

need_conda_packages() {
  [ ! -d "$1/bin" ] || return 0
  has micromamba || fail "Install micromamba (https://mamba.readthedocs.io), which fetches ${*:2}."
  conda_install "$@"
}

# Sets TRINO_PREFIX to an environment with the server and its Java.
need_trino() {
  export TRINO_PREFIX=$cache/trino
  need_conda_packages "$TRINO_PREFIX" trino-server=434
}

need_proxies() {
  has caddy && has nginx && return
  need_conda_packages "$cache/proxies" caddy nginx
  PATH=$PATH:$cache/proxies/bin
}

# Sets FIREFOX.
need_firefox() {
  has "${FIREFOX:-firefox}" || has firefox-esr || install_browser Firefox FIREFOX firefox-esr
  FIREFOX=$(command -v "${FIREFOX:-firefox}" || command -v firefox-esr)
  export FIREFOX
}
