# Runs the BigQuery emulator on loopback until the calling script ends.

free_port() {
  "$PYTHON" -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

# DuckDB would download its extensions. It finds those of the Python packages under this home.
place_extensions() {
  "$PYTHON" - "$1" <<'PYTHON'
import duckdb, pathlib, sys, sysconfig
platform = duckdb.sql("PRAGMA platform").fetchone()[0]
folder = pathlib.Path(sys.argv[1], ".duckdb/extensions", "v" + duckdb.__version__, platform)
folder.mkdir(parents=True)
for file in pathlib.Path(sysconfig.get_path("purelib")).glob("duckdb_extension_*/**/*.duckdb_extension"):
    (folder / file.name).symlink_to(file)
PYTHON
}

stop_emulator() {
  kill "$emulator_pid" 2>/dev/null || true
  wait "$emulator_pid" || true
  rm -rf "$emulator_home"
}

# Sets BIGQUERY_EMULATOR to its address. It has the project p1.
start_emulator() {
  local port
  port=$(free_port)
  emulator_home=$(mktemp -d)
  place_extensions "$emulator_home"
  HOME=$emulator_home GCS_LOCAL_ROOT=$emulator_home/gcs "$(dirname "$PYTHON")/local-bigquery" \
    --host 127.0.0.1 --port "$port" --grpc-port "$(free_port)" --project p1 \
    --data-dir "$emulator_home/data" >"$emulator_home/log" 2>&1 &
  emulator_pid=$!
  trap stop_emulator EXIT

  export BIGQUERY_EMULATOR=http://127.0.0.1:$port
  for _ in $(seq 120); do
    (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null && return
    kill -0 "$emulator_pid" 2>/dev/null || break
    sleep 1
  done
  cat "$emulator_home/log" >&2
  fail "The BigQuery emulator did not start."
}
