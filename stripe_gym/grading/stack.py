"""A language's toolchain: how an app installs, builds, starts and runs a job."""

from typing import NamedTuple

from stripe_gym.grading.replies import PORT


class Stack(NamedTuple):
    """Each is a bash command. An empty one is a step that the app does not have."""

    language: str  # Also the program that runs a job.
    start: str
    install: str = ""
    build: str = ""
    reset: str = ""  # Makes the database anew.
    test: str = ""
    ports: tuple[int, ...] = (PORT,)  # It has started once all of these are listened on.
    # More files that `validated` counts as code, as patterns such as "*.vue".
    sources: tuple[str, ...] = ()

    @property
    def launch(self) -> str:
        return " && ".join(filter(None, (self.install, self.build, self.start)))


PYTHON = Stack("python", "python app.py", reset="sh scripts/reset_db.sh")
NODE = Stack("node", "npm start", "npm install", "npm run build", "npm run db:reset", "npm test")
