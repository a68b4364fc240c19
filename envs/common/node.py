"""The commands that every Node app here answers to."""

COMMANDS = {
    "install": "npm install",
    "build": "npm run build",
    "start": "npm start",
    "reset": "npm run db:reset",
    "test": "npm test",
}
START_APP = " && ".join(COMMANDS[step] for step in ("install", "build", "start"))
