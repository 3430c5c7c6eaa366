"""Runs the pipeline over an archive. `run.run_batch` takes a `job.Job`.

| Step | Modules |
|---|---|
| Find the files, and tell which are known, moved or gone | `listing`, `globbing`, `places`, `matching` |
| Cut them into documents, and keep those that are due | `items`, `archives`, `planner` |
| Refuse what would destroy something | `checks` |
| Extract, here or on a cluster | `dispatch`, `tasks`, `executors`, `cluster`, `extracting` |
| Write to the audit trail and the folder | `committer`, `recording`, `folder`, `exports`, `results` |
| Remember it for the next run | `state`, `state_schema`, `settings`, `upgrade` |
"""
