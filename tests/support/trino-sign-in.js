// What makes the tests' Trino serve HTTPS, with a password and with OAuth2.

import { execFileSync } from "node:child_process";
import { pbkdf2Sync, randomBytes, randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { freePort } from "./processes.js";

export const ACCOUNT = { user: "analyst", password: "correct: hörse" };
export const CLIENT_ID = "trino";

/**
 * Writes the files for it into Trino's `folder`, and gives the lines for config.properties. A test
 * of OAuth2 starts an identity provider on `providerPort`.
 */
export async function configureSignIn(prefix, folder, write) {
  const [port, providerPort] = [await freePort(), await freePort()];
  const [key, certificate] = [path.join(folder, "key.pem"), path.join(folder, "certificate.pem")];
  // nginx matches only DNS names.
  const subject = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1,DNS:127.0.0.1"];
  // rustls refuses a server whose own certificate is that of an authority.
  const asServer = ["-addext", "basicConstraints=critical,CA:FALSE"];
  const request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", certificate, ...subject, ...asServer];
  execFileSync(path.join(prefix, "bin/openssl"), request, { stdio: "pipe" });
  write("keystore.pem", [key, certificate].map((file) => fs.readFileSync(file, "utf8")));

  const [salt, rounds] = [randomBytes(16), 1000];
  const hash = pbkdf2Sync(ACCOUNT.password, salt, rounds, 32, "sha1");
  write("passwords", [[ACCOUNT.user, rounds, salt.toString("hex"), hash.toString("hex")].join(":")]);
  write("etc/password-authenticator.properties", [
    "password-authenticator.name=file",
    `file.password-file=${path.join(folder, "passwords")}`,
  ]);
  // By default nobody may act as another user.
  write("etc/access-control.properties", ["access-control.name=allow-all"]);

  const provider = `http://127.0.0.1:${providerPort}`;
  const oauth2 = {
    issuer: provider,
    "oidc.discovery": false,
    "auth-url": `${provider}/authorize`,
    "token-url": `${provider}/token`,
    "jwks-url": `${provider}/jwks`,
    "client-id": CLIENT_ID,
    "client-secret": randomUUID(),
    "refresh-tokens": true,
  };
  const properties = [
    "http-server.https.enabled=true",
    `http-server.https.port=${port}`,
    `http-server.https.keystore.path=${path.join(folder, "keystore.pem")}`,
    // An older nginx sees only the first challenge.
    "http-server.authentication.type=OAUTH2,PASSWORD",
    "http-server.authentication.allow-insecure-over-http=true",
    ...Object.entries(oauth2).map(([name, value]) => `http-server.authentication.oauth2.${name}=${value}`),
    `internal-communication.shared-secret=${randomUUID()}`,
  ];
  return { properties, httpsUrl: `https://127.0.0.1:${port}`, certificate, providerPort };
}
