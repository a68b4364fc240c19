"""Stand-ins for pip and npm. They run in the sandbox, and link packages that it already holds."""
