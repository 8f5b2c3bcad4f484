#!/usr/bin/env bash
# Uses the library as another project would: by a git URL, from outside the checkout. That project
# compiles the snippet of docs/compare.md, and runs the `query` example against the fake servers.
# The command is installed from the same URL, and run against them too.
set -euo pipefail
cd "$(dirname "$0")/../.."
checkout=$PWD
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$checkout/target}
repository=$CARGO_TARGET_DIR/library.git
project=$(mktemp -d)
fakes=
trap '[ -z "$fakes" ] || kill "$fakes"; rm -rf "$project"' EXIT

cargo build --quiet --bins

# The files as they are now. The same files give the same commit, which is then not built again.
rm -rf "$repository"
git init --quiet --bare "$repository"
snapshot() { git --git-dir="$repository" --work-tree="$checkout" "$@"; }
snapshot add --all
GIT_AUTHOR_DATE=2000-01-01T00:00:00Z GIT_COMMITTER_DATE=2000-01-01T00:00:00Z \
  snapshot -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false \
  commit --quiet --no-verify --message=Snapshot

mkdir "$project/src"
# With the same versions and profile, it shares what the checkout has compiled.
cp Cargo.lock "$project"
cat >"$project/Cargo.toml" <<TOML
[package]
name = "outside"
edition = "2024"

[dependencies]
futures = "0.3"
jobdeck-core = { git = "file://$repository" }
jobdeck-native = { git = "file://$repository" }

[profile.dev]
debug = false
TOML
cp native/examples/query.rs "$project/src/main.rs"
snippet=$(sed -n '/^```rust$/,/^```$/{/^```/!p;}' docs/compare.md)
[ -n "$snippet" ]
cat >"$project/src/lib.rs" <<RUST
use jobdeck_core::{Result, result::Results};

pub async fn documented(old: Results, new: Results) -> Result<()> {
$snippet
Ok(())
}
RUST
(cd "$project" && cargo build --quiet)

mkfifo "$project/address"
"$CARGO_TARGET_DIR/debug/jobdeck-fakes" >"$project/address" &
fakes=$!
exec 3<"$project/address"
read -r address <&3

query() { env -u JOBDECK_TOKEN "$CARGO_TARGET_DIR/debug/outside" "$@" "SELECT n -- fake: rows=2"; }
expected=$'n\tlabel\n0\trow 0\n1\trow 1'
diff <(echo "$expected") <(query bigquery "url=$address/bigquery/outside" project=p1)
diff <(echo "$expected") <(query dremio "url=$address/dremio/outside")
echo "A project outside the checkout builds and runs the query example."

cd "$project"
cargo install --quiet --debug --locked --root installed --git "file://$repository" jobdeck
cat >config.json <<JSON
{ "connections": [{ "name": "Fake", "engine": "trino", "url": "$address/trino/outside" }] }
JSON
diff <(tr '\t' , <<<"$expected") <(installed/bin/jobdeck run --config config.json -e "SELECT n -- fake: rows=2")
echo "The command installs from a git URL, and runs."
