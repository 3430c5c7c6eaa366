"""One pool of worker processes with time limits, for batch and the server.

`pool` hands jobs out, `process` talks to one worker, and `main` runs inside it.
"""
