"""A React and Node SaaS that sells per-seat subscriptions. It is not an environment itself.

It works as it is: sign-up, teams, plans, a trial through hosted Checkout, and a webhook that
copies the subscription into the team's row. To build a task on it:

    saas = Saas(instance)  # app.py: the business, its account, its files
    self.account, self.files, self.setup = saas.account, saas.files, saas.setup
    self.text = render(PACKAGE, "task.md.jinja", **saas.context)

- Templates get `business`, `n` (names of files, tables, columns and routes; see `data/`),
  `labels`, `plans`, `teams`, `commands`, `money` and `password` from `saas.context`.
- A seed moves and renames files. Lay solution files out as `workspace/` is, and pass what
  `render_folder` gives through `saas.placed`. `saas.path("server/billing.js")` is one such path.
  In an import, `billing.js` is `./{{ n.billing }}.js` and `Pricing.jsx` is `./{{ n.Pricing }}.jsx`.
- `grading.py` has a grader's steps: `launch`, `newcomers`, `sign_up` (or, much cheaper,
  `sign_up_by_request`), `choose_plan`, `team_row` and `harm_to_old_teams`.
- `playing.py` has an oracle's: `read_code`, `build_and_start`, `sign_up` and `choose_plan`.

The database is a file in the workspace, so a submission keeps it unless the grader runs
`COMMANDS["reset"]`. Keep or drop it together with the agent's Stripe objects, or team ids clash.
"""
