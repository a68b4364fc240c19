"""Connect: a platform's connected accounts, the money that moves between them, and connect.js.

`account.connected(id)` is a connected account as an `Account`, so every other domain works in it
unchanged. Those domains import `terms` and nothing else from here; the rest listens to their hooks.
"""
