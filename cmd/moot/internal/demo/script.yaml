# What the demo's reviewers say. It is written for the sample change; no model is asked.
- name: alpha
  pace: 30ms
  opening: I will follow the name from invite() to the database first, then the life of a token.
  findings:
    - file: app/auth.py
      line: 12
      severity: critical
      lens: security
      title: SQL injection in find_user
      body: "`name` is concatenated into the SQL query. A name such as `' OR '1'='1` matches any user, so an invite can be issued to anyone."
      quote: WHERE name = '" + name + "'"
    - file: app/invites.py
      line: 30
      severity: high
      lens: bugs
      title: Expiry check is inverted
      body: "`expires_at > time.time()` is true while an invitation is still valid, so `accept` rejects fresh invitations and lets expired ones in."
      quote: row["expires_at"] > time.time()
      suggestion: '    if row is None or row["expires_at"] <= time.time():'
    - file: app/invites.py
      line: 22
      severity: medium
      lens: bugs
      title: Retry loop duplicates audit records
      body: "`audit.record` runs on each attempt of the retry loop, so one invite whose mail fails twice is logged three times."
      quote: audit.record(db, "invite", team_id, user["id"])
  draft:
    tldr: Adds invitations to join a team, with a token that lasts seven days, and caches rendered pages.
    files_changed: "- `app/invites.py`: new, issues and accepts invitations\n- `app/auth.py`: looks a user up by name\n- `app/pages.py`: caches each rendered page"
    risk: High. The lookup by name builds its SQL from the name, and the expiry check is the wrong way round.
    test_plan: "- Accept a fresh invitation, then one that is eight days old.\n- Invite a user whose name holds a quote."
  verdicts:
    - {file: app/auth.py, line: 12, confidence: 0.97, rationale: "I looked for escaping between `invite` and the query, and there is none.",
       standing: confirmed, worth: 10, trigger: "Invite the name x' OR '1'='1, and the query matches every user.", quote: "WHERE name = '\" + name + \"'\""}
    - {file: app/invites.py, line: 30, confidence: 0.95, rationale: "`expires_at` is stored as now plus the lifetime, so it is greater than the time for as long as the invitation is valid.",
       standing: confirmed, worth: 9, trigger: "Accept an invitation a minute after it was sent.", quote: 'row["expires_at"] > time.time()'}
    - {file: app/invites.py, line: 22, confidence: 0.8, rationale: The record is written before each attempt and nothing removes it.,
       standing: unproven, worth: 5}
    - {file: app/invites.py, line: 12, confidence: 0.4, rationale: "The change shows no tests at all, so they may live elsewhere.",
       standing: unproven, worth: 2}
    - {file: app/pages.py, line: 13, falsified: true, confidence: 0.93, quote: "if (name, locale) not in templates.KNOWN:", rationale: "The digest is only a **cache key**. It protects nothing, and its input is limited to the known templates, so nobody can supply a collision.",
       standing: refuted, worth: 0}

- name: beta
  pace: 42ms
  opening: Three files, one of them new. Checking inputs, hashing and error paths.
  findings:
    - file: app/auth.py
      line: 13
      severity: high
      lens: security
      title: Unescaped name reaches the SQL query
      body: "`find_user` builds its query from `name` by string concatenation, which allows SQL injection. Bind it with `?`, as `find_user_by_id` does."
    - file: app/pages.py
      line: 13
      severity: high
      lens: security
      title: MD5 is a broken hash
      body: "`hashlib.md5` is open to collisions and should be replaced by SHA-256."
      quote: hashlib.md5(
    - file: app/invites.py
      line: 22
      severity: medium
      lens: bugs
      title: Audit record is written again on every retry
      body: Move `audit.record` out of the retry loop, or a failing mail server duplicates the audit records.
  draft:
    tldr: Team invitations, and a cache for pages.
    files_changed: "- `app/invites.py`: new, issues and accepts invitations"
    risk: User input reaches an SQL query unescaped.
    test_plan: "- Make `mail.send` fail twice, and count the audit records."
  verdicts:
    - {file: app/auth.py, line: 12, confidence: 0.95, rationale: The name goes into the statement as it was typed.,
       standing: confirmed, worth: 10, trigger: "Invite the name x' OR '1'='1, and the query matches every user.", quote: "WHERE name = '\" + name + \"'\""}
    - {file: app/invites.py, line: 30, confidence: 0.9, rationale: "A new invitation expires a week from now, so the comparison is true and `accept` raises.",
       standing: confirmed, worth: 9, trigger: "Accept an invitation a minute after it was sent.", quote: 'row["expires_at"] > time.time()'}
    - {file: app/invites.py, line: 22, confidence: 0.75, rationale: Three attempts leave three records of one invitation.,
       standing: unproven, worth: 5}
    - {file: app/invites.py, line: 12, confidence: 0.5, rationale: The path is two lines that raise; a test would add little.,
       standing: unproven, worth: 2}
    - {file: app/pages.py, line: 13, falsified: true, confidence: 0.74, rationale: "The hash never leaves the process, and no decision of trust rests on it.",
       standing: refuted, worth: 0}

- name: gamma
  pace: 60ms
  opening: Reading the change for security problems and missing tests.
  findings:
    - file: app/auth.py
      line: 12
      severity: high
      lens: security
      title: SQL built by concatenation allows injection
      body: The query in `find_user` includes `name` unescaped. Use a bound parameter.
    - file: app/pages.py
      line: 13
      severity: medium
      lens: security
      title: Weak MD5 hash
      body: "`hashlib.md5` has known collisions. Prefer SHA-256."
    - file: app/invites.py
      line: 12
      severity: low
      lens: tests
      title: No test covers inviting an unknown user
      body: Nothing exercises the `LookupError` path of `invite`.
  draft:
    tldr: Lets a team invite a user by name, and stops rendering a page twice.
    files_changed: "- `app/auth.py`: looks a user up by name"
    risk: The new code has no tests.
    test_plan: "- Invite a name that does not exist."
  verdicts:
    - {file: app/auth.py, line: 12, confidence: 0.9, rationale: I found no caller that cleans the name first.,
       standing: confirmed, worth: 10, trigger: "Invite the name x' OR '1'='1, and the query matches every user.", quote: "WHERE name = '\" + name + \"'\""}
    - {file: app/invites.py, line: 30, confidence: 0.85, rationale: The message says expired while the condition says not yet expired.,
       standing: confirmed, worth: 9, trigger: "Accept an invitation a minute after it was sent.", quote: 'row["expires_at"] > time.time()'}
    - {file: app/invites.py, line: 22, falsified: true, confidence: 0.45, rationale: "One record for each attempt may be what the audit log is meant to hold; the change does not say.",
       standing: refuted, worth: 3}
    - {file: app/invites.py, line: 12, confidence: 0.6, rationale: No test file is part of the change.,
       standing: unproven, worth: 2}
    - {file: app/pages.py, line: 13, confidence: 0.55, rationale: "Scanners will flag MD5, whatever it is used for.",
       standing: unproven, worth: 2}
