//! The JSON API through which a test sets a server up and reads what it saw.

use jobdeck_fakes::{Fake, Millis, Request, Scenario};
use serde::Deserialize;
use serde_json::{Map, Value, from_slice, from_value, json, to_value};

use crate::instances::now;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Script {
    sql: String,
    scenario: Scenario,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Token {
    token: String,
    expires_in_ms: Option<Millis>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewJob {
    sql: String,
    #[serde(default)]
    project: String,
    user: Option<String>,
}

pub fn handle(fake: &mut Fake, request: &Request) -> Result<Value, Box<dyn std::error::Error>> {
    let body = request.body();
    match (request.method().as_str(), request.uri().path()) {
        ("GET", "/control/log") => return Ok(to_value(fake.log())?),
        ("GET", "/control/jobs") => return Ok(to_value(fake.jobs(now()))?),
        ("POST", "/control/jobs") => {
            let NewJob { sql, project, user } = from_slice(body)?;
            let user = user.unwrap_or_else(|| fake.settings.user.clone());
            return Ok(json!({ "id": fake.add_job(&project, &user, &sql, now())? }));
        }
        ("POST", "/control/settings") => {
            let mut settings = to_value(&fake.settings)?;
            for (name, value) in from_slice::<Map<_, _>>(body)? {
                settings[name] = value;
            }
            fake.settings = from_value(settings)?;
        }
        ("POST", "/control/scripts") => {
            let Script { sql, scenario } = from_slice(body)?;
            fake.script(&sql, scenario);
        }
        ("POST", "/control/faults") => fake.add_fault(from_slice(body)?),
        ("DELETE", "/control/faults") => fake.clear_faults(),
        ("POST", "/control/tokens") => {
            let Token { token, expires_in_ms } = from_slice(body)?;
            fake.add_token(&token, expires_in_ms.map_or(Millis::MAX, |life| now() + life));
        }
        ("DELETE", "/control/tokens") => fake.expire_tokens(),
        (method, path) => return Err(format!("there is no {method} {path}").into()),
    }
    Ok(json!({}))
}
