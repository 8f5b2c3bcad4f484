// The plan view, and the commands that lead to it.

export class Plan {
  constructor(app) {
    this.app = app;
    this.view = app.page.getByRole("group", { name: "Query plan" });
    this.steps = this.view.getByRole("rowheader");
  }

  explain() {
    return this.app.choose("More ways to submit", "Explain");
  }

  analyze() {
    return this.app.choose("More ways to submit", "Explain analyze (runs the query)");
  }

  /** The row of the first step whose name or summary has `text`. */
  step(text) {
    return this.view.getByRole("row").filter({ hasText: text }).first();
  }
}
