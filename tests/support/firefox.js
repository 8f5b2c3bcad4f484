// A stock Firefox, which Playwright cannot drive. Puppeteer does, through WebDriver BiDi.

import puppeteer from "puppeteer-core";

/** Starts the Firefox in FIREFOX. It saves downloads in the folder `downloads`. */
export function launchFirefox(downloads) {
  return puppeteer.launch({
    browser: "firefox",
    executablePath: process.env.FIREFOX,
    defaultViewport: { width: 1440, height: 900 },
    // Puppeteer turns updates and telemetry off. No name resolves, so Firefox stays on loopback.
    extraPrefsFirefox: {
      "network.dns.disabled": true,
      "network.trr.mode": 5,
      "network.proxy.type": 0,
      "network.captive-portal-service.enabled": false,
      "dom.push.connection.enabled": false,
      "services.settings.server": "data:,#remote-settings-dummy/v1",
      "browser.download.folderList": 2,
      "browser.download.dir": downloads,
    },
    // A release build takes another server for its remote settings only with this.
    env: { ...process.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" },
  });
}

/** The page as a user meets it. Controls are found by their label, else their text. */
export class FirefoxPage {
  constructor(page) {
    this.page = page;
  }

  find(name, selector = "button, input, select, [role=grid], [role=menuitem], [role=textbox]") {
    const named = (name, selector) =>
      [...(document.querySelector("dialog:modal") ?? document).querySelectorAll(selector)].find(
        (it) => {
          const text = (it.labels?.[0] ?? it).textContent.replace(it.ariaDescription ?? "", "");
          return (it.ariaLabel ?? text.trim()) === name && !it.disabled;
        },
      );
    return this.page.waitForFunction(named, { polling: 50 }, name, selector);
  }

  async click(name) {
    await (await this.find(name)).click();
  }

  /** Chooses the option with this `text` in the list `name`. */
  async choose(name, text) {
    const list = await this.find(name);
    await list.select(await list.evaluate((it, wanted) => [...it.options].find((option) => option.text === wanted).value, text));
  }

  async pressWithControl(key) {
    const control = process.platform === "darwin" ? "Meta" : "Control";
    await this.page.keyboard.down(control);
    await this.page.keyboard.press(key);
    await this.page.keyboard.up(control);
  }

  async submit(connection, sql) {
    await (await this.find("Connection")).select(connection);
    await this.click("SQL editor");
    await this.pressWithControl("a");
    await this.page.keyboard.type(sql);
    await this.click("Run");
  }

  text(selector) {
    return this.page.evaluate((it) => document.querySelector(it)?.textContent ?? "", selector);
  }

  status = () => this.text("[aria-label='Job status']");

  /** The text of each cell whose middle is in sight. */
  cells = () =>
    this.page.$$eval("[role=gridcell]", (cells) =>
      cells
        .filter((cell) => {
          const { x, y, width, height } = cell.getBoundingClientRect();
          return cell.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        })
        .map((cell) => cell.textContent),
    );
}
