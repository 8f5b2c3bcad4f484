// Makes the release archive from dist/, and prints its path.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { addServiceWorker, hashNames, precompress } from "./release.js";

const [, version] = fs.readFileSync("Cargo.toml", "utf8").match(/^version = "(.+)"/m);
const name = `jobdeck-${version}`;
const folder = `target/package-site/${name}`;

fs.rmSync(folder, { recursive: true, force: true });
fs.cpSync("dist", folder, { recursive: true });
hashNames(folder);
addServiceWorker(folder);
precompress(folder);
for (const licence of ["LICENSE-MIT", "LICENSE-APACHE"]) fs.cpSync(licence, `${folder}/${licence}`);
fs.cpSync("node_modules/echarts/NOTICE", `${folder}/NOTICE-ECHARTS`);

const archive = `target/${name}.tar.gz`;
execFileSync("tar", ["-czf", archive, "-C", "target/package-site", name]);
console.log(archive);
